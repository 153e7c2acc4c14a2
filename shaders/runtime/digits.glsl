// The digit of an item that a pass of a radix sort orders by.
int digit_of(ITEM item, int pass)
{
    uvec2 key = key_of(item);
    int shift = DIGIT_BITS * pass;
    return int(mix(key.x, key.y, shift >= 32) >> (shift & 31)) & (1 << DIGIT_BITS) - 1;
}
