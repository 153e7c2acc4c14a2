/* Half of the invocations store a word of shared memory that nothing has written. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

shared uint words[128];

void main()
{
    uint local = gl_LocalInvocationID.x;
    if (local < 64)
        words[local] = word(0);
    barrier();
    put(words[127 - local]);
}
