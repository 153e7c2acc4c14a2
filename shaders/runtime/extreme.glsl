// What argmin and argmax fold: an element's bits, and then its place. The last word of that is all ones if there is no
// element. A second reduced axis, and any after it, share that word.
#if WIDE
#define VALUE(found) packDouble2x32(found.xy)
#define BITS(x) unpackDouble2x32(x)
#elif FLOAT
#define VALUE(found) uintBitsToFloat(found.x)
#define BITS(x) floatBitsToUint(x)
#else
#define VALUE(found) NUMBER(found.x)
#define BITS(x) uint(x)
#endif

FOUND nothing() { return FOUND(~0u); }
bool is_nothing(FOUND found) { return found[found.length() - 1] == ~0u; }

FOUND better(FOUND a, FOUND b)
{
    bool beats = VALUE(b) BETTER VALUE(a);
    return mix(a, b, CHOICE(is_nothing(a) || (beats && !is_nothing(b))));
}
