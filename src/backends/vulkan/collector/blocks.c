/* Pages of memory that both sides see, and the query pools that go with them. */
#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/collector/recording.h"

#define SLAB_BLOCKS 128

struct gt_vk_slab {
	struct gt_vk_slab *next;
	VkBuffer buffer;
	VkDeviceMemory memory;
	struct gt_vk_block blocks[SLAB_BLOCKS];
};

bool gt_vk_grow(void **items, uint32_t *room, size_t size)
{
	uint32_t larger = *room ? 2 * *room : 4;
	void *moved = larger > *room ? reallocarray(*items, larger, size) : NULL;

	if (!moved)
		return false;
	*items = moved;
	*room = larger;
	return true;
}

/* Memory that the host caches is much the quicker to read. */
static uint32_t choose_memory(const struct gt_vk_device *device, uint32_t allowed)
{
	const VkMemoryPropertyFlags needed =
		VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
	uint32_t chosen = UINT32_MAX;

	for (uint32_t i = 0; i < device->memory.memoryTypeCount; i++) {
		VkMemoryPropertyFlags flags = device->memory.memoryTypes[i].propertyFlags;

		if (!(allowed >> i & 1) || (flags & needed) != needed ||
		    (flags & VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD))
			continue;
		if (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
			return i;
		chosen = chosen == UINT32_MAX ? i : chosen;
	}
	return chosen;
}

/* Queue families may share the buffer freely, since nothing in it must outlast a submission. */
static struct gt_vk_page *map_slab(const struct gt_vk_device *device, struct gt_vk_slab *slab)
{
	const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
					 .size = SLAB_BLOCKS * sizeof(struct gt_vk_page),
					 .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
						  VK_BUFFER_USAGE_TRANSFER_DST_BIT};
	VkMemoryRequirements needs;
	void *pages = NULL;

	if (device->next.CreateBuffer(device->handle, &info, NULL, &slab->buffer))
		return NULL;
	device->next.GetBufferMemoryRequirements(device->handle, slab->buffer, &needs);

	const VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL,
						 needs.size,
						 choose_memory(device, needs.memoryTypeBits)};

	if (allocation.memoryTypeIndex == UINT32_MAX ||
	    device->next.AllocateMemory(device->handle, &allocation, NULL, &slab->memory) ||
	    device->next.BindBufferMemory(device->handle, slab->buffer, slab->memory, 0) ||
	    device->next.MapMemory(device->handle, slab->memory, 0, VK_WHOLE_SIZE, 0, &pages))
		return NULL;
	return pages;
}

static void destroy_slab(const struct gt_vk_device *device, struct gt_vk_slab *slab)
{
	for (size_t i = 0; i < SLAB_BLOCKS; i++)
		for (size_t kind = 0; kind < GT_QUERY_KINDS; kind++)
			if (slab->blocks[i].pools[kind])
				device->next.DestroyQueryPool(device->handle,
							      slab->blocks[i].pools[kind], NULL);
	device->next.DestroyBuffer(device->handle, slab->buffer, NULL);
	device->next.FreeMemory(device->handle, slab->memory, NULL);
	free(slab);
}

static bool add_slab(struct gt_vk_device *device)
{
	struct gt_vk_slab *slab = calloc(1, sizeof(*slab));
	struct gt_vk_page *pages = slab ? map_slab(device, slab) : NULL;

	if (!pages) {
		if (slab)
			destroy_slab(device, slab);
		return false;
	}
	for (size_t i = SLAB_BLOCKS; i--;) {
		slab->blocks[i] = (struct gt_vk_block){.next_free = device->free_blocks,
						       .page = &pages[i],
						       .buffer = slab->buffer,
						       .offset = i * sizeof(*pages)};
		device->free_blocks = &slab->blocks[i];
	}
	slab->next = device->slabs;
	device->slabs = slab;
	return true;
}

bool gt_vk_blocks_add(struct gt_vk_device *device, struct gt_vk_blocks *blocks)
{
	if (!GT_VK_RESERVE(blocks->list) || (!device->free_blocks && !add_slab(device)))
		return false;

	struct gt_vk_block *block = device->free_blocks;

	device->free_blocks = block->next_free;
	memset(block->is_reset, 0, sizeof(block->is_reset));
	blocks->list.items[blocks->list.count++] = block;
	return true;
}

