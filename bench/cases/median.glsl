// Forgetful selection: neither the least nor the greatest of 14 candidates can be the median of 25, so each
// round drops those two and admits one more.
uint v[25];
for (int i = 0; i < 25; i++)
    v[i] = a(i % 5 - 2, i / 5 - 2);
for (int k = 0; k < 12; k++) {
    for (int i = 2 * k + 1; i < 14 + k; i++)
        order(v[2 * k], v[i]);
    for (int i = 2 * k + 2; i < 14 + k; i++)
        order(v[i], v[2 * k + 1]);
}
o = v[24];
