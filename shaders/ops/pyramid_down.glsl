// The binomial filter 1 4 6 4 1 along one axis.
#define AT(d) fr_typeof(o)(ALONG(a, d))
o = 0.0625 * (AT(-2) + AT(2)) + 0.25 * (AT(-1) + AT(1)) + 0.375 * AT(0);
