/* Runs a test shader in ways that a capture might miss: descriptors written backwards with gaps, a
 * specialization constant, 600 pipelines, a looked-up function, and two command buffers submitted twice.
 * That makes 6 dispatches, of which 2 are empty.
 *
 *     dispatch SHADER.spv [texels]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define INFO(type, tag, ...) (&(Vk##type){.sType = VK_STRUCTURE_TYPE_##tag, __VA_ARGS__})
#define CHECK(call) ((call) < VK_SUCCESS ? (fprintf(stderr, "failed: %s\n", #call), exit(1)) : (void)0)

enum { WORDS = 1 << 16, PIPELINES = 600, GROUPS = 2 };
static const VkDescriptorType STORAGE = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
static const VkShaderStageFlags COMPUTE = VK_SHADER_STAGE_COMPUTE_BIT;

static VkDevice device;

static void open_device(void)
{
    const VkApplicationInfo *application =
        INFO(ApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2);
    VkInstance instance;
    VkPhysicalDevice physical;
    CHECK(vkCreateInstance(INFO(InstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = application),
                           NULL, &instance));
    CHECK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
    const VkDeviceQueueCreateInfo *queue = INFO(DeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO,
                                                .queueCount = 1, .pQueuePriorities = &(float){1});
    const VkDeviceCreateInfo *info =
        INFO(DeviceCreateInfo, DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = queue);
    CHECK(vkCreateDevice(physical, info, NULL, &device));
}

static VkBuffer create_buffer(const uint32_t *words)
{
    const VkDeviceSize bytes = WORDS * sizeof *words;
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                     VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                     VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
    CHECK(vkCreateBuffer(device, INFO(BufferCreateInfo, BUFFER_CREATE_INFO, .size = bytes, .usage = usage),
                         NULL, &buffer));
    CHECK(vkAllocateMemory(device, INFO(MemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = bytes),
                           NULL, &memory));
    CHECK(vkBindBufferMemory(device, buffer, memory, 0));
    CHECK(vkMapMemory(device, memory, 0, bytes, 0, &mapped));
    memcpy(mapped, words, bytes);
    return buffer;
}

static VkDescriptorSet create_set(VkDescriptorType source_type, VkDescriptorSetLayout *layout)
{
    const VkDescriptorSetLayoutBinding bindings[] = {{3, STORAGE, 1, COMPUTE, NULL},
                                                     {0, source_type, 1, COMPUTE, NULL}};
    const VkDescriptorSetLayoutCreateInfo *layout_info =
        INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 2,
             .pBindings = bindings);
    CHECK(vkCreateDescriptorSetLayout(device, layout_info, NULL, layout));
    const VkDescriptorPoolSize sizes[] = {{STORAGE, 1}, {source_type, 1}};
    const VkDescriptorPoolCreateInfo *pool_info = INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
                                                       .maxSets = 1, .poolSizeCount = 2, .pPoolSizes = sizes);
    VkDescriptorPool pool;
    CHECK(vkCreateDescriptorPool(device, pool_info, NULL, &pool));
    const VkDescriptorSetAllocateInfo *set_info =
        INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool,
             .descriptorSetCount = 1, .pSetLayouts = layout);
    VkDescriptorSet set;
    CHECK(vkAllocateDescriptorSets(device, set_info, &set));
    return set;
}

static void bind(VkDescriptorSet set, uint32_t binding, VkDescriptorType type, VkBuffer buffer)
{
    const VkBufferViewCreateInfo *view_info =
        INFO(BufferViewCreateInfo, BUFFER_VIEW_CREATE_INFO, .buffer = buffer, .format = VK_FORMAT_R32_UINT,
             .range = VK_WHOLE_SIZE);
    VkBufferView view;
    CHECK(vkCreateBufferView(device, view_info, NULL, &view));
    const VkDescriptorBufferInfo whole = {buffer, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet *write =
        INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = binding,
             .descriptorCount = 1, .descriptorType = type, .pBufferInfo = &whole, .pTexelBufferView = &view);
    vkUpdateDescriptorSets(device, 1, write, 0, NULL);
}

/* Returns the last of many, which alone has 5 as its constant. */
static VkPipeline create_pipelines(const char *path, VkPipelineLayout layout)
{
    static uint32_t code[WORDS];
    FILE *file = fopen(path, "rb");
    CHECK(file ? VK_SUCCESS : VK_ERROR_UNKNOWN);
    const VkShaderModuleCreateInfo *module_info =
        INFO(ShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = fread(code, 1, sizeof code, file),
             .pCode = code);
    VkShaderModule module;
    CHECK(vkCreateShaderModule(device, module_info, NULL, &module));
    VkPipeline pipeline = VK_NULL_HANDLE;
    for (int i = 1; i <= PIPELINES; i++) {
        const uint32_t turns = i == PIPELINES ? 5 : 2;
        const VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){7, 0, 4}, 4, &turns};
        const VkPipelineShaderStageCreateInfo *stage =
            INFO(PipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = COMPUTE,
                 .module = module, .pName = "main", .pSpecializationInfo = &constants);
        const VkComputePipelineCreateInfo *info =
            INFO(ComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .stage = *stage, .layout = layout);
        vkDestroyPipeline(device, pipeline, NULL);
        CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, info, NULL, &pipeline));
    }
    return pipeline;
}

