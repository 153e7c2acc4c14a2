/* Freshet inside another Vulkan program: on its device, buffers, semaphores and command buffers. */
#ifndef FRESHET_VULKAN_H
#define FRESHET_VULKAN_H

#include <freshet/program.h>
#include <vulkan/vulkan_core.h>

typedef struct fr_adopt_desc {
    uint32_t struct_size;
    uint32_t queue_family;            /* which supports compute */
    VkPhysicalDevice physical_device; /* of an instance made for Vulkan 1.1 or later */
    VkDevice device;
    VkQueue queue;
    /* What the device was created with. Freshet uses shaderFloat64, shaderInt64,
     * VK_EXT_external_memory_host and VK_KHR_shader_float_controls if they are here, and needs none of them.
     * Without the last, a driver may treat NaN, infinity and -0 differently in each schedule. */
    const VkPhysicalDeviceFeatures *features;
    FR_LIST_OF(char *const) extensions;
    /* Called around each use of the queue, if the caller's other threads use it too. */
    void (*lock_queue)(void *user);
    void (*unlock_queue)(void *user);
    void *user;
    const char *cache_directory; /* as in fr_device_desc */
    uint64_t cache_bytes;
    uint64_t memory_budget;
} fr_adopt_desc;
#define fr_adopt_desc(...) FR_DESC(fr_adopt_desc, __VA_ARGS__)

/* A device on the caller's, which must outlive it and all its streams and programs. */
FR_API fr_status fr_device_adopt(const fr_adopt_desc *desc, fr_device **device, fr_error *error);

/* With all of this usage, an offset that is a multiple of 256, and packed rows of a multiple of 16 bytes,
 * shaders use a buffer in place. Otherwise each run copies it on the device, which needs only the transfer
 * bits. */
#define FR_BUFFER_USAGE                                                                                      \
    (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |                                   \
     VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT)

typedef struct fr_wrap_desc {
    uint64_t struct_size;
    VkBuffer buffer;          /* usable on the device's queue family */
    VkDeviceSize size;        /* that it was created with */
    VkBufferUsageFlags usage; /* likewise */
    fr_type type;
    fr_shape shape;
    VkDeviceSize offset; /* of the first element */
    VkDeviceSize pitch;  /* bytes from a row to the next, through all higher axes; 0 means packed */
} fr_wrap_desc;
#define fr_wrap_desc(...) FR_DESC(fr_wrap_desc, __VA_ARGS__)

/* A stream over the caller's buffer, which must outlive it. Bytes between its rows are never written, and the
 * caller keeps two streams of one run from overlapping. */
FR_API fr_status fr_stream_wrap(fr_device *device, const fr_wrap_desc *desc, fr_stream **stream,
                                fr_error *error);

/* Runs that are submitted after this call wait for the semaphore, whose signal is already submitted. `value`
 * is a timeline semaphore's, or 0 for a binary one. */
FR_API fr_status fr_device_wait_semaphore(fr_device *device, VkSemaphore semaphore, uint64_t value,
                                          fr_error *error);
/* Signals the semaphore when the runs that were submitted before this call are done. */
FR_API fr_status fr_device_signal_semaphore(fr_device *device, VkSemaphore semaphore, uint64_t value,
                                            fr_error *error);

/* Like fr_submit, but into the caller's command buffer, outside any render pass, and for the device's queue.
 * It refuses a loop with a stop condition, and slabs that are copied. The commands come after earlier compute
 * shaders and transfers, and before later ones and the host; other stages need the caller's barriers. They
 * disturb the compute pipeline, its descriptor sets and push constants.
 *
 * Only the caller knows when its command buffer is done. Then, and no sooner, fr_wait closes the ticket,
 * after which the command buffer must not run again. Nor may it run if this call has run out of memory. */
FR_API fr_status fr_record(fr_program *program, VkCommandBuffer commands, fr_ticket *ticket, fr_error *error);

#endif
