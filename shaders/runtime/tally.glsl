// The counts of 16 digits, as the bytes of a uvec4.
uvec4 one(int digit) { return uvec4(equal(ivec4(digit >> 2), ivec4(0, 1, 2, 3))) << 8 * (digit & 3); }

int count_of(uvec4 bytes, int digit)
{
    uvec2 two = mix(bytes.xy, bytes.zw, bvec2(digit >= 8));
    return int(mix(two.x, two.y, (digit & 4) != 0) >> 8 * (digit & 3) & 255u);
}

// The one of 16 numbers that belongs to a digit.
int start_of(ivec4 a, ivec4 b, ivec4 c, ivec4 d, int digit)
{
    ivec4 four = mix(mix(a, b, bvec4(digit & 4)), mix(c, d, bvec4(digit & 4)), bvec4(digit & 8));
    ivec2 two = mix(four.xy, four.zw, bvec2(digit & 2));
    return mix(two.x, two.y, bool(digit & 1));
}
