// A convolution of rank 1 to 3 with the table `tap`, whose size is TAPS_X by TAPS_Y by TAPS_Z.
for (int z = 0; z < TAPS_Z; z++)
    for (int y = 0; y < TAPS_Y; y++)
        for (int x = 0; x < TAPS_X; x++)
            o += fr_typeof(o)(AT(tap, x, y, z)) * fr_typeof(o)(AT(a, TAPS_X / 2 - x, TAPS_Y / 2 - y, TAPS_Z / 2 - z));
