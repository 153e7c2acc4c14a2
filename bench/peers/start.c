/* The time from nothing to a first result, through Freshet or through Vulkan alone. Each run is a new
 * process, so that only the caches on disk are warm. */
#include "bare.h"
#include "peer.h"

#include <fcntl.h>
#include <freshet/freshet.h>
#include <freshet/ops.h>
#include <libgen.h>
#include <shaderc/shaderc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const colours[] = {"red", "green", "blue"};
static char cache[4096];
static int64_t width, height;
static float k, *planes[3], *result;
static shaderc_compilation_result_t copy_shader; /* NULL for Freshet */

static void first_harris(const char *device_name)
{
    fr_error error = {0};
    fr_device *device = NULL;
    require(
        !fr_device_create(fr_device_desc(.select = device_name, .cache_directory = cache), &device, &error),
        error.message);
    fr_graph *g = fr_graph_create("harris");
    fr_value rgb[3];
    for (int i = 0; i < 3; i++)
        rgb[i] = fr_input(g, colours[i], FR_F32, 2);
    const fr_value grey = fr_grey_planes(g, rgb[0], rgb[1], rgb[2], NULL);
    fr_output(g, "response", fr_harris(g, grey, fr_float(g, k)));

    fr_program *program = NULL;
    require(!fr_compile(device, g, NULL, &program, &error), error.message);
    for (int i = 0; i < 3; i++)
        require(!fr_write(program, colours[i], fr_array(FR_F32, planes[i], width, height), &error),
                error.message);
    require(!fr_run(program, &error), error.message);
    require(!fr_read(program, "response", fr_array(FR_F32, result, width, height), &error), error.message);
}

static void run(void)
{
    if (fork() == 0) {
        if (copy_shader)
            bare_dispatch(getenv("BENCH_DEVICE"), shaderc_result_get_bytes(copy_shader),
                          shaderc_result_get_length(copy_shader), planes[0], result,
                          (size_t)(width * height));
        else
            first_harris(getenv("BENCH_DEVICE"));
        _exit(0);
    }
    int status = 0;
    if (wait(&status) < 0 || status != 0)
        exit(1);
}

int main(int argc, char **argv)
{
    static const char copy[] = "#version 450\n"
                               "layout(local_size_x = 64) in;\n"
                               "layout(binding = 0) buffer Both { vec4 quads[]; };\n"
                               "#define i gl_GlobalInvocationID.x\n"
                               "void main() { quads[quads.length() / 2 + i] = quads[i]; }";
    require(argc > HEIGHT_ARGUMENT, "this is the benchmark's to start");
    snprintf(cache, sizeof cache, "%s/cache", dirname(argv[0]));
    width = strtol(argv[WIDTH_ARGUMENT], NULL, 10);
    height = strtol(argv[HEIGHT_ARGUMENT], NULL, 10);
    k = parameter(argv, "k");
    if (!strcmp(argv[MODE_ARGUMENT], "bare"))
        copy_shader = shaderc_compile_into_spv(shaderc_compiler_initialize(), copy, sizeof copy - 1,
                                               shaderc_compute_shader, "copy", "main", NULL);

    const size_t bytes = (size_t)(width * height) * sizeof(float);
    for (int i = 0; i < 3; i++)
        planes[i] = receive_plane(bytes);
    result = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, open("/dev/zero", O_RDWR), 0);
    require(result != MAP_FAILED, "out of memory");
    /* A driver writes its cache in the background, which the first run may not live to finish. */
    run();
    run();
    serve(result, bytes, run);
    return 0;
}
