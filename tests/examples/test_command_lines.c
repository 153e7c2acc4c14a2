/* What all the tools share: options, exit statuses, messages, and outputs that are whole or absent. */
#include "shell.h"

#include <string.h>

static void tools_describe_themselves(void **state)
{
    (void)state;
    sh("for t in " TOOL_NAMES "; do $t --help | grep \"^usage: $t\"; $t -h | grep -e --no-fuse; done");
    sh("harris --version");
    assert_non_null(strstr(out, fr_version()));
    sh("harris --list-devices");
    assert_true(g_str_has_prefix(out, "0: "));
    sh("saxpy");
    assert_string_equal(out, "12 24 36 48\n");
}

static void bad_usage_names_the_option(void **state)
{
    (void)state;
    expect("harris", 2, "IMAGE is missing");
    expect("harris a.png", 2, "-o is missing");
    expect("harris a.png b.png -o c.tif", 2, "'b.png'");
    expect("harris a.png -o", 2, "--output needs a value");
    expect("harris a.png -o ''", 2, "--output is empty");
    expect("harris a.png --frobnicate", 2, "option --frobnicate");
    expect("harris a.png -z", 2, "option -z");
    expect("harris a.png --explain=yes", 2, "--explain takes no value");
    expect("harris a.png -o b.tif --k 0.04x", 2, "--k must be a number, not '0.04x'");
    expect("harris a.png -o b.tif --k nan", 2, "--k must be a number");
    expect("harris a.png -o b.tif --k inf", 2, "--k must be at most");
    expect("denoise a.png -o b.png --iterations 1.5", 2, "--iterations must be a whole number");
    expect("denoise a.png -o b.png --iterations 99999999999999999999", 2, "--iterations");
    expect("denoise a.png -o b.png --kappa 0", 2, "--kappa");
    expect("denoise a.png -o b.png --conductance cubic", 2, "exp|quadratic");
    expect("pmlseg a.png --seed 1,1 --lambda 0.26", 2, "--lambda must be at most 0.25");
    expect("denoise a.mp4 -o b.y4m", 2, "needs video, and a.mp4 is not");
    expect("corners a.png -o a.png", 2, "the list is CSV text");
    expect("pmlseg a.png", 2, "--seed is missing");
    expect("pmlseg a.png --seed 1", 2, "--seed must be X,Y");
    expect("pmlseg a.png --seed -1,1", 2, "--seed must be X,Y");
    expect("pmlseg a.png --seed 1,1 --low 5 --high 5", 2, "must be below --high");
    expect("pmlseg 10 0 5", 2, "HEIGHT");
    expect("pmlseg 10 10 5 --kappa 3", 2, "--kappa needs an IMAGE");
    expect("pmlseg \"$COINS\" --seed 384,0", 2, "outside the image, which is 384 x 303");
    expect("pmlseg \"$COINS\" --no-fuse --seed 100,55 --seed 0,0 --low 110", 2,
           "--seed 0,0 has the value 47");
    assert_string_equal(out, "");
}

static void failures_name_the_cause(void **state)
{
    (void)state;
    expect("harris absent.png -o b.tif", 1, "cannot read absent.png: No such file");
    expect("harris . -o b.tif", 1, "not a regular file");
    expect("harris - -o b.tif < \"$COINS\"", 1, "must be a file");
    expect(": > text.png; harris text.png -o b.tif", 1, "text.png: it is empty");
    expect("echo words > text.png; harris text.png -o b.tif", 1, "cannot read text.png");
    expect("harris \"$COINS\" -o b.tif --device no-such-device", 1, "no-such-device");
    expect("pmlseg 2000000000 2000000000 1", 1, "too large");
    expect("printf 'P2 90000 90000 255 0' > huge.pgm; harris huge.pgm -o b.tif", 1, "huge.pgm is too large");
    expect("pmlseg \"$COINS\" --no-fuse --seed 1,1 --iterations 1 -o b.tif > /dev/full", 1,
           "standard output");
    sh("ls -A");
    assert_string_equal(out, "huge.pgm\ntext.png\n");
}

/* The run would take days, so each of these also shows that the refusal comes first. */
#define ENDLESS "pmlseg \"$COINS\" --no-fuse --seed 1,1 --kappa 20 --iterations 1000000000 "

