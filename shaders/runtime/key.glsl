// An element's index, and then its key as words, least first, that rise in the order wanted. -0 equals 0, and
// NaN comes last in both directions.
#if BITS == 64
uvec2 bits = unpackDouble2x32(key);
uint size = bits.y & 0x7FFFFFFFu | uint(bits.x != 0u);
bool negative = bits.y >= 0x80000000u && size != 0u;
bits = negative ? ~bits : uvec2(bits.x, bits.y | 0x80000000u);
item = uvec3(fr_pos, size > 0x7FF00000u ? uvec2(~0u) : DESCENDING != 0 ? ~bits : bits);
#elif FLOAT
uint bits = floatBitsToUint(key), size = bits & 0x7FFFFFFFu;
bits = bits > 0x80000000u ? ~bits : bits | 0x80000000u;
item = uvec2(fr_pos, size > 0x7F800000u ? ~0u : DESCENDING != 0 ? ~bits : bits);
#else
uint bits = uint(key) + (uint(SIGNED) << BITS - 1);
item = uvec2(fr_pos, DESCENDING != 0 ? ~bits : bits);
#endif
