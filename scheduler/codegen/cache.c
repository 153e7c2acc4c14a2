/* The disk cache. An entry appears by a rename and carries its checksum, so processes need no lock. */
#include "scheduler/codegen/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <freshet/core.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <xxhash.h>

#define SUFFIX ".freshet"
enum { KEY_DIGITS = 32, LONGEST_NAME = 64, LONGEST_PATH = 4096, BLOCK_BYTES = 4096 };

typedef struct {
    cache_key key;
    uint64_t size, checksum; /* of what follows */
} header;

cache_key fr_key_with(cache_key key, const void *data, size_t size)
{
    const XXH128_hash_t added = XXH3_128bits(data, size);
    const uint64_t both[] = {key.low, key.high, added.low64, added.high64};
    const XXH128_hash_t sum = XXH3_128bits(both, sizeof both);
    return (cache_key){sum.low64, sum.high64};
}

cache_key fr_key_with_text(cache_key key, const char *chars)
{
    return fr_key_with(key, chars, chars ? strlen(chars) : 0);
}

cache_key fr_cache_key(const char *kind)
{
    return fr_key_with_text(fr_key_with_text((cache_key){0}, fr_version()), kind);
}

static header header_for(cache_key key, const void *data, size_t size)
{
    return (header){key, size, XXH3_64bits(data, size)};
}

cache_entry fr_parse_cache_entry(const void *bytes, size_t size, cache_key key)
{
    if (size < sizeof(header))
        return (cache_entry){0};
    const cache_entry entry = {.data = (const char *)bytes + sizeof(header), .size = size - sizeof(header)};
    const header expected = header_for(key, entry.data, entry.size);
    return memcmp(bytes, &expected, sizeof expected) ? (cache_entry){0} : entry;
}

static bool find_path(const cache *c, cache_key key, const char *ending, char path[LONGEST_PATH])
{
    return c->directory && snprintf(path, LONGEST_PATH, "%s/%016" PRIx64 "%016" PRIx64 SUFFIX "%s",
                                    c->directory, key.high, key.low, ending) < LONGEST_PATH;
}

cache_entry fr_cache_load(const cache *c, cache_key key)
{
    char path[LONGEST_PATH];
    const int file = find_path(c, key, "", path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return (cache_entry){0};
    struct stat about;
    const bool plausible =
        !fstat(file, &about) && about.st_size > 0 && (uint64_t)about.st_size <= c->most_bytes;
    void *bytes = plausible ? malloc((size_t)about.st_size) : NULL;
    const ssize_t size = bytes ? read(file, bytes, (size_t)about.st_size) : 0;
    cache_entry entry = fr_parse_cache_entry(bytes, size > 0 ? (size_t)size : 0, key);
    if (entry.data) {
        entry.file = bytes;
        futimens(file, NULL);
    } else {
        free(bytes);
    }
    close(file);
    return entry;
}

static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, 0700);
        *slash = '/';
    }
}

void fr_cache_store(cache *c, cache_key key, const void *data, size_t size)
{
    char path[LONGEST_PATH], draft[LONGEST_PATH];
    if (!find_path(c, key, "", path) || !find_path(c, key, ".XXXXXX", draft))
        return;
    if (!c->grown)
        make_parents(path);
    const int file = mkstemp(draft);
    if (file < 0)
        return;
    c->grown = true;
    header head = header_for(key, data, size);
    const struct iovec parts[] = {{&head, sizeof head}, {(void *)data, size}};
    const bool whole = writev(file, parts, 2) == (ssize_t)(sizeof head + size);
    if (close(file) || !whole || rename(draft, path))
        unlink(draft);
}

typedef struct {
    char name[LONGEST_NAME];
    double used;
    uint64_t bytes;
} listed;

/* An entry, or the draft of a process that died. The directory may hold other files, which are not ours. */
static bool is_ours(const char *name)
{
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           !strncmp(name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) && strlen(name) < LONGEST_NAME;
}

static size_t list_files(DIR *directory, listed **files)
{
    size_t count = 0, capacity = 0;
    for (const struct dirent *found; (found = readdir(directory));) {
        struct stat about;
        if (!is_ours(found->d_name) || fstatat(dirfd(directory), found->d_name, &about, AT_SYMLINK_NOFOLLOW))
            continue;
        if (count == capacity) {
            listed *larger = realloc(*files, (capacity = 2 * count + 64) * sizeof *larger);
            if (!larger)
                break;
            *files = larger;
        }
        listed *file = &(*files)[count++];
        memcpy(file->name, found->d_name, strlen(found->d_name) + 1);
        file->used = (double)about.st_mtim.tv_sec + 1e-9 * (double)about.st_mtim.tv_nsec;
        file->bytes = ((uint64_t)about.st_size + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
    }
    return count;
}

static int latest_first(const void *a, const void *b)
{
    const double first = ((const listed *)a)->used, second = ((const listed *)b)->used;
    return (first < second) - (first > second);
}

void fr_cache_trim(cache *c)
{
    DIR *directory = c->grown ? opendir(c->directory) : NULL;
    if (!directory)
        return;
    listed *files = NULL;
    const size_t count = list_files(directory, &files);
    if (count)
        qsort(files, count, sizeof *files, latest_first);
    uint64_t room = c->most_bytes;
    for (size_t i = 0; i < count; i++) {
        if (files[i].bytes <= room)
            room -= files[i].bytes;
        else
            unlinkat(dirfd(directory), files[i].name, 0);
    }
    free(files);
    closedir(directory);
    c->grown = false;
}
