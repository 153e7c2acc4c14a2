// Harris and pmlseg in CUDA, each plain and tiled through shared memory. The mode says which runs.
#include "peer.h"

enum { TILE_X = 32, TILE_Y = 32, ROWS = 8, FUSED = 4 };

struct job {
    int width, height;
    float k, sharpness, rate, low, high;

    __device__ size_t at(int x, int y) const
    {
        return (size_t)min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1);
    }
    __device__ bool holds(int x, int y) const
    {
        return x >= 0 && y >= 0 && x < width && y < height;
    }
    __device__ float weight(float d) const
    {
        return rate * __expf(d * d * sharpness);
    }
    __device__ float masked(float image, float field) const
    {
        return image >= low && image < high ? field : 0;
    }
};

// Visits a tile and `halo` more on each side, with coordinates from the tile's corner.
template <int halo, class F> __device__ void for_tile(F visit)
{
    const int side = TILE_X + 2 * halo;
#pragma unroll
    for (int i = threadIdx.y * TILE_X + threadIdx.x; i < side * (TILE_Y + 2 * halo); i += TILE_X * ROWS)
        visit(i % side - halo, i / side - halo);
}

template <int halo> struct tile {
    float cells[TILE_Y + 2 * halo][TILE_X + 2 * halo];
    __device__ float &operator()(int x, int y)
    {
        return cells[y + halo][x + halo];
    }
};

template <class F> __device__ float2 sobel(F &&g, int x, int y)
{
    const float falling = g(x + 1, y + 1) - g(x - 1, y - 1), rising = g(x + 1, y - 1) - g(x - 1, y + 1);
    return {(falling + rising + 2 * (g(x + 1, y) - g(x - 1, y))) * (1.F / 12),
            (falling - rising + 2 * (g(x, y + 1) - g(x, y - 1))) * (1.F / 12)};
}

template <class F> __device__ float response(F gradient, int x, int y, float k)
{
    float xx = 0, xy = 0, yy = 0;
#pragma unroll
    for (int i = 0; i < 9; i++) {
        const float2 d = gradient(x + i % 3 - 1, y + i / 3 - 1);
        xx += d.x * d.x, xy += d.x * d.y, yy += d.y * d.y;
    }
    return xx * yy - xy * xy - k * (xx + yy) * (xx + yy);
}

template <bool tiled>
__global__ void harris(job j, const float *__restrict__ red, const float *__restrict__ green,
                       const float *__restrict__ blue, float *__restrict__ out)
{
    const int left = blockIdx.x * TILE_X, top = blockIdx.y * TILE_Y;
    const auto load = [&](int x, int y) {
        const size_t i = j.at(left + x, top + y);
        return 0.299F * red[i] + 0.587F * green[i] + 0.114F * blue[i];
    };
    const auto finish = [&](auto gradient) {
        for_tile<0>([&](int x, int y) {
            if (j.holds(left + x, top + y))
                out[j.at(left + x, top + y)] = response(gradient, x, y, j.k);
        });
    };
    if constexpr (tiled) {
        __shared__ tile<2> grey;
        __shared__ float2 slopes[TILE_Y + 2][TILE_X + 2];
        for_tile<2>([&](int x, int y) { grey(x, y) = load(x, y); });
        __syncthreads();
        for_tile<1>([&](int x, int y) { slopes[y + 1][x + 1] = sobel(grey, x, y); });
        __syncthreads();
        finish([&](int x, int y) { return slopes[y + 1][x + 1]; });
    } else {
        finish([&](int x, int y) { return sobel(load, x, y); });
    }
}

__global__ void plain_pmlseg(job j, const float *__restrict__ image, const float *__restrict__ field,
                             float *__restrict__ out)
{
    for_tile<0>([&](int x, int y) {
        x += blockIdx.x * TILE_X, y += blockIdx.y * TILE_Y;
        const size_t here = j.at(x, y);
        const auto flow = [&](size_t q) {
            return j.weight(image[q] - image[here]) * (field[q] - field[here]);
        };
        const float sum =
            flow(j.at(x - 1, y)) + flow(j.at(x + 1, y)) + flow(j.at(x, y - 1)) + flow(j.at(x, y + 1));
        if (j.holds(x, y))
            out[here] = j.masked(image[here], field[here] + sum);
    });
}

