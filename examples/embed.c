/* Freshet inside a renderer: each frame is drawn into an image, given an afterglow, and put back. Odd frames
 * are submitted between the renderer's semaphores, and even ones are recorded into its command buffer. */
#include "embed_host.h"

#include <freshet/freshet.h>
#include <freshet/vulkan.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RGBA FR_VEC(FR_U8, 4)
enum { WIDTH = 320, HEIGHT = 200, BYTES = WIDTH * HEIGHT * 4, FRAMES = 6 };

static fr_graph *afterglow(void)
{
    fr_graph *g = fr_graph_create("afterglow");
    fr_value drawn = fr_input(g, "drawn", RGBA, 2), glow = fr_state(g, "glow", drawn);
    fr_value lit =
        fr_formula(g, RGBA, "max(now, before / 2u)", fr_point("now", drawn), fr_point("before", glow));
    fr_state_next(g, glow, lit);
    fr_output(g, "lit", lit);
    return g;
}

typedef struct {
    host vk;
    host_image image;
    host_buffer drawn, lit, screen;
    VkSemaphore was_drawn, was_lit;
    fr_device *device;
    fr_program *program;
} renderer;

static fr_error e;

static void check(fr_status status)
{
    if (status != FR_OK) {
        fprintf(stderr, "embed: %s\n", e.message);
        exit(1);
    }
}

/* The program keeps the stream alive. */
static host_buffer bind_buffer(const renderer *r, const char *name)
{
    const host_buffer buffer = host_create_buffer(&r->vk, BYTES, FR_BUFFER_USAGE);
    fr_stream *stream;
    check(fr_stream_wrap(r->device,
                         fr_wrap_desc(.buffer = buffer.handle, .size = BYTES, .usage = FR_BUFFER_USAGE,
                                      .type = RGBA, .shape = fr_shape(WIDTH, HEIGHT)),
                         &stream, &e));
    check(fr_bind(r->program, name, stream, &e));
    fr_stream_destroy(stream);
    return buffer;
}

static void add_freshet(renderer *r)
{
    check(fr_device_adopt(fr_adopt_desc(.physical_device = r->vk.physical, .device = r->vk.device,
                                        .queue_family = r->vk.family, .queue = r->vk.queue),
                          &r->device, &e));
    fr_graph *g = afterglow();
    check(fr_compile(r->device, g, NULL, &r->program, &e));
    fr_graph_destroy(g);
    r->drawn = bind_buffer(r, "drawn");
    r->lit = bind_buffer(r, "lit");
}

/* An image gets in and out by a copy on the device. */
static const VkBufferImageCopy whole = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                        .imageExtent = {WIDTH, HEIGHT, 1}};

/* A flash of red, of green and of blue, and then darkness. */
static void draw(const renderer *r, VkCommandBuffer commands, int frame)
{
    VkClearColorValue colour = {.float32 = {0, 0, 0, 1}};
    if (frame <= 3)
        colour.float32[frame - 1] = 1;
    vkCmdClearColorImage(commands, r->image.handle, VK_IMAGE_LAYOUT_GENERAL, &colour, 1,
                         &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
    host_barrier(commands);
    vkCmdCopyImageToBuffer(commands, r->image.handle, VK_IMAGE_LAYOUT_GENERAL, r->drawn.handle, 1, &whole);
}

static void present(const renderer *r, VkCommandBuffer commands)
{
    vkCmdCopyBufferToImage(commands, r->lit.handle, r->image.handle, VK_IMAGE_LAYOUT_GENERAL, 1, &whole);
    host_barrier(commands);
    vkCmdCopyImageToBuffer(commands, r->image.handle, VK_IMAGE_LAYOUT_GENERAL, r->screen.handle, 1, &whole);
    host_barrier(commands);
}

static fr_ticket submit_between_semaphores(const renderer *r, int frame)
{
    VkCommandBuffer before = host_begin(&r->vk), after = host_begin(&r->vk);
    draw(r, before, frame);
    host_submit(&r->vk, before, VK_NULL_HANDLE, r->was_drawn);

    fr_ticket ticket;
    check(fr_device_wait_semaphore(r->device, r->was_drawn, 0, &e));
    check(fr_submit(r->program, &ticket, &e));
    check(fr_device_signal_semaphore(r->device, r->was_lit, 0, &e));

    present(r, after);
    host_submit(&r->vk, after, r->was_lit, VK_NULL_HANDLE);
    return ticket;
}

static fr_ticket record_in_line(const renderer *r, int frame)
{
    VkCommandBuffer commands = host_begin(&r->vk);
    fr_ticket ticket;
    draw(r, commands, frame);
    check(fr_record(r->program, commands, &ticket, &e));
    present(r, commands);
    host_submit(&r->vk, commands, VK_NULL_HANDLE, VK_NULL_HANDLE);
    return ticket;
}

int main(int argc, char **argv)
{
    const bool validate = argc == 2 && !strcmp(argv[1], "--validate");
    if (argc > 1 && !validate) {
        fputs("usage: embed [--validate]\n", stderr);
        return 2;
    }
    renderer r = {.vk = host_open(validate, false)};
    r.image = host_create_image(&r.vk, WIDTH, HEIGHT);
    r.screen = host_create_buffer(&r.vk, BYTES, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    r.was_drawn = host_create_semaphore(&r.vk, VK_SEMAPHORE_TYPE_BINARY);
    r.was_lit = host_create_semaphore(&r.vk, VK_SEMAPHORE_TYPE_BINARY);
    add_freshet(&r);

    for (int frame = 1; frame <= FRAMES; frame++) {
        const fr_ticket ticket = frame % 2 ? submit_between_semaphores(&r, frame) : record_in_line(&r, frame);
        must(vkQueueWaitIdle(r.vk.queue));
        check(fr_wait(r.program, ticket, FR_FOREVER, &e));
        const uint8_t *last = (const uint8_t *)r.screen.data + BYTES - 4;
        printf("frame %d: red %3d, green %3d, blue %3d\n", frame, last[0], last[1], last[2]);
    }

    fr_program_destroy(r.program);
    fr_device_destroy(r.device);
    vkDestroySemaphore(r.vk.device, r.was_drawn, NULL);
    vkDestroySemaphore(r.vk.device, r.was_lit, NULL);
    host_destroy_buffer(&r.vk, r.drawn);
    host_destroy_buffer(&r.vk, r.lit);
    host_destroy_buffer(&r.vk, r.screen);
    host_destroy_image(&r.vk, r.image);
    host_close(&r.vk);
    return 0;
}
