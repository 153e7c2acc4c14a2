// The D2Q9 lattice: each direction's velocity, and the direction opposite to it.
const ivec2 VELOCITY[9] = ivec2[](ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(-1, 0), ivec2(0, -1),
                                  ivec2(1, 1), ivec2(-1, 1), ivec2(-1, -1), ivec2(1, -1));
const int OPPOSITE[9] = int[](0, 3, 4, 1, 2, 7, 8, 5, 6);

// Relaxes direction k towards its equilibrium at density r and velocity u.
float relax(int k, float f, float r, vec2 u)
{
    float c = 3.0 * dot(vec2(VELOCITY[k]), u), w = k == 0 ? 4.0 / 9.0 : k < 5 ? 1.0 / 9.0 : 1.0 / 36.0;
    return f + 1.2 * (w * r * (1.0 + c + 0.5 * c * c - 1.5 * dot(u, u)) - f);
}