void gt_vk_blocks_release(struct gt_vk_device *device, struct gt_vk_blocks *blocks)
{
	while (blocks->list.count) {
		struct gt_vk_block *block = blocks->list.items[--blocks->list.count];

		block->next_free = device->free_blocks;
		device->free_blocks = block;
	}
}

void gt_vk_blocks_destroy(struct gt_vk_device *device)
{
	while (device->slabs) {
		struct gt_vk_slab *slab = device->slabs;

		device->slabs = slab->next;
		destroy_slab(device, slab);
	}
}

VkQueryPool gt_vk_block_pool(const struct gt_vk_device *device, struct gt_vk_block *block,
			     enum gt_vk_query kind, VkCommandBuffer commands)
{
	static const VkQueryPipelineStatisticFlags statistics[GT_QUERY_KINDS] = {
		[GT_COMPUTE_QUERY] = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT,
		[GT_GRAPHICS_QUERY] = VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT |
				      VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_PRIMITIVES_BIT |
				      VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT |
				      VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT};
	const VkQueryPoolCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
		.queryType = kind == GT_TIMESTAMPS ? VK_QUERY_TYPE_TIMESTAMP
						   : VK_QUERY_TYPE_PIPELINE_STATISTICS,
		.queryCount = kind == GT_TIMESTAMPS ? 2 * GT_BLOCK_ROWS : GT_BLOCK_ROWS,
		.pipelineStatistics = statistics[kind]};
	VkQueryPool *pool = &block->pools[kind];

	if (!*pool && device->next.CreateQueryPool(device->handle, &info, NULL, pool))
		*pool = VK_NULL_HANDLE;
	if (*pool && !block->is_reset[kind])
		device->next.CmdResetQueryPool(commands, *pool, 0, info.queryCount);
	block->is_reset[kind] = *pool != VK_NULL_HANDLE;
	return *pool;
}

void gt_vk_order_transfers(const struct gt_vk_device *device, VkCommandBuffer commands)
{
	const VkMemoryBarrier barrier = {
		VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
		VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT |
			VK_ACCESS_HOST_READ_BIT};

	device->next.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
					VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT,
					0, 1, &barrier, 0, NULL, 0, NULL);
}

void gt_vk_copy_rows(const struct gt_vk_device *device, VkCommandBuffer commands,
		     const struct gt_vk_blocks *from, const struct gt_vk_blocks *to,
		     uint32_t to_row, uint32_t count)
{
	static const size_t columns[3][2] = {
		{GT_COLUMN(ticks)}, {GT_COLUMN(statistics)}, {GT_COLUMN(parameters)}};
	VkBufferCopy regions[3];

	for (uint32_t row = 0, length; row < count; row += length) {
		uint32_t here = row % GT_BLOCK_ROWS, there = (to_row + row) % GT_BLOCK_ROWS;

		length = GT_BLOCK_ROWS - (here > there ? here : there);
		length = length < count - row ? length : count - row;
		for (size_t i = 0; i < 3; i++)
			regions[i] = (VkBufferCopy){
				gt_vk_offset(from, row, columns[i][0], columns[i][1]),
				gt_vk_offset(to, to_row + row, columns[i][0], columns[i][1]),
				length * columns[i][1]};
		device->next.CmdCopyBuffer(commands, gt_vk_block_of(from, row)->buffer,
					   gt_vk_block_of(to, to_row + row)->buffer, 3, regions);
	}
}

void gt_vk_signal_done(const struct gt_vk_device *device, VkCommandBuffer commands,
		       const struct gt_vk_blocks *blocks, uint32_t row_count)
{
	const struct gt_vk_block *first = gt_vk_block_of(blocks, 0);

	gt_vk_order_transfers(device, commands);
	device->next.CmdFillBuffer(commands, first->buffer,
				   first->offset + offsetof(struct gt_vk_page, done),
				   sizeof(first->page->done), row_count);
	gt_vk_order_transfers(device, commands);
}
