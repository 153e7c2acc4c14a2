// Counts a window's elements beyond the border, axis by axis, so that no large float cancels another.
ivec4 radius = ivec4(radius_x, radius_y, radius_z, radius_w);
fr_typeof(fill) within = 1, beyond = 0;
for (int axis = 0; axis < FR_RANK; axis++) {
#if FR_RANK == 1
    int p = fr_pos, n = fr_size, r = radius.x;
#else
    int p = fr_pos[axis], n = fr_size[axis], r = radius[axis];
#endif
    int here = min(p, r) + min(n - 1 - p, r) + 1;
    beyond = beyond * fr_typeof(fill)(2 * r + 1) + within * fr_typeof(fill)(2 * r + 1 - here);
    within *= fr_typeof(fill)(here);
}
sum = beyond == 0 ? inside : inside + fill * beyond;
