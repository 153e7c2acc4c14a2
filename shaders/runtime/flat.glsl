// Reads the element that comes fr_pos-th, x fastest.
int rest = fr_pos;
#if RANK == 2
ivec2 p;
#elif RANK == 3
ivec3 p;
#else
ivec4 p;
#endif
for (int axis = 0; axis < RANK - 1; axis++) {
    int size = max(fr_sizeof(from)[axis], 1), next = int(uint(rest) / uint(size));
    p[axis] = rest - next * size;
    rest = next;
}
p[RANK - 1] = rest;
to = from(p);
