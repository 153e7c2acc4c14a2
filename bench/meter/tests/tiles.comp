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

shared uvec4 shared_quads[PLANE];
shared uvec2 near_pairs[3 * PLANE], far_pairs[2 * PLANE];
shared uint near_words[3 * PLANE];

void main()
{
    uint local = gl_LocalInvocationID.y * WIDTH + gl_LocalInvocationID.x;
    uint id = gl_WorkGroupID.x * COUNT + local;
    uvec4 quad = quads[id];
    uvec2 pair = pairs[3 * id + 1];
    for (uint turn = 0; turn < pushed[2]; turn++) {
        uint other = (7 * local + turn) % COUNT;
        shared_quads[local] = quad;
        near_pairs[3 * local] = quad.xy, near_pairs[3 * local + 2] = pair;
        far_pairs[local] = quad.zw, far_pairs[local + PLANE] = pair;
        near_words[3 * local] = quad.y, near_words[3 * local + 2] = pair.x;
        barrier();
        if ((quad.x & 4) != 0) {
            quad += shared_quads[other].yzwx;
            pair ^= near_pairs[3 * other] + near_pairs[3 * other + 2].yx;
        } else if (gl_LocalInvocationID.y > 2) {
            pair += far_pairs[other] ^ far_pairs[other + PLANE].yx;
            quad.x += near_words[3 * other] - near_words[3 * other + 2];
        }
        barrier();
        near_words[local] = quad.w, near_words[local + PLANE] = pair.y;
        barrier();
        quad.z ^= near_words[other] - near_words[other + PLANE];
        barrier();
    }
    result_quads[id] = quad;
    result_pairs[4 * PLANE + id] = pair;
}
