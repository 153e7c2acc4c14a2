/* Finds the shim's record of a Vulkan object from its handle. */
#include "capture.h"

#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const void *handle;
    void *record;
} entry;

static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static void *registry;

void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("meter: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    _exit(1);
}

void *resized(void *memory, size_t bytes)
{
    memory = realloc(memory, bytes);
    if (!memory)
        give_up("out of memory");
    return memory;
}

static int compare_handles(const void *a, const void *b)
{
    const uintptr_t x = (uintptr_t)((const entry *)a)->handle, y = (uintptr_t)((const entry *)b)->handle;
    return (x > y) - (x < y);
}

/* lavapipe's handles are addresses, so all types can share one tree. */
void *remember(const void *handle, size_t bytes)
{
    entry *fresh = resized(NULL, sizeof *fresh);
    *fresh = (entry){handle, memset(resized(NULL, bytes), 0, bytes)};
    pthread_mutex_lock(&registry_lock);
    entry **place = tsearch(fresh, &registry, compare_handles);
    if (!place)
        give_up("out of memory");
    *place = fresh;
    pthread_mutex_unlock(&registry_lock);
    return fresh->record;
}

void *record_of(const void *handle)
{
    pthread_mutex_lock(&registry_lock);
    entry **place = tfind(&(entry){.handle = handle}, &registry, compare_handles);
    void *record = place ? (*place)->record : NULL;
    pthread_mutex_unlock(&registry_lock);
    if (!record)
        give_up("the program uses a Vulkan object whose creation the meter did not see");
    return record;
}
