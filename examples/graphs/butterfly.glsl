// One pass of Stockham's FFT along the rows. It joins pairs of transforms of length 2^pass, and leaves them in
// order, so no bits need reversing.
int span = 1 << pass, k = fr_pos.x & (span - 1);
int first = (fr_pos.x >> (pass + 1) << pass) + k;
vec2 even = z(first, fr_pos.y), odd = z(first + fr_size.x / 2, fr_pos.y);
float angle = -3.14159265 * float(k) / float(span);
vec2 turned = odd * cos(angle) + vec2(-odd.y, odd.x) * sin(angle);
next = (fr_pos.x & span) == 0 ? even + turned : even - turned;
