// Small shaders that each keep one resource of the device busy. PROBE names the function to run, and WORKGROUP
// its size. Each gives a word for each invocation, which probes.c works out too. A turn is spelt out by
// macros, so that its instructions do not depend on what a driver unrolls.
#version 450
layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Job { uint turns, one, mask, stride, start; };
layout(binding = 0) readonly buffer Words { uint words[]; };
layout(binding = 1) readonly buffer Quads { uvec4 quads[]; }; // the same buffer
layout(binding = 2) restrict writeonly buffer Results { uint results[]; };

#define TIMES_4(what) what what what what
#define TIMES_16(what) TIMES_4(TIMES_4(what))

const uvec4 LANES = uvec4(0, 1, 2, 3);
uint me, id;

uint total(uvec4 v) { return v.x + v.y + v.z + v.w; }

// Each of these four has eight chains of instructions, and 128 instructions in a turn.

uint floats()
{
    precise vec4 x = vec4(me + LANES), y = vec4(2u * me + LANES);
    vec4 unit = vec4(one);
    for (uint turn = 0u; turn < turns; turn++) { TIMES_16(x = fma(x, unit, unit); y = fma(y, unit, unit);) }
    return total(uvec4(x) + uvec4(y));
}

// Each result is used twice, so no instruction of three operands can save one.
uint integers()
{
    uvec4 x = id + LANES, y = id + 4u + LANES, u = id + 8u + LANES, v = id + 12u + LANES;
    for (uint turn = 0u; turn < turns; turn++) { TIMES_4(x += y; y ^= x; u += v; v ^= u; x += y; y ^= x; u += v; v ^= u;) }
    return total(x + y + u + v);
}

uint products()
{
    uvec4 x = id + LANES, y = id + 4u + LANES, u = id + 8u + LANES, v = id + 12u + LANES;
    for (uint turn = 0u; turn < turns; turn++) {
        TIMES_4(x = x * y + one; y = y * x + one; u = u * v + one; v = v * u + one;)
        TIMES_4(x = x * y + one; y = y * x + one; u = u * v + one; v = v * u + one;)
    }
    return total(x + y + u + v);
}

// Every chain converges on the same number. The negation is a modifier, and not an instruction.
uint exponentials()
{
    precise vec4 x = vec4(me + LANES), y = vec4(me + 4u + LANES);
    for (uint turn = 0u; turn < turns; turn++) { TIMES_16(x = exp2(-x); y = exp2(-y);) }
    return uint(roundEven(dot(x + y, vec4(100))));
}

// These two make 16 loads in a turn, at constant offsets and without bank conflicts.

const uint TILE = WORKGROUP + 16 * 32;
shared uvec4 tile_of_quads[TILE];
shared uint tile_of_words[TILE];

uint shared_words()
{
    for (uint i = me; i < TILE; i += WORKGROUP) tile_of_words[i] = i * one;
    barrier();
    uint sum = 0u;
    for (uint turn = 0u; turn < turns; turn++) {
        uint at = (me + turn) % WORKGROUP;
        TIMES_16(sum += tile_of_words[at]; at += 32u;)
    }
    return sum;
}

uint shared_quads()
{
    for (uint i = me; i < TILE; i += WORKGROUP) tile_of_quads[i] = (4u * i + LANES) * one;
    barrier();
    uvec4 sum = uvec4(0);
    for (uint turn = 0u; turn < turns; turn++) {
        uint at = (me + turn) % WORKGROUP;
        TIMES_16(sum += tile_of_quads[at]; at += 32u;)
    }
    return total(sum);
}

// A turn passes a word to another wave, with two barriers, as a step of a stencil does with its rim.
uint barriers()
{
    uint word = me;
    for (uint turn = 0u; turn < turns; turn++) {
        tile_of_words[me] = word;
        barrier();
        word = tile_of_words[(me + 65u) % WORKGROUP] + one;
        barrier();
    }
    return word;
}

// In a turn, the workgroup loads one chunk of four quads for each invocation. `mask` keeps the chunks within a
// region, and the odd factor spreads the workgroups over it without repeating a chunk early.
uint loads()
{
    uvec4 sum = uvec4(0);
    for (uint turn = 0u; turn < turns; turn++) {
        uint at = ((gl_WorkGroupID.x * stride + turn) * 2654435761u & mask) * 4u * WORKGROUP + me;
        TIMES_4(sum += quads[at]; at += WORKGROUP;)
    }
    return total(sum);
}

// In a turn, each invocation loads four words, and its neighbour's are `stride` words further on. `mask` keeps them
// within a region.
uint spaced_loads()
{
    uint sum = 0u;
    for (uint turn = 0u; turn < turns; turn++) {
        uint at = ((gl_WorkGroupID.x * turns + turn) * 4u * WORKGROUP + me) * stride;
        TIMES_4(sum += words[at & mask]; at += WORKGROUP * stride;)
    }
    return sum;
}

// In a turn, one load of a line of 32 words says which line comes next. Each invocation reads a word of its
// own, since a load that is the same for a whole wave may go through another cache.
uint chase()
{
    uint line = start & mask;
    for (uint turn = 0u; turn < turns; turn++) line = (words[32u * line + me] - me) & mask;
    return line;
}

void main()
{
    me = gl_LocalInvocationID.x;
    id = gl_GlobalInvocationID.x;
    results[id] = PROBE();
}
