// A copy of 16-byte quads, in the shape that four macros give it:
//   TEXELS       1 loads through a texel view, and 0 from a storage buffer
//   LONGS        1 moves a quad as u64vec2, and 0 as uvec4
//   QUADS        how many an invocation moves
//   INTERLEAVED  1 gives neighbouring invocations neighbouring quads, and 0 gives each a run of its own
#version 450
#if LONGS
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#define quad u64vec2
quad from_words(uvec4 words) { return quad(packUint2x32(words.xy), packUint2x32(words.zw)); }
#else
#define quad uvec4
quad from_words(uvec4 words) { return words; }
#endif

layout(local_size_x = 128) in;
#if TEXELS
layout(binding = 0) uniform usamplerBuffer source;
quad load(uint at) { return from_words(texelFetch(source, int(at))); }
#else
layout(binding = 0) restrict readonly buffer Source { quad source[]; };
quad load(uint at) { return source[at]; }
#endif
layout(binding = 1) restrict writeonly buffer Target { quad target[]; };

void main()
{
    const uint stride = INTERLEAVED == 1 ? gl_WorkGroupSize.x : 1;
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    uint first = group * gl_WorkGroupSize.x * QUADS +
                 gl_LocalInvocationID.x * (INTERLEAVED == 1 ? 1 : QUADS);
    for (uint i = 0; i < QUADS; i++)
        target[first + i * stride] = load(first + i * stride);
}
