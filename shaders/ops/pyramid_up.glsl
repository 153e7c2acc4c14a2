// `a` has each coarse element twice. Filtering that with 1 3 3 1 equals putting zeros between the elements and
// filtering with 1 4 6 4 1, and treats even and odd positions alike.
#define AT(d) fr_typeof(o)(ALONG(a, d))
o = 0.125 * (AT(-1) + AT(2)) + 0.375 * (AT(0) + AT(1));
