/* What the workload and the stand-in need of newer Vulkan, beyond what the collector reads. */
#ifndef GT_TESTS_VULKAN_NEWER_H
#define GT_TESTS_VULKAN_NEWER_H

#include "backends/vulkan/collector/newer.h"

#define INFO(type, ...)                                                                            \
	{                                                                                          \
		.sType = VK_STRUCTURE_TYPE_##type, __VA_ARGS__                                     \
	}

/* VkGeneratedCommandsInfoEXT */
struct generated_commands {
	struct gt_vk_generated_info start;
	uint64_t layout, address, size, scratch, scratch_size;
	uint32_t sequence_count;
};

#endif
