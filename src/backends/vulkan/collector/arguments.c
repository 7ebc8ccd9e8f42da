/* Push constants, which often set how much a shader does. They matter only to hardware counters. */
#include <string.h>

#include "backends/vulkan/collector/recording.h"
#include "base/shared/hash_bytes.h"

/* A larger word is more likely a float, a seed or half an address than a size. */
#define LARGEST_SIZE (UINT32_C(1) << 28)

/* The hash is of those since the last launch, so what other shaders left behind is not in it. */
static const struct gt_vk_device *note(VkCommandBuffer handle, uint32_t size, const void *values)
{
	struct gt_vk_buffer *buffer = gt_vk_buffer_of(handle);

	if (buffer && !buffer->now.has_new_arguments)
		buffer->now.arguments = 0;
	for (uint32_t at = 0, word; buffer && at + sizeof(word) <= size; at += sizeof(word)) {
		memcpy(&word, (const char *)values + at, sizeof(word));
		buffer->now.arguments =
			gt_hash_number(buffer->now.arguments, word <= LARGEST_SIZE ? word : 0);
		buffer->now.has_new_arguments = true;
	}
	return gt_vk_device_for(buffer, handle);
}

static void push(VkCommandBuffer handle, VkPipelineLayout layout, VkShaderStageFlags stages,
		 uint32_t offset, uint32_t size, const void *values)
{
	note(handle, size, values)
		->next.CmdPushConstants(handle, layout, stages, offset, size, values);
}

static void push2(VkCommandBuffer handle, const struct gt_vk_push_info *info)
{
	note(handle, info->size, info->values)->next.CmdPushConstants2(handle, info);
}

const struct gt_vk_hook gt_vk_argument_hooks[] = {
	GT_HOOK(CmdPushConstants, push),
	GT_NEWER_HOOK(CmdPushConstants2, push2),
	{0},
};
