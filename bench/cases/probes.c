/* The results of probes.glsl, in plain C. */
#include "probes.h"

#include "probes.glsl.h"

pipeline *new_probe(const probe *kind, uint32_t workgroup)
{
    const char *const macros[] = {"PROBE", kind->function, "WORKGROUP", new_text("%u", workgroup), NULL};
    return new_pipeline(probes_glsl, macros, "sss");
}

/* The lines form a congruential sequence, which visits all of any power of two of them before it repeats. */
uint32_t probed_word(uint32_t index)
{
    return index / LINE_WORDS * 1664525 + 1013904223 + index % LINE_WORDS;
}

static uint32_t floats(const probe_job *job, uint32_t invocation)
{
    return 12 * (invocation % job->workgroup) + 12 + INSTRUCTIONS_A_TURN * job->turns;
}

static uint32_t integer_chains(const probe_job *job, uint32_t invocation, bool multiplies)
{
    enum { CHAINS = 8 };
    uint32_t sum = 0;
    for (uint32_t chain = 0; chain < CHAINS; chain++) {
        uint32_t x = invocation + chain / 4 * 8 + chain % 4, y = x + 4;
        for (uint32_t i = 0; i < job->turns * INSTRUCTIONS_A_TURN / (2 * CHAINS); i++) {
            x = multiplies ? x * y + 1 : x + y;
            y = multiplies ? y * x + 1 : y ^ x;
        }
        sum += x + y;
    }
    return sum;
}

static uint32_t integers(const probe_job *job, uint32_t invocation)
{
    return integer_chains(job, invocation, false);
}

static uint32_t products(const probe_job *job, uint32_t invocation)
{
    return integer_chains(job, invocation, true);
}

/* This is 800 times the x that equals exp2(-x), rounded. */
static uint32_t exponentials(const probe_job *job, uint32_t invocation)
{
    (void)job, (void)invocation;
    return 513;
}

static uint32_t shared_words(const probe_job *job, uint32_t invocation)
{
    uint32_t sum = 0;
    for (uint32_t turn = 0; turn < job->turns; turn++)
        for (uint32_t load = 0; load < SHARED_LOADS_A_TURN; load++)
            sum += (invocation + turn) % job->workgroup + 32 * load;
    return sum;
}

/* The quad at index i adds up to 16 i + 6. */
static uint32_t shared_quads(const probe_job *job, uint32_t invocation)
{
    return 16 * shared_words(job, invocation) + 6 * SHARED_LOADS_A_TURN * job->turns;
}

static uint32_t barriers(const probe_job *job, uint32_t invocation)
{
    return (invocation + 65 * job->turns) % job->workgroup + job->turns;
}

static uint32_t loads(const probe_job *job, uint32_t invocation)
{
    uint32_t sum = 0;
    for (uint32_t turn = 0; turn < job->turns; turn++) {
        const uint32_t chunk = (invocation / job->workgroup * job->stride + turn) * 2654435761U & job->mask;
        for (uint32_t load = 0; load < QUADS_A_TURN; load++) {
            const uint32_t quad =
                (chunk * QUADS_A_TURN + load) * job->workgroup + invocation % job->workgroup;
            for (uint32_t word = 0; word < 4; word++)
                sum += probed_word(4 * quad + word);
        }
    }
    return sum;
}

static uint32_t spaced_loads(const probe_job *job, uint32_t invocation)
{
    const uint32_t count = job->turns * WORDS_A_TURN, first = invocation / job->workgroup * count;
    uint32_t sum = 0;
    for (uint32_t load = first; load < first + count; load++)
        sum += probed_word((load * job->workgroup + invocation % job->workgroup) * job->stride & job->mask);
    return sum;
}

static uint32_t chase(const probe_job *job, uint32_t invocation)
{
    (void)invocation;
    uint32_t line = job->start & job->mask;
    for (uint32_t turn = 0; turn < job->turns; turn++)
        line = probed_word(LINE_WORDS * line) & job->mask;
    return line;
}

const probe float_probe = {"floats", floats};
const probe integer_probe = {"integers", integers};
const probe product_probe = {"products", products};
const probe exponential_probe = {"exponentials", exponentials};
const probe shared_word_probe = {"shared_words", shared_words};
const probe shared_quad_probe = {"shared_quads", shared_quads};
const probe barrier_probe = {"barriers", barriers};
const probe load_probe = {"loads", loads};
const probe spaced_probe = {"spaced_loads", spaced_loads};
const probe chase_probe = {"chase", chase};
