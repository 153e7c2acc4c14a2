// Between a place in a scatter's base and its number, x fastest. A place outside has the greatest number.
#if RANK == 1
#define place_t int
#define WIDEN(p) ivec4(p, 0, 0, 0)
#elif RANK == 2
#define place_t ivec2
#define WIDEN(p) ivec4(p, 0, 0)
#elif RANK == 3
#define place_t ivec3
#define WIDEN(p) ivec4(p, 0)
#else
#define place_t ivec4
#define WIDEN(p) p
#endif

uint flatten(place_t place)
{
    uvec4 p = uvec4(WIDEN(place)), size = uvec4(size_x, size_y, size_z, size_w);
    return all(lessThan(p, size)) ? ((p.w * size.z + p.z) * size.y + p.y) * size.x + p.x : ~0u;
}

place_t unflatten(uint n) { return place_t(fr_nth(n, ivec4(size_x, size_y, size_z, size_w), RANK)); }
