/* The tuning numbers of each kind of device. */
#include "base/profile.h"

#include "base/arena.h"

/* A CPU runs eight invocations as one vector, and pays far more for a memory instruction than for
 * arithmetic. So an invocation takes a wide block down many rows, and keeps what it has read. */
static const tiling cpu_tilings[] = {
    {.block = {16, 1, 1}, .walk = 128, .workgroup = {8, 1}, .windows = true},
    {.block = {16, 2, 1}, .walk = 64, .workgroup = {8, 1}, .windows = true},
    {.block = {32, 1, 1}, .walk = 128, .workgroup = {8, 1}, .windows = true},
    {.block = {64, 1, 1}, .walk = 128, .workgroup = {8, 1}, .windows = true},
    {.block = {16, 1, 2}, .walk = 128, .workgroup = {8, 1}, .windows = true, .only_for = FOR_VOLUMES},
    {.block = {16, 1, 4}, .walk = 128, .workgroup = {8, 1}, .windows = true, .only_for = FOR_VOLUMES},
    {.block = {8, 1, 1}, .walk = 128, .workgroup = {8, 1}, .windows = true},
    {.block = {4, 1, 1}, .walk = 128, .workgroup = {8, 1}, .windows = true},
    {.block = {16, 4, 1}, .walk = 32, .workgroup = {8, 1}, .windows = true, .only_for = FOR_MAPS | FOR_TALL},
    {.block = {8, 2, 1}, .walk = 64, .workgroup = {8, 1}, .windows = true},
    {.block = {16, 8, 4}, .walk = 16, .workgroup = {8, 1}, .windows = true, .only_for = FOR_MAPS},
    {.block = {8, 8, 4}, .walk = 16, .workgroup = {8, 1}, .windows = true, .only_for = FOR_MAPS},
    {.block = {8, 4, 8}, .walk = 32, .workgroup = {8, 1}, .windows = true, .only_for = FOR_MAPS},
    {.block = {4, 8, 8}, .walk = 16, .workgroup = {8, 1}, .windows = true, .only_for = FOR_MAPS},
    {.block = {8, 8, 1}, .walk = 16, .workgroup = {8, 1}, .windows = true, .only_for = FOR_MAPS | FOR_TALL},
    {.block = {4, 8, 1}, .walk = 32, .workgroup = {8, 1}, .windows = true, .only_for = FOR_TALL},
    {.block = {4, 4, 1}, .walk = 64, .workgroup = {8, 1}, .windows = true, .only_for = FOR_MAPS | FOR_TALL},
    {.block = {2, 8, 1}, .walk = 32, .workgroup = {8, 1}, .windows = true, .only_for = FOR_TALL},
    {.block = {8, 1, 8}, .walk = 32, .workgroup = {8, 1}, .windows = true, .only_for = FOR_DEEP},
    {.block = {4, 1, 8}, .walk = 32, .workgroup = {8, 1}, .windows = true, .only_for = FOR_DEEP},
    {.block = {1, 1, 1}, .walk = 64, .workgroup = {32, 1}, .windows = true},
    {.block = {4, 1, 1}, .walk = 64, .workgroup = {8, 1}},
    {.block = {1, 1, 1}, .walk = 1, .workgroup = {64, 2}},
};

/* A GPU hides latency with many small invocations, so windows live in shared memory. Rows of 32 invocations
 * keep loads coalesced. Each kind of GPU takes the list from its own largest workgroup on. */
static const tiling gpu_tilings[] = {
    {.block = {1, 1, 1}, .walk = 2, .workgroup = {32, 16}, .tiles = true},
    {.block = {1, 1, 1}, .walk = 4, .workgroup = {32, 8}, .tiles = true},
    {.block = {1, 1, 1}, .walk = 4, .workgroup = {32, 8}, .tiles = true, .few_tiles = true},
    {.block = {1, 1, 1}, .walk = 2, .workgroup = {32, 8}, .tiles = true},
    {.block = {1, 1, 4}, .walk = 1, .workgroup = {32, 8}, .tiles = true},
    {.block = {1, 1, 1}, .walk = 4, .workgroup = {32, 4}, .tiles = true},
    {.block = {1, 1, 1}, .walk = 4, .workgroup = {32, 4}, .tiles = true, .few_tiles = true},
    {.block = {4, 1, 1}, .walk = 1, .workgroup = {32, 4}, .tiles = true},
    {.block = {16, 1, 1}, .walk = 1, .workgroup = {32, 2}, .only_for = FOR_ROW_SWEEPS},
    {.block = {2, 2, 1}, .walk = 2, .workgroup = {32, 4}, .tiles = true, .only_for = FOR_MAPS},
    {.block = {4, 4, 1}, .walk = 1, .workgroup = {16, 8}, .windows = true, .only_for = FOR_MAPS},
    {.block = {1, 4, 1}, .walk = 1, .workgroup = {32, 4}, .windows = true, .only_for = FOR_TALL},
    {.block = {1, 1, 1}, .walk = 1, .workgroup = {32, 4}, .tiles = true},
};

