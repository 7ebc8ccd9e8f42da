/* The life of the program's command pools and buffers. */
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "backends/vulkan/collector/submissions.h"
#include "guest/budget.h"

/* With the device's lock. The program knows that the buffer is not running. */
static void clear(struct gt_vk_buffer *buffer)
{
	struct gt_vk_device *device = buffer->device;

	gt_vk_submissions_settle(buffer);
	gt_vk_own_buffers_release(buffer);
	for (uint32_t i = 0; i < buffer->marks.count; i++)
		if (buffer->marks.items[i].pass != GT_NO_PASS && !buffer->marks.items[i].borrowed)
			gt_vk_counters_release(device, &buffer->marks.items[i]);
	gt_vk_blocks_release(device, &buffer->blocks);
	buffer->marks.count = buffer->steps.count = 0;
	memset(&buffer->now, 0, sizeof(buffer->now));
	buffer->now.pass = GT_NO_PASS;
}

static void forget_buffer(struct gt_vk_buffer *buffer)
{
	clear(buffer);
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list. */
	DL_DELETE(buffer->pool->buffers, buffer);
	free(buffer->marks.items);
	free(buffer->steps.items);
	free(buffer->blocks.list.items);
	gt_vk_remove(buffer);
}

static void forget_pool(struct gt_vk_device *device, struct gt_vk_pool *pool)
{
	while (pool->buffers)
		forget_buffer(pool->buffers);
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list. */
	DL_DELETE(device->pools, pool);
	gt_vk_remove(pool);
}

void gt_vk_pools_destroy(struct gt_vk_device *device)
{
	pthread_mutex_lock(&device->lock);
	while (device->pools)
		forget_pool(device, device->pools);
	pthread_mutex_unlock(&device->lock);
}

static VkResult create_pool(VkDevice handle, const VkCommandPoolCreateInfo *info,
			    const VkAllocationCallbacks *allocator, VkCommandPool *made)
{
	struct gt_vk_device *device = gt_vk_device_of(handle);
	VkResult result = device->next.CreateCommandPool(handle, info, allocator, made);

	/* Protected buffers may hold no query. */
	if (result || (info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) ||
	    info->queueFamilyIndex >= GT_MOST_FAMILIES)
		return result;

	struct gt_vk_pool *pool =
		gt_vk_add(VK_OBJECT_TYPE_COMMAND_POOL, device, (uint64_t)*made, sizeof(*pool));

	if (pool) {
		pool->family = info->queueFamilyIndex;
		pthread_mutex_lock(&device->lock);
		DL_APPEND(device->pools, pool);
		pthread_mutex_unlock(&device->lock);
	}
	return result;
}

static void destroy_pool(VkDevice handle, VkCommandPool gone,
			 const VkAllocationCallbacks *allocator)
{
	struct gt_vk_device *device = gt_vk_device_of(handle);
	struct gt_vk_pool *pool = gt_vk_find(VK_OBJECT_TYPE_COMMAND_POOL, device, (uint64_t)gone);

	pthread_mutex_lock(&device->lock);
	if (pool)
		forget_pool(device, pool);
	pthread_mutex_unlock(&device->lock);
	device->next.DestroyCommandPool(handle, gone, allocator);
}

static VkResult allocate(VkDevice handle, const VkCommandBufferAllocateInfo *info,
			 VkCommandBuffer *made)
{
	struct gt_vk_device *device = gt_vk_device_of(handle);
	struct gt_vk_pool *pool =
		gt_vk_find(VK_OBJECT_TYPE_COMMAND_POOL, device, (uint64_t)info->commandPool);
	VkResult result = device->next.AllocateCommandBuffers(handle, info, made);

	for (uint32_t i = 0; !result && pool && i < info->commandBufferCount; i++) {
		struct gt_vk_buffer *buffer = gt_vk_add(VK_OBJECT_TYPE_COMMAND_BUFFER, NULL,
							(uintptr_t)made[i], sizeof(*buffer));

		if (!buffer)
			continue;
		buffer->handle = made[i];
		buffer->device = device;
		buffer->pool = pool;
		buffer->is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
		DL_APPEND(pool->buffers, buffer);
	}
	return result;
}

static void free_buffers(VkDevice handle, VkCommandPool pool, uint32_t count,
			 const VkCommandBuffer *gone)
{
	struct gt_vk_device *device = gt_vk_device_of(handle);

	pthread_mutex_lock(&device->lock);
	for (uint32_t i = 0; i < count; i++) {
		struct gt_vk_buffer *buffer = gt_vk_buffer_of(gone[i]);

		if (buffer)
			forget_buffer(buffer);
	}
	pthread_mutex_unlock(&device->lock);
	device->next.FreeCommandBuffers(handle, pool, count, gone);
}

static void inherit(struct gt_vk_buffer *secondary, const VkCommandBufferBeginInfo *info)
{
	const VkCommandBufferInheritanceConditionalRenderingInfoEXT *condition = gt_vk_chained(
		info->pInheritanceInfo->pNext,
		VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT);

	secondary->now.open_queries = info->pInheritanceInfo->pipelineStatistics != 0;
	secondary->now.in_pass = info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
	secondary->now.inherits_condition = condition && condition->conditionalRenderingEnable;
}

/* A buffer that was reset keeps what it has of ours until here, or until it is freed. */
static VkResult begin(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
	struct gt_vk_device *device = gt_vk_device_of(handle);
	struct gt_vk_buffer *buffer = gt_vk_buffer_of(handle);

	if (buffer) {
		pthread_mutex_lock(&device->lock);
		clear(buffer);
		pthread_mutex_unlock(&device->lock);
		buffer->now.simultaneous =
			info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
		if (buffer->is_secondary && info->pInheritanceInfo)
			inherit(buffer, info);
	}
	return device->next.BeginCommandBuffer(handle, info);
}

static VkResult end(VkCommandBuffer handle)
{
	struct gt_vk_buffer *buffer = gt_vk_buffer_of(handle);

	if (buffer)
		gt_vk_marks_flush(buffer);
	return gt_vk_device_of(handle)->next.EndCommandBuffer(handle);
}

const struct gt_vk_hook gt_vk_buffer_hooks[] = {
	GT_HOOK(CreateCommandPool, create_pool),
	GT_HOOK(DestroyCommandPool, destroy_pool),
	GT_HOOK(AllocateCommandBuffers, allocate),
	GT_HOOK(FreeCommandBuffers, free_buffers),
	GT_HOOK(BeginCommandBuffer, begin),
	GT_HOOK(EndCommandBuffer, end),
	{0},
};
