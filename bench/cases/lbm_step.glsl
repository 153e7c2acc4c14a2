// One step on nine separate planes: stream, and then collide or bounce back.
float f[9] = float[](f0(0, 0), f1(-1, 0), f2(0, -1), f3(1, 0), f4(0, 1),
                     f5(-1, -1), f6(1, -1), f7(1, 1), f8(-1, 1));
float n[9], r = 0.0;
vec2 u = vec2(0);
for (int k = 0; k < 9; k++)
    r += f[k], u += f[k] * vec2(VELOCITY[k]);
for (int k = 0; k < 9; k++)
    n[k] = wall != 0u ? f[OPPOSITE[k]] : relax(k, f[k], r, u / r);
o0 = n[0]; o1 = n[1]; o2 = n[2]; o3 = n[3]; o4 = n[4]; o5 = n[5]; o6 = n[6]; o7 = n[7]; o8 = n[8];