_Static_assert(COUNT_OF(cpu_tilings) <= MOST_TILINGS && COUNT_OF(gpu_tilings) <= MOST_TILINGS,
               "too many tilings");

/* The parts of the cost model that no device has yet needed to differ in. A gain is clear when it exceeds the
 * model's error. Near the budget of registers, a CPU's crowd its cache, and a GPU's leave room for fewer
 * invocations. */
#define COMMON_MODEL                                                                                         \
    .address_cost = 4, .shift_cost = 3, .usual_width = 800, .usual_chunk = 64, .dispatch_cost = 2e5,         \
    .roomy_registers = 0.5, .fresh_copies = 2, .load_code = 0.25, .clear_gain = 0.96,                        \
    .clear_code_gain = 0.94, .long_code = 2000, .clear_step_gain = 0.98

static const profile cpu = {
    COMMON_MODEL,
    .name = "CPU",
    .tilings = cpu_tilings,
    .tiling_count = COUNT_OF(cpu_tilings),
    .line_workgroup = 128,
    .most_steps = 16,
    .vectors_along_x = true,
    /* lavapipe fetches texels for all lanes at once, but loads and stores buffers a lane and a component at
     * a time. */
    .texel_loads = true,
    .long_stores = true,
    /* "Registers" spill to the stack, so the limit is the first-level cache; code is limited by the time
     * that LLVM takes over it. */
    .registers = 1200,
    .code = 24000,
    .unroll = 6000,
    .shared_bytes = 16 << 10,
    /* Each new row misses the cache, and misses overlap only if each lane has a line of its own. Lanes
     * that are many lines apart measure slower again. */
    .burst_bytes = 64,
    .second_burst = 0.25,
    .load_cost = 40,
    .store_cost = 30,
    .byte_cost = 10,
    .shared_cost = 40,
    .carry_cost = 3,
    .turn_cost = 25,
    .code_cost = 1e-5,
    .launch_cost = 100,
    .op_seconds = 4e-11,
    .serial_op_seconds = 6e-10, /* one lane of eight, on one core of two */
    .doubt = 1,
    .dispatch_seconds = 8e-5,
    .copy_seconds = 3e-10,
    /* Long enough to hide a submission's cost, and short enough to answer an interrupt promptly. */
    .submit_seconds = 0.05,
};

/* No GPU has been measured. The costs are from data sheets, and the budgets from RADV's statistics. */
static const profile discrete = {
    COMMON_MODEL,
    .name = "discrete GPU",
    .tilings = gpu_tilings,
    .tiling_count = COUNT_OF(gpu_tilings),
    .line_workgroup = 256,
    .most_steps = 4,
    /* Half of a Radeon's waves fit within 64 registers and 64 shared bytes an invocation. A window may take
     * part of those registers, and the kernel's own temporaries take the rest. */
    .registers = 40,
    .code = 4000,
    .unroll = 1000,
    .shared_bytes = 32 << 10,
    .invocation_bytes = 64,
    /* About 20 operations a byte, and shared memory at a quarter of the arithmetic rate. */
    .load_cost = 8,
    .store_cost = 2,
    .byte_cost = 20,
    .shared_cost = 4,
    .carry_cost = 1,
    .turn_cost = 4,
    .launch_cost = 20,
    /* A slow one of its kind. The slowest are caught by measuring. */
    .op_seconds = 2e-12,
    .serial_op_seconds = 2e-9, /* a few cycles, with the wait for memory spread over them */
    .doubt = 20,
    .watchdog_seconds = 2, /* Windows and amdgpu */
    .dispatch_seconds = 1e-5,
    .copy_seconds = 1e-10, /* PCIe 3 */
    .submit_seconds = 0.05,
};

