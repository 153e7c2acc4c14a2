// The counts of 16 digits, as the bytes of a uvec4.
uvec4 one(int digit) { return uvec4(equal(ivec4(digit >> 2), ivec4(0, 1, 2, 3))) << 8 * (digit & 3); }

int count_of(uvec4 bytes, int digit)
{
    uvec2 two = mix(bytes.xy, bytes.zw, bvec2(digit >= 8));
    return int(mix(two.x, two.y, (digit & 4) != 0) >> 8 * (digit & 3) & 255u);
}
