/* Walks a submission from stop to stop, logging its commands and saving its samples. */
#include "capture.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments name variables. */
#define FOR_DESCRIPTORS(bound, set, each)                                                                    \
    for (int set = 0; set < MOST_SETS; set++)                                                                \
        for (const descriptor *each = (bound).sets[set] ? (bound).sets[set]->descriptors : NULL;             \
             each && each < (bound).sets[set]->descriptors + (bound).sets[set]->count; each++)               \
            if (each->buffer->memory)
/* NOLINTEND(bugprone-macro-parentheses) */

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

/* Returns whether the dispatch is the first of its kind. */
static bool find_sample(const command *dispatch, int *number)
{
    static int taken;
    uint64_t key = mix(mix(mix(1, dispatch->groups[0]), dispatch->groups[1]), dispatch->groups[2]);
    FOR_DESCRIPTORS (dispatch->bound, set, each) {
        key = mix(key, each->bytes);
    }
    pipeline_record *pipeline = dispatch->bound.pipeline;
    for (int i = 0; i < pipeline->sample_count; i++)
        if (pipeline->samples[i].key == key) {
            *number = pipeline->samples[i].number;
            return false;
        }
    *number = taken++;
    *APPEND(pipeline->samples, pipeline->sample_count) = (sample_record){key, *number};
    return true;
}

static void save_before(const command *dispatch, int sample)
{
    FILE *file = open_file("w", "s%d.json", sample);
    fprintf(file, "{\"pipeline\": %d, \"groups\": [%u, %u, %u], \"push\": [",
            dispatch->bound.pipeline->number, dispatch->groups[0], dispatch->groups[1], dispatch->groups[2]);
    for (int i = 0; i < PUSH_WORDS; i++)
        fprintf(file, "%s%u", i ? ", " : "", dispatch->bound.push[i]);
    fputs("], \"descriptors\": [", file);
    int index = 0;
    FOR_DESCRIPTORS (dispatch->bound, set, each) {
        fprintf(file, "%s[%d, %u, %u, %d]", index ? ", " : "", set, each->binding, each->element, each->type);
        save(open_file("w", "s%d.%d.before", sample, index++), contents_of(each), each->bytes);
    }
    fputs("]}\n", file);
    close_file(file);
}

static void save_after(const command *dispatch, int sample)
{
    int index = 0;
    FOR_DESCRIPTORS (dispatch->bound, set, each) {
        if (!holds(open_file("r", "s%d.%d.before", sample, index), contents_of(each), each->bytes))
            save(open_file("w", "s%d.%d.after", sample, index), contents_of(each), each->bytes);
        index++;
    }
}

static void await_stop(VkDevice device, const device_record *events)
{
    while (vkGetEventStatus(device, events->arrived) != VK_EVENT_SET)
        usleep(100);
    vkResetEvent(device, events->arrived);
}

static void follow_dispatch(VkDevice device, command dispatch, FILE *log)
{
    const device_record *events = record_of(device);
    await_stop(device, events);
    if (dispatch.indirect.buffer)
        memcpy(dispatch.groups, contents_of(&dispatch.indirect), sizeof dispatch.groups);
    int sample = -1; /* stands for a dispatch of no workgroups */
    const bool first =
        dispatch.groups[0] && dispatch.groups[1] && dispatch.groups[2] && find_sample(&dispatch, &sample);
    fprintf(log, "dispatch %d\n", sample);
    if (first)
        save_before(&dispatch, sample);
    vkSetEvent(device, events->resume);

    await_stop(device, events);
    if (first)
        save_after(&dispatch, sample);
    vkSetEvent(device, events->resume);
}

static void follow(const recording *record, FILE *log)
{
    for (const command *step = record->commands; step < record->commands + record->count; step++)
        if (step->other)
            fprintf(log, "%s %" PRIu64 "\n", step->other, step->bytes);
        else
            follow_dispatch(record->device, *step, log);
}

VkResult vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    pthread_mutex_lock(&queue_lock);
    const VkResult result = REAL(vkQueueSubmit)(queue, count, batches, fence);
    if (result == VK_SUCCESS) {
        FILE *log = open_file("a", "log");
        fputs("submit\n", log);
        for (const VkSubmitInfo *batch = batches; batch < batches + count; batch++)
            for (uint32_t i = 0; i < batch->commandBufferCount; i++)
                follow(record_of(batch->pCommandBuffers[i]), log);
        close_file(log);
    }
    pthread_mutex_unlock(&queue_lock);
    return result;
}
