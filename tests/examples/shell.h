/* Running the built tools in a scratch folder, as a user would, and looking at their files. */
#pragma once

#include "harness.h"

#include <vips/vips.h>

/* For g_autoptr, which libvips itself supports only in later versions. */
typedef VipsImage owned_image;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_image, g_object_unref)

/* What the last command printed. */
extern char *out, *err;

/* A test that starts in an empty folder, with the tools on PATH and the sample photograph as $COINS. */
#define tool_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)
int enter_scratch(void **state);
int leave_scratch(void **state);

/* Unfused shaders compile several times faster, so tests of files and options mostly pass --no-fuse. */

/* Runs a line of shell, and checks its exit status and that standard error contains `part`. */
#define expect(line, status, part) expect_at(line, status, part, __FILE__, __LINE__)
#define sh(line) expect(line, 0, "")
void expect_at(const char *line, int status, const char *part, const char *file, int number);

/* Saves interleaved samples as `format`. */
void save_picture(const char *path, const float *samples, int width, int height, int bands,
                  VipsBandFormat format, VipsInterpretation meaning);
#define save_grey(...) save_picture(__VA_ARGS__, 1, VIPS_FORMAT_UCHAR, VIPS_INTERPRETATION_B_W)

/* Checks a file's layout and returns its samples, which last until the next call. */
const float *load_picture(const char *path, int width, int height, int bands, VipsBandFormat format);