/* SwiftShader runs four invocations as a vector, and loads every word on its own, so wide blocks gain little.
 * Its compiler takes minutes over the shaders that suit lavapipe. */
static const tiling swiftshader_tilings[] = {
    {.block = {4, 1, 1}, .walk = 64, .workgroup = {16, 1}, .windows = true},
    {.block = {2, 1, 1}, .walk = 64, .workgroup = {16, 1}, .windows = true},
    {.block = {1, 1, 1}, .walk = 64, .workgroup = {32, 1}, .windows = true},
    {.block = {1, 1, 1}, .walk = 1, .workgroup = {64, 2}},
};

static profile swiftshader(void)
{
    profile narrow = cpu;
    narrow.name = "SwiftShader CPU";
    narrow.tilings = swiftshader_tilings;
    narrow.tiling_count = COUNT_OF(swiftshader_tilings);
    narrow.most_steps = 2;
    narrow.registers = 200;
    narrow.code = 2000;
    narrow.unroll = 1000;
    narrow.burst_bytes = 0;
    narrow.op_seconds = 1e-10;
    return narrow;
}

static void limit_workgroup(profile *gpu, int invocations)
{
    while (gpu->tilings->workgroup[0] * gpu->tilings->workgroup[1] > invocations) {
        gpu->tilings++;
        gpu->tiling_count--;
    }
    gpu->line_workgroup = MIN(gpu->line_workgroup, invocations);
}

/* It shares the host's memory, which gives it fewer bytes for each operation. */
static profile integrated(void)
{
    profile gpu = discrete;
    gpu.name = "integrated GPU";
    limit_workgroup(&gpu, 256);
    gpu.byte_cost = 30;
    gpu.op_seconds = 1e-11;
    gpu.serial_op_seconds = 4e-9;
    gpu.watchdog_seconds = 0.5; /* Adreno, Panfrost and the Raspberry Pi */
    return gpu;
}

/* Vulkan's minimum limits, as in phones, where shared memory may be no faster than the cache. */
static profile minimal(void)
{
    profile gpu = integrated();
    gpu.name = "minimal GPU";
    limit_workgroup(&gpu, 128);
    gpu.registers = 32;
    gpu.shared_bytes = 16 << 10;
    gpu.shared_cost = gpu.load_cost;
    gpu.op_seconds = 4e-11;
    gpu.serial_op_seconds = 1e-8;
    return gpu;
}

static fr_target own_target(const device_limits *limits)
{
    if (limits->is_cpu)
        return FR_TARGET_CPU;
    if (limits->max_invocations < 256 || limits->shared_bytes < (uint32_t)discrete.shared_bytes)
        return FR_TARGET_MINIMAL_GPU;
    return limits->is_discrete ? FR_TARGET_GPU : FR_TARGET_INTEGRATED_GPU;
}

static profile profile_of(fr_target target, device_family family)
{
    if (target == FR_TARGET_CPU)
        return family == FAMILY_SWIFTSHADER ? swiftshader() : cpu;
    profile gpu = target == FR_TARGET_GPU              ? discrete
                  : target == FR_TARGET_INTEGRATED_GPU ? integrated()
                                                       : minimal();
    /* A Mali has no shared memory of its own: a tile is written to global memory and read back. */
    if (family == FAMILY_MALI)
        gpu.shared_cost = gpu.load_cost + gpu.store_cost;
    return gpu;
}

profile fr_choose_profile(const device_limits *limits, fr_target target)
{
    const profile actual = profile_of(own_target(limits), limits->family);
    profile chosen = target == FR_TARGET_DEVICE ? actual : profile_of(target, limits->family);
    chosen.limits = *limits;
    /* A driver computes with an unrolled counter as with any constant, which can change a float's last bit.
     * So all targets unroll the same loops on one device. */
    chosen.unroll = actual.unroll;
    chosen.op_seconds = actual.op_seconds;
    chosen.serial_op_seconds = actual.serial_op_seconds;
    chosen.dispatch_seconds = actual.dispatch_seconds;
    chosen.copy_seconds = actual.copy_seconds;
    chosen.doubt = actual.doubt;
    chosen.watchdog_seconds = actual.watchdog_seconds;
    chosen.texel_loads &= limits->max_texels >= limits->max_buffer_bytes / sizeof(uint32_t);
    chosen.long_stores &= limits->has_i64;
    chosen.shared_bytes = MIN(chosen.shared_bytes, (int)limits->shared_bytes);
    return chosen;
}
