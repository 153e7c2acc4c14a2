// A window, from the end of the block where it starts and the start of the block where it ends.
#if CUT
// Blocks are shorter than the window, which may hold a whole one between those.
int into = fr_pos.x - int(fr_divide(fr_pos.x, block)) * block;
fold_t ahead = fold_combine(head, middle);
fold = fold_combine(into + width > 2 * block ? ahead : head, tail);
#elif SUM
// A window that starts a block is that block alone.
fold = uint(fr_pos.AXIS) % uint(width) == 0u ? head : fold_combine(head, tail);
#else
fold = fold_combine(head, tail);
#endif
