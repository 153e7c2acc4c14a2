/* The tuning numbers of each kind of device. */
#include "base/profile.h"

#include "base/arena.h"

/* A CPU runs eight invocations as one vector, and pays far more for a memory instruction than for
 * arithmetic. So an invocation takes a wide block down many rows, and keeps what it has read. */
static const tiling cpu_tilings[] = {
    {.block = {16, 1, 1}, .walk = 128, .workgroup = {8, 1}, .windows = true},
    {.block = {16, 2, 1}, .walk = 64, .workgroup = {8, 1}, .windows = true},
    {.block = {32, 1, 1}, .walk = 128, .workgroup = {8, 1}, .windows = true},
    {.block = {16, 1, 2}, .walk = 128, .workgroup = {8, 1}, .windows = true},
    {.block = {8, 1, 1}, .walk = 128, .workgroup = {8, 1}, .windows = true},
    {.block = {4, 1, 1}, .walk = 128, .workgroup = {8, 1}, .windows = true},
    {.block = {1, 1, 1}, .walk = 64, .workgroup = {32, 1}, .windows = true},
    {.block = {4, 1, 1}, .walk = 64, .workgroup = {8, 1}},
    {.block = {1, 1, 1}, .walk = 1, .workgroup = {64, 2}},
};

/* A GPU hides latency with many small invocations, so windows live in shared memory. Rows of 32 or more
 * invocations keep loads coalesced, and 128 is the largest workgroup that every device has. */
static const tiling gpu_tilings[] = {
    {.block = {1, 1, 1}, .walk = 4, .workgroup = {32, 8}, .tiles = true},
    {.block = {1, 1, 1}, .walk = 2, .workgroup = {32, 8}, .tiles = true},
    {.block = {1, 1, 4}, .walk = 1, .workgroup = {32, 8}, .tiles = true},
    {.block = {4, 1, 1}, .walk = 1, .workgroup = {32, 4}, .tiles = true},
    {.block = {16, 1, 1}, .walk = 1, .workgroup = {32, 2}, .for_rows = true},
    {.block = {1, 1, 1}, .walk = 1, .workgroup = {32, 4}, .tiles = true},
};

static const profile cpu = {
    .name = "CPU",
    .tilings = cpu_tilings,
    .tiling_count = COUNT_OF(cpu_tilings),
    .line_workgroup = 128,
    .most_steps = 4,
    /* lavapipe fetches texels for all lanes at once, but loads and stores buffers a lane and a component at
     * a time. */
    .texel_loads = true,
    .long_stores = true,
    /* "Registers" spill to the stack, so the limit is the first-level cache; code is limited by the time
     * that LLVM takes over it. */
    .registers = 1200,
    .code = 20000,
    .shared_bytes = 16 << 10,
    .load_cost = 40,
    .store_cost = 30,
    .byte_cost = 8,
    .shared_cost = 40,
    .carry_cost = 3,
    .turn_cost = 25,
    .code_cost = 1e-5,
    .launch_cost = 100,
    .op_seconds = 4e-11,
    .dispatch_seconds = 8e-5,
    /* Long enough to hide a submission's cost, and short enough to answer an interrupt promptly. */
    .submit_seconds = 0.05,
};

static const profile gpu = {
    .name = "GPU",
    .tilings = gpu_tilings,
    .tiling_count = COUNT_OF(gpu_tilings),
    .line_workgroup = 128,
    .most_steps = 4,
    /* Within 64 registers and 32 KiB, two or more workgroups share a multiprocessor. */
    .registers = 40,
    .code = 4000,
    .shared_bytes = 32 << 10,
    /* From data sheets: about 10 operations a byte, and shared memory at a quarter of the arithmetic rate. */
    .load_cost = 8,
    .store_cost = 2,
    .byte_cost = 10,
    .shared_cost = 4,
    .carry_cost = 1,
    .turn_cost = 4,
    .launch_cost = 20,
    /* A slow integrated GPU, so that no driver's watchdog, the strictest being 500 ms, is approached. */
    .op_seconds = 1e-11,
    .dispatch_seconds = 1e-5,
    .submit_seconds = 0.05,
};

profile fr_choose_profile(const device_limits *limits, fr_target target)
{
    const bool for_cpu = target == FR_TARGET_CPU || (target == FR_TARGET_DEVICE && limits->is_cpu);
    profile chosen = for_cpu ? cpu : gpu;
    const profile *actual = limits->is_cpu ? &cpu : &gpu;
    chosen.limits = *limits;
    chosen.op_seconds = actual->op_seconds;
    chosen.dispatch_seconds = actual->dispatch_seconds;
    chosen.texel_loads &= limits->max_texels >= limits->max_buffer_bytes / sizeof(uint32_t);
    chosen.long_stores &= limits->has_i64;
    chosen.shared_bytes = MIN(chosen.shared_bytes, (int)limits->shared_bytes);
    return chosen;
}
