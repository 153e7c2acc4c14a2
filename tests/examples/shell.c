/* Running the built tools in a scratch folder, as a user would, and looking at their files. */
#include "shell.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

char *out, *err;
static float *loaded;

int enter_scratch(void **state)
{
    if (VIPS_INIT("test"))
        return 1;
    /* Files are rewritten under the same names. */
    vips_cache_set_max(0);
    *state = g_dir_make_tmp("freshet-XXXXXX", NULL);
    return !*state || chdir(*state);
}

int leave_scratch(void **state)
{
    g_autofree char *folder = *state;
    g_autofree char *quoted = g_shell_quote(folder);
    g_autofree char *line = g_strconcat("rm -r ", quoted, NULL);
    return chdir("/") || !g_spawn_command_line_sync(line, NULL, NULL, NULL, NULL);
}

void expect_at(const char *line, int status, const char *part, const char *file, int number)
{
    g_clear_pointer(&out, g_free);
    g_clear_pointer(&err, g_free);
    g_auto(GStrv) argv = g_strsplit("/bin/sh\n-ec\n", "\n", 0);
    g_free(argv[2]);
    argv[2] = g_strconcat("PATH=\"$TOOLS:$PATH\"; ", line, NULL);
    int ended = 0;
    assert_true(g_spawn_sync(NULL, argv, NULL, 0, NULL, NULL, &out, &err, &ended, NULL));
    const int got = WIFEXITED(ended) ? WEXITSTATUS(ended) : 128 + WTERMSIG(ended);
    if (got != status || !strstr(err, part)) {
        print_error("%s\nshould end with %d and say \"%s\", but ended with %d and said:\n%s", line, status,
                    part, got, err);
        _fail(file, number);
    }
}

void save_picture(const char *path, const float *samples, int width, int height, int bands,
                  VipsBandFormat format, VipsInterpretation meaning)
{
    g_autoptr(owned_image) floats = vips_image_new_from_memory(
        samples, sizeof *samples * width * height * bands, width, height, bands, VIPS_FORMAT_FLOAT);
    g_autoptr(owned_image) cast = NULL;
    g_autoptr(owned_image) tagged = NULL;
    if (vips_cast(floats, &cast, format, NULL) || vips_copy(cast, &tagged, "interpretation", meaning, NULL) ||
        vips_image_write_to_file(tagged, path, NULL))
        fail_msg("%s", vips_error_buffer());
}

const float *load_picture(const char *path, int width, int height, int bands, VipsBandFormat format)
{
    g_autoptr(owned_image) image = vips_image_new_from_file(path, NULL);
    g_autoptr(owned_image) floats = NULL;
    if (!image || vips_cast_float(image, &floats, NULL))
        fail_msg("%s", vips_error_buffer());
    assert_int_equal(vips_image_get_width(image), width);
    assert_int_equal(vips_image_get_height(image), height);
    assert_int_equal(vips_image_get_bands(image), bands);
    assert_int_equal(vips_image_get_format(image), format);
    size_t size = 0;
    g_free(loaded);
    loaded = vips_image_write_to_memory(floats, &size);
    assert_non_null(loaded);
    return loaded;
}
