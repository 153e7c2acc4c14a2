// The varying convolution as it is usually written: one pixel an invocation, and one load for each tap.
#version 450
layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 0) restrict readonly buffer Image { float image[]; };
layout(binding = 1) restrict readonly buffer Mask { uint mask[]; };
layout(binding = 2) restrict readonly buffer Variance { float variance[]; };
layout(binding = 3) restrict writeonly buffer NewImage { float new_image[]; };
layout(binding = 4) restrict writeonly buffer NewMask { uint new_mask[]; };
layout(binding = 5) restrict writeonly buffer NewVariance { float new_variance[]; };

const int REACH = 5, SIDE = 2 * REACH + 1, BASES = 5, TERMS = 10;
layout(binding = 6) restrict readonly buffer Kernel {
    float basis[BASES][SIDE][SIDE];
    float coefficient[BASES][TERMS];
};

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (at.x >= WIDTH || at.y >= HEIGHT)
        return;
    float x = at.x, y = at.y, weight[BASES];
    float term[TERMS] = {1, x, y, x * x, x * y, y * y, x * x * x, x * x * y, x * y * y, y * y * y};
    for (int n = 0; n < BASES; n++) {
        weight[n] = 0;
        for (int t = 0; t < TERMS; t++)
            weight[n] += coefficient[n][t] * term[t];
    }

    float total = 0, sum = 0, squares = 0;
    uint bits = 0;
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++) {
            float k = 0;
            for (int n = 0; n < BASES; n++)
                k += weight[n] * basis[n][j][i];
            int from = clamp(at.y + j - REACH, 0, HEIGHT - 1) * WIDTH + clamp(at.x + i - REACH, 0, WIDTH - 1);
            if (k != 0) {
                total += k;
                sum += k * image[from];
                squares += k * k * variance[from];
                bits |= mask[from];
            }
        }
    new_image[at.y * WIDTH + at.x] = sum / total;
    new_mask[at.y * WIDTH + at.x] = bits;
    new_variance[at.y * WIDTH + at.x] = squares / (total * total);
}
