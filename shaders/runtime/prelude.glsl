// What every generated shader starts with. Positions and sizes are ivec4, with 0 and 1 beyond the rank.

#define FR_EACH(i, first, last) [[unroll]] for (int i = first; i <= last; i++)
#define FR_EACH_BACK(i, first, last) [[unroll]] for (int i = last; i >= first; i--)

layout(push_constant) uniform Launch {
    ivec3 first_group;
    int span;    // elements that an invocation walks
    int from;    // where a sweep's segment starts, within the span
    int segment; // and its length
    int resume;  // whether an earlier segment left its variables
#ifdef FR_SLABS
    int first, end;        // the layers to compute, along the slowest axis
    int origins[FR_SLABS]; // where each binding starts within its value, in units of 16 bytes
#endif
} fr_launch;

bool fr_outside(int p, int n) { return uint(p) >= uint(n); }
bool fr_inside(ivec4 p, ivec4 size) { return all(lessThan(uvec4(p), uvec4(size))); }
int fr_row(ivec4 p, ivec4 size) { return (p.w * size.z + p.z) * size.y + p.y; }
#ifdef FR_SLABS
// (x * bytes + more) >> shift, in a row whose bytes are too many for an int.
int fr_long_index(int x, int bytes, int more, int shift)
{
    return (x >> shift) * bytes + ((x & (1 << shift) - 1) * bytes + more >> shift);
}
int fr_row_words(int n, uint bytes) { return fr_long_index(n, int(bytes), 15, 4) * 4; }
#else
int fr_row_words(int n, uint bytes) { return int((uint(n) * bytes + 15u) / 16u * 4u); }
#endif
// The word that starts 0 to 3 bytes into `low`.
uint fr_slide(uint low, uint high, int bytes) { return low >> 8 * bytes | high << 1 << 31 - 8 * bytes; }

// Borders. Each gives an index that is safe to read, whatever p and n are. `%` is undefined below zero, so
// it only sees p or its complement.
int fr_clamp(int p, int n) { return max(min(p, n - 1), 0); }

int fr_wrap(int p, int n)
{
    uint period = uint(max(n, 1)), rest = uint(p < 0 ? ~p : p) % period;
    return int(p < 0 ? period - 1u - rest : rest);
}

int fr_mirror(int p, int n)
{
    uint period = 2u * uint(max(n, 1)), rest = uint(p < 0 ? ~p : p) % period;
    return int(min(rest, period - 1u - rest));
}

int fr_reflect(int p, int n)
{
    uint period = max(2u * uint(max(n, 1)) - 2u, 1u), rest = uint(abs(p)) % period;
    return int(min(rest, period - rest));
}

// Rounds to the nearest half float, ties to even, which packHalf2x16 does not promise.
float fr_half(float x)
{
    uint bits = floatBitsToUint(x), size = bits & 0x7FFFFFFFu;
    uint normal = min((size + 0xFFFu + (size >> 13 & 1u)) & ~0x1FFFu, 0x477FE000u);
    uint tiny = floatBitsToUint(roundEven(abs(x) * 16777216.0) * (1.0 / 16777216.0));
    size = mix(mix(normal, tiny, size < 0x38800000u), size, size >= 0x7F800000u);
    return uintBitsToFloat(bits & 0x80000000u | size);
}
vec2 fr_half(vec2 x) { return vec2(fr_half(x.x), fr_half(x.y)); }
vec3 fr_half(vec3 x) { return vec3(fr_half(x.xy), fr_half(x.z)); }
vec4 fr_half(vec4 x) { return vec4(fr_half(x.xy), fr_half(x.zw)); }
