/* What a stencil's shader does: a workgroup that leaves its last wave part full, wide loads and stores,
 * pairs of shared accesses, and barriers in a loop whose branches diverge. */
#version 450
layout(local_size_x = 34, local_size_y = 15) in;
layout(binding = 0) readonly buffer Pairs { uvec2 pairs[]; };
layout(binding = 0) readonly buffer Quads { uvec4 quads[]; };
layout(binding = 3) writeonly buffer ResultPairs { uvec2 result_pairs[]; };
layout(binding = 3) writeonly buffer ResultQuads { uvec4 result_quads[]; };
layout(push_constant) uniform Push { uint pushed[32]; };

const uint WIDTH = 34, COUNT = WIDTH * 15, PLANE = 512;

/* The compiler pairs two accesses only if their offsets are multiples of 64 elements, or below 256. So the
 * near cells are in the array that is used first, which has no offset of its own. */
struct Cell {
    uvec2 first_pair, between, second_pair;
    uint first_word, unused[2], second_word;
};
shared Cell cells[PLANE];
shared uvec4 shared_quads[128];
shared uvec2 far_pairs[2 * 128];
shared uint far_words[2 * PLANE];

void main()
{
    uint local = gl_LocalInvocationID.y * WIDTH + gl_LocalInvocationID.x;
    uint id = gl_WorkGroupID.x * COUNT + local;
    uvec4 quad = quads[id];
    uvec2 pair = pairs[3 * id + 1];
    for (uint turn = 0; turn < pushed[2]; turn++) {
        uint other = (7 * local + turn) % COUNT;
        cells[local].first_pair = quad.xy, cells[local].second_pair = pair;
        cells[local].first_word = quad.y, cells[local].second_word = pair.x;
        if (local < 128)
            shared_quads[local] = quad, far_pairs[local] = quad.zw, far_pairs[local + 128] = pair;
        barrier();
        if ((quad.x & 4) != 0) {
            quad += shared_quads[other % 128].yzwx;
            pair ^= cells[other].first_pair + cells[other].second_pair.yx;
        } else if (gl_LocalInvocationID.y > 2) {
            pair += far_pairs[other % 128] ^ far_pairs[other % 128 + 128].yx;
            quad.x += cells[other].first_word - cells[other].second_word;
        }
        barrier();
        far_words[local] = quad.w, far_words[local + PLANE] = pair.y;
        barrier();
        quad.z ^= far_words[other] - far_words[other + PLANE];
        barrier();
    }
    result_quads[id] = quad;
    result_pairs[4 * PLANE + id] = pair;
}
