// 1 where an element is above all its neighbours. On the edge the clamped border repeats it, so it is not.
#if FR_RANK == 1
#define ABOVE(x) uint(centre > a(x))
fr_typeof(a) centre = a(0);
peak = ABOVE(-1) & ABOVE(1);
#else
#if FR_RANK == 2
#define AT(x, y, z) a(x, y)
#else
#define AT(x, y, z) a(x, y, z)
#endif
#define ABOVE(x, y, z) uint(centre > AT(x, y, z))
#define ROW(y, z) (ABOVE(-1, y, z) & ABOVE(0, y, z) & ABOVE(1, y, z))
fr_typeof(a) centre = AT(0, 0, 0);
peak = ROW(-1, 0) & ABOVE(-1, 0, 0) & ABOVE(1, 0, 0) & ROW(1, 0);
#if FR_RANK == 3
peak &= ROW(-1, -1) & ROW(0, -1) & ROW(1, -1) & ROW(-1, 1) & ROW(0, 1) & ROW(1, 1);
#endif
#endif