// FUSED steps in one pass. Each spoils one more ring of the halo.
__global__ void tiled_pmlseg(job j, const float *__restrict__ image, const float *__restrict__ field,
                             float *__restrict__ out)
{
    __shared__ tile<FUSED> picture, east, south, fields[2];
    const int left = blockIdx.x * TILE_X, top = blockIdx.y * TILE_Y;
    for_tile<FUSED>([&](int x, int y) {
        const int u = left + x, v = top + y;
        const float here = picture(x, y) = image[j.at(u, v)];
        fields[0](x, y) = fields[1](x, y) = field[j.at(u, v)];
        east(x, y) = j.holds(u, v) && j.holds(u + 1, v) ? j.weight(image[j.at(u + 1, v)] - here) : 0;
        south(x, y) = j.holds(u, v) && j.holds(u, v + 1) ? j.weight(image[j.at(u, v + 1)] - here) : 0;
    });
    __syncthreads();
#pragma unroll
    for (int step = 0; step < FUSED; step++) {
        auto &s = fields[step % 2];
        for_tile<FUSED - 1>([&](int x, int y) {
            const float here = s(x, y);
            const float sum = east(x, y) * (s(x + 1, y) - here) + east(x - 1, y) * (s(x - 1, y) - here) +
                              south(x, y) * (s(x, y + 1) - here) + south(x, y - 1) * (s(x, y - 1) - here);
            fields[1 - step % 2](x, y) = j.masked(picture(x, y), here + sum);
        });
        __syncthreads();
    }
    for_tile<0>([&](int x, int y) {
        if (j.holds(left + x, top + y))
            out[j.at(left + x, top + y)] = fields[FUSED % 2](x, y);
    });
}

static job the_job;
static bool is_harris, is_tiled;
static int steps;
static float *inputs[3], *results[2];

static void run(void)
{
    const dim3 threads(TILE_X, ROWS);
    const dim3 blocks((the_job.width + TILE_X - 1) / TILE_X, (the_job.height + TILE_Y - 1) / TILE_Y);
    const auto corners = is_tiled ? harris<true> : harris<false>;
    const auto spread = is_tiled ? tiled_pmlseg : plain_pmlseg;
    if (is_harris)
        corners<<<blocks, threads>>>(the_job, inputs[0], inputs[1], inputs[2], results[0]);
    const float *from = inputs[1];
    for (int left = steps / (is_tiled ? FUSED : 1) - 1; left >= 0; from = results[left-- % 2])
        spread<<<blocks, threads>>>(the_job, inputs[0], from, results[left % 2]);
    must(cudaGetLastError());
    must(cudaDeviceSynchronize());
}

int main(int argc, char **argv)
{
    require(argc > HEIGHT_ARGUMENT, "this is the benchmark's to start");
    is_tiled = !strcmp(argv[MODE_ARGUMENT], "tiled");
    is_harris = strstr(argv[CASE_ARGUMENT], "harris");
    the_job.width = atoi(argv[WIDTH_ARGUMENT]);
    the_job.height = atoi(argv[HEIGHT_ARGUMENT]);
    if (is_harris) {
        the_job.k = parameter(argv, "k");
    } else {
        steps = (int)parameter(argv, "steps");
        the_job.sharpness = -1 / powf(parameter(argv, "kappa"), 2);
        the_job.rate = parameter(argv, "rate");
        the_job.low = parameter(argv, "low");
        the_job.high = parameter(argv, "high");
    }

    const size_t bytes = (size_t)the_job.width * the_job.height * sizeof(float);
    float *plane = NULL;
    for (int i = 0; i < (is_harris ? 3 : 2); i++) {
        free(plane);
        plane = receive_plane(bytes);
        must(cudaMalloc(&inputs[i], bytes));
        must(cudaMemcpy(inputs[i], plane, bytes, cudaMemcpyHostToDevice));
    }
    for (float *&result : results)
        must(cudaMalloc(&result, bytes));
    run();
    must(cudaMemcpy(plane, results[0], bytes, cudaMemcpyDeviceToHost));
    serve(plane, bytes, run);
    return 0;
}
