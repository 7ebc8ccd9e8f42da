/*
 * Command buffers of our own that go with one of the program's. They are in the same batch, so they
 * have ended whenever the program may free or record its own again.
 */
#include <stdlib.h>

#include "backends/vulkan/collector/submissions.h"
#include "guest/budget.h"

static void release(const struct gt_vk_buffer *buffer, VkCommandBuffer commands)
{
	const struct gt_vk_device *device = buffer->device;

	if (commands)
		device->next.FreeCommandBuffers(
			device->handle, device->own_pools[buffer->pool->family], 1, &commands);
}

static VkCommandBuffer begin(const struct gt_vk_buffer *buffer)
{
	struct gt_vk_device *device = buffer->device;
	VkCommandPool *pool = &device->own_pools[buffer->pool->family];
	const VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
						   0, buffer->pool->family};
	const VkCommandBufferBeginInfo begin_info = {
		VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
		VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, NULL};
	VkCommandBuffer commands;

	if (!*pool && device->next.CreateCommandPool(device->handle, &pool_info, NULL, pool)) {
		*pool = VK_NULL_HANDLE;
		return NULL;
	}

	const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
						  NULL, *pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};

	if (device->next.AllocateCommandBuffers(device->handle, &info, &commands))
		return NULL;
	if (!device->adopt(device->handle, commands) &&
	    !device->next.BeginCommandBuffer(commands, &begin_info))
		return commands;
	release(buffer, commands);
	return NULL;
}

static VkCommandBuffer end(const struct gt_vk_buffer *buffer, VkCommandBuffer commands)
{
	if (!buffer->device->next.EndCommandBuffer(commands))
		return commands;
	release(buffer, commands);
	return NULL;
}

VkCommandBuffer gt_vk_query_reset(struct gt_vk_buffer *buffer)
{
	VkCommandBuffer commands = NULL;

	for (uint32_t i = 0; i < buffer->marks.count && !buffer->reset; i++) {
		if (buffer->marks.items[i].pass == GT_NO_PASS)
			continue;
		if (!commands && !(commands = begin(buffer)))
			return NULL;
		gt_vk_counters_reset(buffer->device, commands, &buffer->marks.items[i]);
	}
	if (commands)
		buffer->reset = end(buffer, commands);
	return buffer->reset;
}

static void free_readback(const struct gt_vk_buffer *buffer, struct gt_vk_readback *readback)
{
	release(buffer, readback->commands);
	gt_vk_blocks_release(buffer->device, &readback->blocks);
	free(readback->blocks.list.items);
	free(readback);
}

static bool record_readback(const struct gt_vk_buffer *buffer, struct gt_vk_readback *readback)
{
	while (readback->blocks.list.count < buffer->blocks.list.count)
		if (!gt_vk_blocks_add(buffer->device, &readback->blocks))
			return false;

	VkCommandBuffer commands = begin(buffer);

	if (!commands)
		return false;
	gt_vk_copy_rows(buffer->device, commands, &buffer->blocks, &readback->blocks, 0,
			buffer->now.flushed);
	gt_vk_signal_done(buffer->device, commands, &readback->blocks, buffer->now.flushed);
	readback->commands = end(buffer, commands);
	return readback->commands != NULL;
}

struct gt_vk_readback *gt_vk_readback_take(struct gt_vk_buffer *buffer)
{
	struct gt_vk_readback *readback = buffer->readbacks;

	while (readback && readback->busy)
		readback = readback->next;
	if (!readback) {
		readback = calloc(1, sizeof(*readback));
		if (!readback)
			return NULL;
		if (!record_readback(buffer, readback)) {
			free_readback(buffer, readback);
			return NULL;
		}
		readback->next = buffer->readbacks;
		buffer->readbacks = readback;
	}
	readback->busy = true;
	return readback;
}

void gt_vk_own_buffers_release(struct gt_vk_buffer *buffer)
{
	release(buffer, buffer->reset);
	buffer->reset = NULL;
	while (buffer->readbacks) {
		struct gt_vk_readback *readback = buffer->readbacks;

		buffer->readbacks = readback->next;
		free_readback(buffer, readback);
	}
}
