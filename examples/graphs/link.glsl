// A weak pixel beside a strong one becomes strong.
uint around = 0u;
for (int y = -1; y <= 1; y++)
    for (int x = -1; x <= 1; x++)
        around = max(around, strength(x, y));
next = strength(0, 0) + uint(strength(0, 0) == 1u && around == 2u);
