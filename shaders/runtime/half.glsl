// Half floats, by integer arithmetic. Drivers' own packHalf2x16 may round either way, flush subnormals or
// turn infinity into NaN, and one unpackHalf2x16 crashes.

// Rounds to the nearest half, ties to even. A finite number stays finite, and a NaN keeps the bits that fit.
float fr_half(float x)
{
    uint bits = floatBitsToUint(x), size = bits & 0x7FFFFFFFu;
    uint normal = min((size + 0xFFFu + (size >> 13 & 1u)) & ~0x1FFFu, 0x477FE000u);
    uint tiny = floatBitsToUint(roundEven(abs(x) * 16777216.0) * (1.0 / 16777216.0));
    uint special = mix(size & ~0x1FFFu, 0x7FC00000u, size - 0x7F800001u < 0x1FFFu);
    size = mix(mix(normal, tiny, size < 0x38800000u), special, size >= 0x7F800000u);
    return uintBitsToFloat(bits & 0x80000000u | size);
}
vec2 fr_half(vec2 x) { return vec2(fr_half(x.x), fr_half(x.y)); }
vec3 fr_half(vec3 x) { return vec3(fr_half(x.xy), fr_half(x.z)); }
vec4 fr_half(vec4 x) { return vec4(fr_half(x.xy), fr_half(x.zw)); }

// The 16 bits of a float that fr_half has rounded.
uint fr_pack_half(float x)
{
    uint bits = floatBitsToUint(x), size = bits & 0x7FFFFFFFu;
    uint tiny = uint(int(uintBitsToFloat(min(size, 0x38800000u)) * 16777216.0));
    uint large = (size >> 13) - mix(0x1C000u, 0x38000u, size >= 0x7F800000u);
    return bits >> 16 & 0x8000u | mix(large, tiny, size < 0x38800000u);
}

// The half in the low 16 bits.
float fr_unpack_half(uint bits)
{
    uint size = bits & 0x7FFFu;
    uint tiny = floatBitsToUint(float(int(size)) * (1.0 / 16777216.0));
    uint large = (size << 13) + mix(0x38000000u, 0x70000000u, size >= 0x7C00u);
    return uintBitsToFloat(bits << 16 & 0x80000000u | mix(large, tiny, size < 0x400u));
}

// A kernel's own calls of the built-ins come here. Unlike a store into FR_F16, packing overflows to infinity.
uint fr_pack_halves(vec2 x)
{
    uvec2 bits = uvec2(fr_pack_half(fr_half(x.x)), fr_pack_half(fr_half(x.y)));
    bits = mix(bits, bits & 0x8000u | 0x7C00u, greaterThanEqual(abs(x), vec2(65520)));
    return bits.x | bits.y << 16;
}
vec2 fr_unpack_halves(uint bits) { return vec2(fr_unpack_half(bits), fr_unpack_half(bits >> 16)); }
#define packHalf2x16 fr_pack_halves
#define unpackHalf2x16 fr_unpack_halves