static void progress_reaches_a_log(void **state)
{
    (void)state;
    sh("mkfifo log; " ENDLESS "-o field.tif 2> log & grep -m 1 % log; kill $!");
    assert_string_equal(out, "pmlseg:   0%\n");
}

static void a_bad_output_is_refused_before_the_work(void **state)
{
    (void)state;
    sh("echo old > field.tif; mkdir folder.png");
    expect(ENDLESS "-o field.tif --mask mask.xyz", 2, "cannot write mask.xyz: its extension");
    expect(ENDLESS "-o field.tif --mask absent/mask.png", 1, "cannot write absent/mask.png: No such file");
    expect(ENDLESS "-o field.tif --overlay folder.png", 1, "folder.png: it is not a regular file");
    expect(ENDLESS "-o field.tif --mask ./field.tif", 2, "the same file");
    sh("cat field.tif; ls -A");
    assert_string_equal(out, "old\nfield.tif\nfolder.png\n");
}

static void an_interrupted_or_failed_run_changes_no_file(void **state)
{
    (void)state;
    sh("echo old > field.tif");
    expect("timeout --preserve-status -k 60 -s INT 2 " ENDLESS "-o field.tif --mask mask.png", 130, "");

    /* The first output can be written, but the second is too wide for its format. */
    static const float row[70000];
    save_grey("wide.png", row, 70000, 1);
    expect("pmlseg wide.png --no-fuse --seed 0,0 --iterations 1 -o field.tif --mask mask.jpg", 1,
           "cannot write mask.jpg");
    sh("cat field.tif; ls -A");
    assert_string_equal(out, "old\nfield.tif\nwide.png\n");
}

static void a_write_that_fails_half_way_changes_no_file(void **state)
{
    (void)state;
    const char *extensions[] = {"png", "jpg", "tif", "pgm", "jp2"};
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        g_setenv("E", extensions[i], true);
        expect("echo old > out.$E; ulimit -f 8; MESA_SHADER_CACHE_DISABLE=true blur \"$COINS\" --radius 0 -o "
               "out.$E",
               1, ": File too large");
        sh("cat out.$E; rm out.$E; ls -A");
        assert_string_equal(out, "old\n");
    }
}

static void replacing_a_file_keeps_its_links_and_permissions(void **state)
{
    (void)state;
    sh("cp \"$COINS\" 'scan[1]'; blur 'scan[1]' --radius 0 -o read.png");
    sh("cp \"$COINS\" 'my [1].png'; chmod 600 'my [1].png'; ln -s 'my [1].png' link.PNG");
    sh("denoise 'my [1].png' --no-fuse -o link.PNG; test -L link.PNG; stat -c %a 'my [1].png'");
    assert_string_equal(out, "600\n");
    expect("cmp -s \"$COINS\" 'my [1].png'", 1, "");
    load_picture("my [1].png", 384, 303, 1, VIPS_FORMAT_UCHAR);
}

static void a_tool_shows_its_plan_and_times(void **state)
{
    (void)state;
    sh("harris \"$COINS\" -o fused.tif --explain --time --dump plan");
    assert_string_equal(out, "");
    const char *parts[] = {"sobel_x", "response", "set-up", "upload", "download", " ms  1 x "};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_non_null(strstr(err, parts[i]));
    /* A minimal GPU's budgets make it cheaper to store the gradients. */
    const char *dispatches = strstr(err, "for a minimal GPU") ? "2\n" : "1\n";
    sh("test -s plan/plan.dot; harris \"$COINS\" --time 2>&1 | grep -c ' ms  1 x '");
    assert_string_equal(out, dispatches);
    sh("test $(harris \"$COINS\" --time --no-fuse 2>&1 | grep -c ' ms  1 x ') -ge 13");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        tool_test(tools_describe_themselves),
        tool_test(bad_usage_names_the_option),
        tool_test(failures_name_the_cause),
        tool_test(a_bad_output_is_refused_before_the_work),
        tool_test(progress_reaches_a_log),
        tool_test(an_interrupted_or_failed_run_changes_no_file),
        tool_test(a_write_that_fails_half_way_changes_no_file),
        tool_test(replacing_a_file_keeps_its_links_and_permissions),
        tool_test(a_tool_shows_its_plan_and_times),
    };
    return RUN_TESTS(tests);
}
