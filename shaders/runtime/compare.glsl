// Compares a state's two buffers, a strip for each invocation, and wakes the zones that a change can reach.

layout(push_constant) uniform Job {
    ivec4 size;        // of the state, or of this process's part
    ivec4 strip, zone; // their sides, as powers of two
    ivec4 reach;       // of a change, until the next review
    uint wraps;        // a bit for each axis
    uint element_bytes;
    uint first_strip, end_strip;
    uint first_unit, units;        // the part of the state that is bound, in units of 16 bytes
    uint stopped;                  // the control word that tells of the loop's stop, or 0
    uint rank;
    uint shared_out; // whether other processes have the layers beyond this part
} job;

#ifdef TEXELS
layout(binding = 2) uniform usamplerBuffer one;
layout(binding = 3) uniform usamplerBuffer other;
uvec4 difference(int unit) { return texelFetch(one, unit) ^ texelFetch(other, unit); }
#else
layout(binding = 2) readonly buffer One { uvec4 one[]; };
layout(binding = 3) readonly buffer Other { uvec4 other[]; };
uvec4 difference(int unit) { return one[unit] ^ other[unit]; }
#endif

uint fr_zero = job.rank >> 31; // for flattening, as in prelude.glsl

ivec4 zones = (job.size - 1 >> job.zone) + 1;

// Narrows a strip to the box around its differences, and returns whether it has any. It tries the far corner and
// then the near one, after which it is done if both differ. A strip starts at a multiple of 16 elements, and so
// with a unit. The padding of a row may hold anything.
bool find_change(inout ivec4 first, inout ivec4 size, bool awake)
{
    int each = int(job.element_bytes), bytes = size.x * each;
    uint pitch = uint(job.size.x >> 4) * job.element_bytes + uint((job.size.x & 15) * each + 15 >> 4);
    ivec4 units = ivec4(bytes + 15 >> 4, size.yzw), cell = units - 1, least = units, end = ivec4(0);
    for (int left = awake ? cells_in(units) : 0; left > 0 && end - least != units; left--) {
        uvec4 p = uvec4(first + cell);
        uint row = (p.w * uint(job.size.z) + p.z) * uint(job.size.y) + p.y;
        uint unit = row * pitch + uint(first.x >> 4) * job.element_bytes + uint(cell.x) - job.first_unit;
        ivec4 kept = clamp(bytes - 16 * cell.x - ivec4(0, 4, 8, 12), 0, 4);
        uvec4 bits = difference(int(min(unit, job.units - 1u))) & ~(uvec4(~0u) << 4 * kept << 4 * kept);
        bvec4 differs = bvec4(unit < job.units && bits != uvec4(0));
        least = mix(least, min(least, cell), differs);
        end = mix(end, max(end, cell + 1), differs);
        cell = next_cell(cell, units);
    }
    bool found = end.x > 0;
    least.x = 16 * least.x / each;
    end.x = min((16 * end.x + each - 1) / each, size.x);
    first = found ? first + least : first;
    size = found ? end - least : size;
    return found;
}

// Where the reach comes round the border, the last zone may be a short one, so one more is taken.
void wake(uint review, ivec4 first, ivec4 size, bool wanted)
{
    ivec4 before = min(job.reach, first), after = min(job.reach, job.size - first - size);
    ivec4 start = first - before >> job.zone, count = (first + size - 1 + after >> job.zone) - start + 1;
    bvec4 round = notEqual(ivec4(job.wraps) >> ivec4(0, 1, 2, 3) & ivec4(lessThan(min(before, after), job.reach)), ivec4(0));
    start = mix(start, first - job.reach + job.size * ivec4(lessThan(first, job.reach)) >> job.zone, round);
    count = mix(count, min((size + 2 * job.reach >> job.zone) + 3, zones), round);
    ivec4 cell = ivec4(0);
    for (int left = wanted ? cells_in(count) : 0; left > 0; left--) {
        ivec4 zone = start + cell;
        words[stamp_at(review, mix(zone, zone - zones, greaterThanEqual(zone, zones)), zones)] = review;
        cell = next_cell(cell, count);
    }
}

void main()
{
    uint strip = job.first_strip + gl_GlobalInvocationID.x, review = ended + 1u;
    if (strip >= job.end_strip || (job.stopped != 0u && control[job.stopped] != 0u))
        return;
    if (gl_GlobalInvocationID.x == 0u)
        begun = review;
    ivec4 first = nth_cell(strip, uvec3((job.size - 1 >> job.strip) + 1)) << job.strip;
    ivec4 size = min(ivec4(1) << job.strip, job.size - first);
    // A scalar has no zones. Of the rest, only what was awake can have changed.
    bool awake = job.rank == 0u || words[stamp_at(review - 1u, first >> job.zone, zones)] == review - 1u;
    bvec4 outermost = equal(min(first, job.size - first - size), ivec4(0));
    bool exposed = job.shared_out != 0u && outermost[max(job.rank, 1u) - 1u];
    bool found = find_change(first, size, awake && !exposed) || exposed;
    wake(review, first, size, found && job.rank != 0u);
    if (found && changed != review)
        changed = review;
}
