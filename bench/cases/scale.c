/* Harris and pmlseg beyond one binding and beyond the memory budget, against themselves within them. */
#include "bench.h"

enum { HUGE_SIDE = 12000, DIFFUSION_STEPS = 32 };

static problem sized(problem p, fr_shape shape)
{
    p.shape = shape;
    return with_parameter(p, "steps", DIFFUSION_STEPS);
}

/* The plain C answer and the streams take `planes` floats a pixel between them. */
static void compete_with_huge(const problem *small, problem kind, int planes)
{
    const contestant *freshet = enter_alone(posed(sized(kind, small->shape)));
    const problem huge = scaled(sized(kind, fr_shape(HUGE_SIDE, HUGE_SIDE)), settings.scale);
    const char *name = new_text("Freshet at %s", fr_shape_name(huge.shape).text);
    if (!settings.wanted[HUGE_PICTURE])
        return;
    if (elements_in(huge.shape) * sizeof(float) * (size_t)planes >
        fr_device_get_info(settings.device)->max_stream_bytes)
        enter_absent(name, "checking it needs more memory than this machine has");
    else
        at_most(enter_program(name, posed(huge), &settings.schedule), freshet, 1.3);
}

static void compete_with_huge_harris(const problem *p)
{
    compete_with_huge(p, harris_case, 24);
}

static void compete_with_huge_pmlseg(const problem *p)
{
    compete_with_huge(p, pmlseg_case, 12);
}

static void compete_with_budget(const problem *p)
{
    const problem *resident = posed(sized(pmlseg_case, p->shape));
    const contestant *freshet = enter_alone(resident);
    const uint64_t budget = fr_program_stats(freshet->subject)->device_bytes / 4;

    /* Its streams and program keep the second device alive. */
    fr_device *own = settings.device;
    const char *index = new_text("%d", fr_device_get_info(own)->index);
    MUST(fr_device_create(fr_device_desc(.select = index, .cache_directory = "", .memory_budget = budget),
                          &settings.device, &error));
    problem kept = *resident;
    kept.solve = NULL;
    const contestant *slabs = enter_program("Freshet in a quarter", posed(kept), &settings.schedule);
    fr_device_destroy(settings.device);
    settings.device = own;

    at_most(slabs, freshet, 2);
    report_figure("device memory / budget",
                  (double)fr_program_stats(slabs->subject)->device_bytes / (double)budget, AT_MOST, 1);
}

const problem huge_harris_case = {
    "Harris against itself at 12000 x 12000",
    {2, {2048, 2048}},
    .compete = compete_with_huge_harris,
};
const problem huge_pmlseg_case = {
    "32 steps of pmlseg against itself at 12000 x 12000",
    {2, {2048, 2048}},
    .compete = compete_with_huge_pmlseg,
};
const problem budget_case = {
    "32 steps of pmlseg, with a memory budget of a quarter of its data",
    {2, {4096, 4096}},
    .compete = compete_with_budget,
};
