/* An arena that is also a way out. */
#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* AddressSanitizer sees an overrun only if each allocation is a block of its own. */
#ifdef SANITIZE_ADDRESSES
enum { BLOCK_BYTES = 1 };
#else
enum { BLOCK_BYTES = 64 << 10 };
#endif

struct arena_block {
    struct arena_block *previous;
    size_t capacity;
    alignas(max_align_t) char bytes[];
};

void fr_raise(arena *a, fr_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(a->error.message, sizeof a->error.message, format, args);
    va_end(args);
    a->error.status = status;
    longjmp(a->escape, 1);
}

fr_status fr_caught(const arena *a, fr_error *error)
{
    if (error)
        *error = a->error;
    return a->error.status;
}

void fr_must(arena *a, fr_status status)
{
    if (status != FR_OK)
        longjmp(a->escape, 1);
}

void *fr_alloc(arena *a, size_t bytes)
{
    const size_t aligned = CEIL_DIV(bytes, alignof(max_align_t)) * alignof(max_align_t);
    if (!a->block || aligned > a->block->capacity - a->used) {
        const size_t capacity = MAX(aligned, (size_t)BLOCK_BYTES);
        struct arena_block *block = bytes < SIZE_MAX / 2 ? malloc(sizeof *block + capacity) : NULL;
        if (!block)
            fr_raise(a, FR_ERROR_MEMORY, "out of host memory");
        block->previous = a->block;
        block->capacity = capacity;
        a->block = block;
        a->used = 0;
    }
    void *memory = a->block->bytes + a->used;
    a->used += aligned;
    return memset(memory, 0, bytes);
}

void *fr_duplicate(arena *a, const void *data, size_t bytes)
{
    void *copy = fr_alloc(a, bytes);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

arena_mark fr_arena_mark(const arena *a)
{
    return (arena_mark){a->block, a->used};
}

void fr_arena_rewind(arena *a, arena_mark mark)
{
    while (a->block != mark.block) {
        struct arena_block *block = a->block;
        a->block = block->previous;
        free(block);
    }
    a->used = mark.used;
}

void fr_arena_free(arena *a)
{
    fr_arena_rewind(a, (arena_mark){0});
}

void *fr_make_room(arena *a, void *items, int count, int *capacity)
{
    if (items && count + 2 <= *capacity)
        return items;
    *capacity = 2 * count + 4;
    void *larger = NEW_ARRAY(a, void *, *capacity);
    return items ? memcpy(larger, items, (size_t)count * sizeof(void *)) : larger;
}

int fr_index_of(const void *items, int count, const void *item)
{
    for (int i = 0; i < count; i++)
        if (!memcmp((const char *)items + (size_t)i * sizeof item, &item, sizeof item))
            return i;
    return -1;
}
