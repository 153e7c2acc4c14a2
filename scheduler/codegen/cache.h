/* The disk cache: a directory with a file for each entry. Whatever goes wrong with it is only a miss. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *directory; /* NULL keeps nothing */
    uint64_t most_bytes;
    bool grown;
} cache;

typedef struct {
    uint64_t low, high;
} cache_key;

typedef struct {
    void *file;       /* to free */
    const void *data; /* aligned to 8 bytes, or NULL for a miss */
    size_t size;
} cache_entry;

/* A key depends on the library's version, on `kind`, and on all that is then added to it. */
cache_key fr_cache_key(const char *kind);
cache_key fr_key_with(cache_key key, const void *data, size_t size);
cache_key fr_key_with_text(cache_key key, const char *chars);

cache_entry fr_cache_load(const cache *c, cache_key key);
void fr_cache_store(cache *c, cache_key key, const void *data, size_t size);
/* If it has grown beyond its bound, removes the entries that have gone longest unused. */
void fr_cache_trim(cache *c);

/* The entry in a file's bytes, which may be anything: a miss unless it is whole, intact and for that key. */
cache_entry fr_parse_cache_entry(const void *bytes, size_t size, cache_key key);
