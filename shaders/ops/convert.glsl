// Converts one component to the type TO, whose range is LEAST to GREATEST if it is an integer.
// GLSL's own conversions truncate, and are undefined out of range.

#if !defined(GREATEST)
#define one(x) TO(x)
#elif defined(REAL)
TO one(REAL x)
{
    bool is_nan = (floatBitsToUint(float(x)) & 0x7FFFFFFFu) > 0x7F800000u;
    REAL whole = roundEven(x);
    return is_nan ? TO(0) : whole >= REAL(GREATEST) ? GREATEST : whole <= REAL(LEAST) ? LEAST : TO(whole);
}
#elif defined(SIGNED)
TO one(int x)
{
    return x < 0 ? TO(max(x, int(LEAST))) : TO(min(uint(x), uint(GREATEST)));
}
#else
TO one(uint x)
{
    return TO(min(x, uint(GREATEST)));
}
#endif
