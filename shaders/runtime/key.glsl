// A key as words, least first, that rise in the order wanted. -0 equals 0, and NaN comes last in both directions.
// A key of one word has it twice.
#if BITS == 64
uvec2 ordered(double key)
{
    uvec2 bits = unpackDouble2x32(key);
    uint size = bits.y & 0x7FFFFFFFu | uint(bits.x != 0u);
    bool negative = bits.y >= 0x80000000u && size != 0u;
    bits = negative ? ~bits : uvec2(bits.x, bits.y | 0x80000000u);
    return size > 0x7FF00000u ? uvec2(~0u) : DESCENDING != 0 ? ~bits : bits;
}
#elif FLOAT
uvec2 ordered(float key)
{
    uint bits = floatBitsToUint(key), size = bits & 0x7FFFFFFFu;
    bits = mix(bits | 0x80000000u, ~bits, bits > 0x80000000u);
    return uvec2(mix(DESCENDING != 0 ? ~bits : bits, ~0u, size > 0x7F800000u));
}
#else
uvec2 ordered(KEY key)
{
    uint bits = uint(key) + (uint(SIGNED) << BITS - 1);
    return uvec2(DESCENDING != 0 ? ~bits : bits);
}
#endif
