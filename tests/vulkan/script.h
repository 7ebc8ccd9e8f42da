/* Shared by the files of the Vulkan workload. */
#ifndef GT_TESTS_VULKAN_SCRIPT_H
#define GT_TESTS_VULKAN_SCRIPT_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

#include "newer.h"

#define PARAMETERS_AT 16
#define EXTENSION(name) ((PFN_##name)vkGetInstanceProcAddr(gpu.instance, #name))

/* Set by words such as items=2048. Those of the first line must come before any work. */
extern struct settings {
	long device, old, frozen, statistics, local, room, extended, flags2, clvk;
	long items, rows, group, named, entry, stuck, other, scale, identifier, binary, chosen,
		push;
} settings;

extern struct gpu {
	VkInstance instance;
	VkDevice device;
	VkQueue queue;
	VkCommandPool pool;
	VkBuffer data, sizes;
	VkDeviceMemory data_memory, sizes_memory;
	float *values;
	VkDescriptorSetLayout set_layout;
	VkDescriptorPool set_pool;
	VkDescriptorSet set;
	VkPipelineLayout layout;
	VkPipeline pipeline;
	VkSemaphore semaphore;
} gpu;

void check(VkResult result);
/* Makes the device if there is none, and a pipeline for the settings. */
void start(void);
void destroy(long unused);
VkShaderModuleCreateInfo chosen_code(void);
const VkSpecializationInfo *chosen_constants(void);
void give_name(VkObjectType type, uint64_t handle, const char *name);

/* script.c */
VkCommandBuffer begin(bool secondary, VkCommandBufferUsageFlags flags);
VkCommandBuffer end(VkCommandBuffer commands);
void run(VkCommandBuffer commands);
void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags written,
	     VkPipelineStageFlags to, VkAccessFlags used);
void prepare(VkCommandBuffer commands);
VkCommandBuffer dispatch(VkCommandBuffer commands, long count);

/* extensions.c */
void conditional(long how);
void by_address(long groups);
void generated(long groups);
void generated_draws(long unused);
void shader_object(long count);
void rays(long deferred);
void other_work(long unused);

/* Runs `inside` while an OpenCL kernel named vadd, of the same size, is running. */
void during_opencl_launch(void (*inside)(long), long number);

#endif
