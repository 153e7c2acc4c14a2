/* Counts that are known beforehand. Each invocation loads one word in four, writes and reads shared
 * memory two to a bank, multiplies once, and stores beside its neighbours. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

shared uint spaced[256];

void main()
{
    uint local = gl_LocalInvocationID.x;
    spaced[2 * local] = source[4 * ID] >> 2 | 1 << 29;
    barrier();
    put(0.3 * uintBitsToFloat(spaced[2 * (127 - local)]));
}
