/* The least that a Vulkan program does to get a result. */
#include "bare.h"

#include "peer.h"

#include <vulkan/vulkan.h>

#define MUST(call) require((call) >= VK_SUCCESS, #call)
#define INFO(type, name, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__})

static VkPhysicalDevice adapter;
static VkDevice device;

/* Every desktop driver's first queue family can compute. */
static void open_device(const char *name)
{
    VkInstance instance;
    const VkApplicationInfo *app =
        INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1);
    MUST(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = app), NULL,
                          &instance));
    VkPhysicalDevice adapters[16];
    uint32_t count = 16;
    MUST(vkEnumeratePhysicalDevices(instance, &count, adapters));
    while (count--) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(adapters[count], &properties);
        adapter = strcmp(properties.deviceName, name) ? adapter : adapters[count];
    }
    require(adapter != NULL, "there is no such device");
    const VkDeviceQueueCreateInfo *queue = INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO,
                                                .queueCount = 1, .pQueuePriorities = &(float){1});
    MUST(vkCreateDevice(
        adapter,
        INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = queue),
        NULL, &device));
}

static float *new_buffer(size_t bytes, VkBuffer *buffer)
{
    MUST(vkCreateBuffer(device,
                        INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = bytes,
                             .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT),
                        NULL, buffer));
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetBufferMemoryRequirements(device, *buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(adapter, &kinds);
    const VkFlags mapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t kind = 0;
    while (!(needs.memoryTypeBits >> kind & 1) || (kinds.memoryTypes[kind].propertyFlags & mapped) != mapped)
        kind++;
    VkDeviceMemory memory;
    void *data = NULL;
    MUST(vkAllocateMemory(device,
                          INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
                               .memoryTypeIndex = kind),
                          NULL, &memory));
    MUST(vkBindBufferMemory(device, *buffer, memory, 0));
    MUST(vkMapMemory(device, memory, 0, bytes, 0, &data));
    return data;
}

static void bind_shader(VkCommandBuffer list, const void *spirv, size_t spirv_bytes, VkBuffer buffer)
{
    const VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    const VkDescriptorSetLayoutBinding binding = {0, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayout bindings;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    MUST(vkCreateDescriptorSetLayout(device,
                                     INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                          .bindingCount = 1, .pBindings = &binding),
                                     NULL, &bindings));
    MUST(vkCreateDescriptorPool(device,
                                INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                     .poolSizeCount = 1, .pPoolSizes = &(VkDescriptorPoolSize){storage, 1}),
                                NULL, &pool));
    MUST(vkAllocateDescriptorSets(device,
                                  INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = pool, .descriptorSetCount = 1,
                                       .pSetLayouts = &bindings),
                                  &set));
    const VkDescriptorBufferInfo whole = {buffer, 0, VK_WHOLE_SIZE};
    vkUpdateDescriptorSets(device, 1,
                           INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set,
                                .descriptorCount = 1, .descriptorType = storage, .pBufferInfo = &whole),
                           0, NULL);

    VkComputePipelineCreateInfo *plan =
        INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
             .stage = *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
                            .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"));
    VkPipeline pipeline;
    MUST(vkCreateShaderModule(
        device,
        INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = spirv_bytes, .pCode = spirv),
        NULL, &plan->stage.module));
    MUST(vkCreatePipelineLayout(device,
                                INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
                                     .setLayoutCount = 1, .pSetLayouts = &bindings),
                                NULL, &plan->layout));
    MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, plan, NULL, &pipeline));
    vkCmdBindPipeline(list, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(list, VK_PIPELINE_BIND_POINT_COMPUTE, plan->layout, 0, 1, &set, 0, NULL);
}

void bare_dispatch(const char *device_name, const void *spirv, size_t spirv_bytes, const float *in,
                   float *out, size_t count)
{
    open_device(device_name);
    VkBuffer buffer;
    float *data = new_buffer(2 * count * sizeof *in, &buffer);
    memcpy(data, in, count * sizeof *in);

    VkCommandPool pool;
    VkCommandBuffer list;
    MUST(vkCreateCommandPool(device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .flags = 0),
                             NULL, &pool));
    MUST(vkAllocateCommandBuffers(device,
                                  INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = pool, .commandBufferCount = 1),
                                  &list));
    MUST(vkBeginCommandBuffer(list, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0)));
    bind_shader(list, spirv, spirv_bytes, buffer);
    vkCmdDispatch(list, (uint32_t)(count / 256), 1, 1);
    vkCmdPipelineBarrier(list, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_HOST_READ_BIT),
                         0, NULL, 0, NULL);
    MUST(vkEndCommandBuffer(list));

    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    MUST(vkQueueSubmit(queue, 1,
                       INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &list),
                       VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(queue));
    memcpy(out, data + count, count * sizeof *out);
}
