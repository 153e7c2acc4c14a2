// CUB's device-wide reduce, scan, select and sort, on the benchmark's streams of floats.
#include "peer.h"

#include <cub/cub.cuh>

struct below_half {
    __device__ bool operator()(float x) const
    {
        return x < 0.5F;
    }
};

static const char *case_name;
static int count, *kept;
static float *input, *result;
static void *scratch;
static size_t scratch_bytes;

static bool is_case(const char *name)
{
    return !strcmp(case_name, name);
}

// While there is no scratch memory, CUB only says how much it needs.
static void run(void)
{
    if (is_case("sum"))
        must(cub::DeviceReduce::Sum(scratch, scratch_bytes, input, result, count));
    else if (is_case("scan"))
        must(cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, input, result, count));
    else if (is_case("compact"))
        must(cub::DeviceSelect::If(scratch, scratch_bytes, input, result, kept, count, below_half()));
    else
        must(cub::DeviceRadixSort::SortKeys(scratch, scratch_bytes, input, result, count));
    must(cudaDeviceSynchronize());
}

int main(int argc, char **argv)
{
    require(argc > HEIGHT_ARGUMENT, "this is the benchmark's to start");
    case_name = argv[CASE_ARGUMENT];
    count = atoi(argv[WIDTH_ARGUMENT]);
    const size_t bytes = (size_t)count * sizeof(float);
    float *plane = receive_plane(bytes);
    must(cudaMalloc(&input, bytes));
    must(cudaMalloc(&result, bytes));
    must(cudaMalloc(&kept, sizeof *kept));
    must(cudaMemcpy(input, plane, bytes, cudaMemcpyHostToDevice));
    run();
    must(cudaMalloc(&scratch, scratch_bytes + 1));
    run();

    int length = is_case("sum") ? 1 : count;
    if (is_case("compact"))
        must(cudaMemcpy(&length, kept, sizeof length, cudaMemcpyDeviceToHost));
    must(cudaMemcpy(plane, result, length * sizeof(float), cudaMemcpyDeviceToHost));
    serve(plane, length * sizeof(float), run);
    return 0;
}
