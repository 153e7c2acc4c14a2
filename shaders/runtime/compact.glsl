// Puts the elements that flags keep: those of one word, or with WORDS those at one bit of so many words.
#if FR_RANK == 1
int x = fr_pos, row = 0, words = fr_sizeof(flags);
#define AT(x) (x)
#else
int x = fr_pos.x, row = 0, words = fr_sizeof(flags).x;
for (int axis = FR_RANK - 1; axis > 0; axis--)
    row = row * fr_size[axis] + fr_pos[axis];
#if FR_RANK == 2
#define AT(x) ivec2(x, fr_pos.y)
#elif FR_RANK == 3
#define AT(x) ivec3(x, fr_pos.yz)
#else
#define AT(x) ivec4(x, fr_pos.yzw)
#endif
#endif

#if WORDS
int bit = x & 31, first = (x >> 5) * WORDS, places[WORDS];
bool any_kept = false;
for (int i = 0; i < WORDS; i++) {
    uint rest = flags(AT(first + i)) >> bit;
    bool keeps = (rest & uint(first + i < words)) != 0u;
    places[i] = mix(-1, ends(row * words + first + i) - bitCount(rest), keeps);
    any_kept = any_kept || keeps;
}
// The loads share one branch, so that they are waited for once. The mask changes nothing, but shows the scheduler
// that the elements lie near x * WORDS.
const int BEFORE = 32 * WORDS;
fr_typeof(kept) elements[WORDS];
if (any_kept)
    for (int i = 0; i < WORDS; i++)
        elements[i] = ELEMENT(AT(x * WORDS + (BEFORE + 32 * i - (WORDS - 1) * bit & 2 * BEFORE - 1) - BEFORE));
for (int i = 0; i < WORDS; i++)
    kept(places[i], elements[i]);
#else
uint bits = flags(AT(x));
int next = ends(row * words + x) - bitCount(bits);
// The mask changes nothing, but shows the scheduler that a word reads only its own 32 elements.
#define LOWEST(some) ELEMENT(AT(x * 32 + (findLSB(some) & 31)))
// The first of each half come first. They ask for both cache lines at once, and in an order that a CPU prefetches.
uint low = bits & 0xFFFFu, high = bits - low;
int middle = next + bitCount(low);
fr_typeof(kept) of_low = LOWEST(low), of_high = LOWEST(high);
kept(mix(-1, next, low != 0u), of_low);
kept(mix(-1, middle, high != 0u), of_high);
for (uint rest = low & low - 1u | high & high - 1u; rest != 0u; rest &= rest - 1u) {
    next += 1 + int(next + 1 == middle);
    kept(next, LOWEST(rest));
}
#endif
