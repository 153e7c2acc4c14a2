// Blends a frame with the filtered frame before it, less and less where the 3 x 3 pixels around have moved.
float motion = 0.0;
for (int y = -1; y <= 1; y++)
    for (int x = -1; x <= 1; x++)
        motion += change(x, y) * change(x, y) / 9.0;
float scale = 2.0 / kappa;
o = float(now) + persistence * exp(-motion * scale * scale) * change(0, 0);