int main(int argc, char **argv)
{
    static uint32_t noise[WORDS], zeros[WORDS], counts[WORDS] = {GROUPS, 1, 1, 0, 1, 1}, push[32];
    for (int i = 0; i < WORDS; i++)
        noise[i] = (uint32_t)mrand48();
    for (uint32_t i = 0; i < 32; i++)
        push[i] = i + 1;

    open_device();
    const VkDescriptorType source_type = argc > 2 ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER : STORAGE;
    VkDescriptorSetLayout set_layout;
    VkDescriptorSet set = create_set(source_type, &set_layout);
    bind(set, 3, STORAGE, create_buffer(noise));
    bind(set, 0, source_type, create_buffer(noise));
    bind(set, 3, STORAGE, create_buffer(zeros));
    const VkPipelineLayoutCreateInfo *layout_info =
        INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
             .pSetLayouts = &set_layout, .pushConstantRangeCount = 1,
             .pPushConstantRanges = &(VkPushConstantRange){COMPUTE, 0, sizeof push});
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(device, layout_info, NULL, &layout));
    VkPipeline pipeline = create_pipelines(argv[1], layout);

    VkCommandPool pool;
    VkCommandBuffer commands[2];
    CHECK(vkCreateCommandPool(device, INFO(CommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .flags = 0), NULL,
                              &pool));
    const VkCommandBufferAllocateInfo *commands_info =
        INFO(CommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
             .commandBufferCount = 2);
    CHECK(vkAllocateCommandBuffers(device, commands_info, commands));
    for (int i = 0; i < 2; i++) {
        CHECK(vkBeginCommandBuffer(commands[i],
                                   INFO(CommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0)));
        vkCmdBindPipeline(commands[i], VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdBindDescriptorSets(commands[i], VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
        vkCmdPushConstants(commands[i], layout, COMPUTE, 0, sizeof push, push);
    }
    VkBuffer indirect = create_buffer(counts);
    vkCmdDispatchIndirect(commands[0], indirect, sizeof(VkDispatchIndirectCommand));
    vkCmdDispatchIndirect(commands[0], indirect, 0);
    ((PFN_vkCmdDispatch)vkGetDeviceProcAddr(device, "vkCmdDispatch"))(commands[1], GROUPS, 1, 1);
    for (int i = 0; i < 2; i++)
        CHECK(vkEndCommandBuffer(commands[i]));

    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    const VkSubmitInfo *batch =
        INFO(SubmitInfo, SUBMIT_INFO, .commandBufferCount = 2, .pCommandBuffers = commands);
    for (int i = 0; i < 2; i++) {
        CHECK(vkQueueSubmit(queue, 1, batch, VK_NULL_HANDLE));
        CHECK(vkQueueWaitIdle(queue));
    }
    return 0;
}
