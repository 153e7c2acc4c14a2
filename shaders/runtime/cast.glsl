// The conversions behind fr_cast, which saturate, round ties to even and turn NaN into 0. GLSL's own truncate,
// and are undefined out of range.

uint fr_to_uint(bool x) { return uint(x); }
uint fr_to_uint(uint x) { return x; }
uint fr_to_uint(int x) { return uint(max(x, 0)); }
int fr_to_int(bool x) { return int(x); }
int fr_to_int(uint x) { return int(min(x, 0x7FFFFFFFu)); }
int fr_to_int(int x) { return x; }

// A compiler may assume that no float is NaN, so the bits decide.
float fr_to_number(float x) { return mix(x, 0.0, (floatBitsToUint(x) & 0x7FFFFFFFu) > 0x7F800000u); }
double fr_to_number(double x) { return mix(x, 0.0lf, (floatBitsToUint(float(x)) & 0x7FFFFFFFu) > 0x7F800000u); }

uint fr_to_uint(float x)
{
    x = fr_to_number(x);
    return mix(uint(roundEven(clamp(x, 0.0, 4294967040.0))), 0xFFFFFFFFu, x >= 4294967296.0);
}

int fr_to_int(float x)
{
    x = fr_to_number(x);
    return mix(int(roundEven(clamp(x, -2147483648.0, 2147483520.0))), 0x7FFFFFFF, x >= 2147483648.0);
}

uint fr_to_uint(double x) { return uint(roundEven(clamp(fr_to_number(x), 0.0lf, 4294967295.0lf))); }
int fr_to_int(double x) { return int(roundEven(clamp(fr_to_number(x), -2147483648.0lf, 2147483647.0lf))); }

#define FR_VECTORS(to, name, from) \
    to##2 name(from##2 v) { return to##2(name(v.x), name(v.y)); } \
    to##3 name(from##3 v) { return to##3(name(v.xy), name(v.z)); } \
    to##4 name(from##4 v) { return to##4(name(v.xy), name(v.zw)); }
#define FR_FROM(from) FR_VECTORS(uvec, fr_to_uint, from) FR_VECTORS(ivec, fr_to_int, from)
FR_FROM(bvec) FR_FROM(uvec) FR_FROM(ivec) FR_FROM(vec) FR_FROM(dvec)
#undef FR_FROM
#undef FR_VECTORS
