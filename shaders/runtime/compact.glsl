// Puts the elements that one word of flags keeps.
#if FR_RANK == 1
int word = fr_pos;
#define AT(x) (x)
#else
int word = 0;
for (int axis = FR_RANK - 1; axis >= 0; axis--)
    word = word * fr_size[axis] + fr_pos[axis];
#if FR_RANK == 2
#define AT(x) ivec2(x, fr_pos.y)
#elif FR_RANK == 3
#define AT(x) ivec3(x, fr_pos.yz)
#else
#define AT(x) ivec4(x, fr_pos.yzw)
#endif
#endif
int next = ends(word) - bitCount(bits);
// The mask changes nothing, but shows the scheduler that a word reads only its own 32 elements.
for (uint rest = bits; rest != 0u; rest &= rest - 1u)
    kept(next++, ELEMENT(AT(fr_pos.x * 32 + (findLSB(rest) & 31))));
