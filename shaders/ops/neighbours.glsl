// AT reads a stencil or a gather of rank 1 to 3, leaving out the axes that it lacks.
#if FR_RANK == 1
#define AT(a, x, y, z) a(x)
#elif FR_RANK == 2
#define AT(a, x, y, z) a(x, y)
#else
#define AT(a, x, y, z) a(x, y, z)
#endif
