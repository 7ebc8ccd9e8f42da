/* Shared by the files of the Vulkan workload. */
#ifndef GT_TESTS_VULKAN_SCRIPT_H
#define GT_TESTS_VULKAN_SCRIPT_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

#define INFO(type, ...)                                                                            \
	{                                                                                          \
		.sType = VK_STRUCTURE_TYPE_##type, __VA_ARGS__                                     \
	}
#define EXTENSION(name) ((PFN_##name)vkGetInstanceProcAddr(gpu.instance, #name))

/* Set by words such as items=2048. Those of the first line must come before any work. */
extern struct settings {
	long device, old, frozen, statistics, local, room;
	long items, rows, group, named, entry, stuck;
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
} gpu;

void check(VkResult result);
/* Makes the device if there is none, and a pipeline for the settings. */
void start(void);
void destroy(long unused);
/* Runs `inside` while an OpenCL kernel named vadd, of the same size, is running. */
void during_opencl_launch(void (*inside)(long), long number);

#endif
