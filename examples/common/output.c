/* Output files that appear whole and all together, or not at all: hidden drafts, renamed at the end. */
#include "output.h"

#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_OUTPUTS = 8 };

typedef struct {
    const char *path; /* as the user gave it */
    char *target;     /* with links followed, so that a link stays a link */
    char *_Atomic draft;
} output;

static output outputs[MOST_OUTPUTS];
static int count;
static atomic_bool committing;

void discard_outputs(void)
{
    for (int i = 0; i < MOST_OUTPUTS; i++)
        if (outputs[i].draft)
            unlink(outputs[i].draft);
}

static void on_signal(int number)
{
    if (committing)
        return;
    discard_outputs();
    signal(number, SIG_DFL);
    raise(number);
}

static void watch_signals(void)
{
    /* A write beyond the limit on a file's size then fails like any other. */
    signal(SIGXFSZ, SIG_IGN);
    static const int fatal[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++) {
        struct sigaction old;
        if (!sigaction(fatal[i], NULL, &old) && old.sa_handler != SIG_IGN)
            sigaction(fatal[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
    }
}

bool has_extension(const char *path, const char *extension)
{
    return strlen(path) >= strlen(extension) &&
           !g_ascii_strcasecmp(path + strlen(path) - strlen(extension), extension);
}

void require_file(const char *path)
{
    struct stat file;
    if (is_piped(path))
        fail("cannot read %s: this input must be a file, and not a pipe or a device", path);
    if (stat(path, &file) || access(path, R_OK))
        fail("cannot read %s: %s", path, g_strerror(errno));
    if (!S_ISREG(file.st_mode) || !file.st_size)
        fail("cannot read %s: it is %s", path, S_ISREG(file.st_mode) ? "empty" : "not a regular file");
}

void cannot_write(const char *path)
{
    fail("cannot write %s: %s", path, g_strerror(errno));
}

static char *resolve(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    char *real = realpath(path, NULL);
    const bool exists = real;
    if (!exists && (errno != ENOENT || !(real = realpath(folder, NULL))))
        cannot_write(path);
    char *target = exists ? g_strdup(real) : g_build_filename(real, name, NULL);
    free(real);
    return target;
}

static void create_draft(output *o)
{
    g_autofree char *folder = g_path_get_dirname(o->target);
    char *draft = g_strdup_printf("%s/.%s-XXXXXX", folder, tool_name);
    const int file = g_mkstemp_full(draft, O_WRONLY, 0666);
    if (file < 0)
        cannot_write(o->path);
    o->draft = draft;
    struct stat old;
    if (!stat(o->target, &old))
        fchmod(file, old.st_mode & 0777);
    close(file);
}

static void forget_draft(output *o)
{
    g_free(atomic_exchange(&o->draft, NULL));
}

void reserve_output(const char *path)
{
    g_assert(count < MOST_OUTPUTS);
    if (!count)
        watch_signals();
    struct stat old;
    if (!stat(path, &old)) {
        if (!S_ISREG(old.st_mode))
            fail("cannot write %s: it is not a regular file", path);
        if (access(path, W_OK))
            cannot_write(path);
    }
    output *o = &outputs[count++];
    o->path = path;
    o->target = resolve(path);
    for (const output *other = outputs; other < o; other++)
        if (!strcmp(other->target, o->target))
            fail_usage("two outputs are the same file, %s", path);

    /* A trial draft shows that the folder takes one. It goes again, so a killed run leaves nothing. */
    create_draft(o);
    unlink(o->draft);
    forget_draft(o);
}

const char *draft_output(const char *path)
{
    output *o = outputs;
    while (o < outputs + count && o->path != path)
        o++;
    g_assert(o < outputs + count);
    create_draft(o);
    return o->draft;
}

/* A full disk may show only now, and must do so before any old file is replaced. */
static void flush_draft(const output *o)
{
    const int file = open(o->draft, O_WRONLY);
    if (file < 0 || fsync(file) || close(file))
        cannot_write(o->path);
}

void commit_outputs(void)
{
    if (fflush(stdout) || ferror(stdout))
        cannot_write("to standard output");
    for (int i = 0; i < count; i++)
        flush_draft(&outputs[i]);
    committing = true;
    for (int i = 0; i < count; i++) {
        if (rename(outputs[i].draft, outputs[i].target))
            cannot_write(outputs[i].path);
        forget_draft(&outputs[i]);
        g_free(outputs[i].target);
    }
    count = 0;
}

static bool is_stdout(const char *path)
{
    return !path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

bool is_piped(const char *path)
{
    struct stat file;
    return is_stdout(path) || (!stat(path, &file) && (S_ISFIFO(file.st_mode) || S_ISCHR(file.st_mode)));
}

void reserve_stream(const char *path)
{
    if (!is_piped(path))
        reserve_output(path);
}

FILE *open_stream(const char *path)
{
    FILE *file = is_stdout(path) ? stdout : fopen(is_piped(path) ? path : draft_output(path), "w");
    if (!file)
        cannot_write(path);
    return file;
}

void close_stream(FILE *file, const char *path)
{
    if (file != stdout && (ferror(file) || fclose(file)))
        cannot_write(path);
}

void write_output(const char *path, const void *bytes, size_t size)
{
    FILE *file = open_stream(path);
    if (fwrite(bytes, 1, size, file) != size)
        cannot_write(path);
    close_stream(file, path);
}
