// A convolution along one axis, with the table `tap`.
for (int f = 0; f < TAPS; f++)
    o += tap(f) * fr_typeof(o)(ALONG(a, TAPS / 2 - f));
