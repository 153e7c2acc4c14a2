// Puts the elements that one word of flags keeps.
#if FR_RANK == 1
int word = fr_pos, p;
#else
int word = 0;
for (int axis = FR_RANK - 1; axis >= 0; axis--)
    word = word * fr_size[axis] + fr_pos[axis];
#if FR_RANK == 2
ivec2 p = fr_pos;
#elif FR_RANK == 3
ivec3 p = fr_pos;
#else
ivec4 p = fr_pos;
#endif
#endif
int next = ends(word) - bitCount(bits);
for (uint rest = bits; rest != 0u; rest &= rest - 1u) {
    p.x = fr_pos.x * 32 + findLSB(rest);
    kept(next++, ELEMENT(p));
}
