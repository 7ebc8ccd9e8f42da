/* The queries around each dispatch and render pass, and the copying of their results. */
#include <string.h>

#include "backends/vulkan/collector/recording.h"
#include "guest/budget.h"
#include "guest/code.h"

/*
 * Both timestamps wait for all earlier work. One at the top of the pipe would charge a launch for
 * the time that it waited at a barrier.
 */
#define TIMESTAMP_STAGE VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT

/* NULL when there is no room for it. */
static struct gt_vk_mark *add_mark(struct gt_vk_buffer *buffer)
{
	static bool warned;
	struct gt_vk_device *device = buffer->device;
	bool has_room = GT_VK_RESERVE(buffer->marks);

	if (has_room && buffer->marks.count == buffer->blocks.list.count * GT_BLOCK_ROWS) {
		pthread_mutex_lock(&device->lock);
		has_room = gt_vk_blocks_add(device, &buffer->blocks);
		pthread_mutex_unlock(&device->lock);
	}
	if (!has_room && !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
		gt_collect_notice(GT_ERROR, "out-of-memory",
				  "launches are missing, because Vulkan had no memory for their "
				  "queries; choose fewer kernels with --kernel");
	return has_room ? &buffer->marks.items[buffer->marks.count++] : NULL;
}

/* The program's barriers make a parameter ready for the stage that reads it, and wait for that. */
static void copy_parameter(const struct gt_vk_buffer *buffer, uint32_t row, struct gt_vk_place from,
			   VkPipelineStageFlags stage, size_t offset, size_t size)
{
	const struct gt_vk_device *device = buffer->device;
	const VkMemoryBarrier visible = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, 0,
					 VK_ACCESS_TRANSFER_READ_BIT};
	const VkBufferCopy region = {
		from.offset, gt_vk_offset(&buffer->blocks, row, GT_COLUMN(parameters)) + offset,
		size};

	device->next.CmdPipelineBarrier(buffer->handle, stage, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1,
					&visible, 0, NULL, 0, NULL);
	device->next.CmdCopyBuffer(buffer->handle, from.buffer,
				   gt_vk_block_of(&buffer->blocks, row)->buffer, 1, &region);
	device->next.CmdPipelineBarrier(buffer->handle, VK_PIPELINE_STAGE_TRANSFER_BIT, stage, 0, 0,
					NULL, 0, NULL, 0, NULL);
}

/* Under conditional rendering, a launch is one only if the device found the condition met. */
static void copy_condition(const struct gt_vk_buffer *buffer, uint32_t row)
{
	struct gt_vk_mark *mark = &buffer->marks.items[row];

	if (!mark->heeds_condition || !buffer->now.condition || !buffer->now.condition_place.buffer)
		return;
	mark->condition = buffer->now.condition;
	copy_parameter(buffer, row, buffer->now.condition_place,
		       VK_PIPELINE_STAGE_CONDITIONAL_RENDERING_BIT_EXT,
		       offsetof(struct gt_vk_parameters, condition), sizeof(uint32_t));
}

struct gt_vk_history *gt_vk_history_of(const struct gt_collect_shape *shape)
{
	static struct gt_vk_history shared;
	struct gt_vk_history *history = gt_vk_find(VK_OBJECT_TYPE_UNKNOWN, shape, 0);

	if (!history)
		history = gt_vk_add(VK_OBJECT_TYPE_UNKNOWN, shape, 0, sizeof(*history));
	return history ? history : &shared;
}

/* Two queries of one type cannot be open together, and the program may open one inside a pass. */
static bool allows_statistics(const struct gt_vk_buffer *buffer, const struct gt_vk_work *work)
{
	const struct gt_vk_device *device = buffer->device;
	bool contested = __atomic_load_n(&device->program_has_statistics, __ATOMIC_RELAXED);

	if (!device->has_statistics || !work->allows_queries)
		return false;
	if (work->kind == GT_KERNEL)
		return work->is_compute && (!contested || !buffer->now.open_queries);
	return !contested && !device->has_mesh_shaders;
}

/* Whether a launch may turn out unlike the others of its shape, so that none stands for it. */
static bool is_unforeseen(const struct gt_vk_buffer *buffer, const struct gt_vk_work *work)
{
	return work->kind == GT_KERNEL &&
	       (!work->work_items || buffer->now.condition || buffer->now.inherits_condition);
}

/* They cost several times what the timestamps do, so only some launches get them. */
static enum gt_vk_query choose_statistics(const struct gt_vk_buffer *buffer,
					  const struct gt_vk_work *work,
					  const struct gt_collect_shape *shape)
{
	const struct gt_vk_device *device = buffer->device;

	if (!allows_statistics(buffer, work))
		return GT_NO_QUERY;
	if (!device->counts_all && !is_unforeseen(buffer, work)) {
		uint64_t number = __atomic_fetch_add(&gt_vk_history_of(shape)->statistics, 1,
						     __ATOMIC_RELAXED);

		if (device->per_kernel == (uint64_t)GT_SPREAD_LAUNCHES
			    ? !gt_spread_is_due(number)
			    : number >= device->per_kernel)
			return GT_NO_QUERY;
	}
	return work->kind == GT_KERNEL ? GT_COMPUTE_QUERY : GT_GRAPHICS_QUERY;
}

void gt_vk_mark_begin(struct gt_vk_buffer *buffer, const struct gt_vk_work *work)
{
	const struct gt_vk_device *device = buffer->device;
	struct gt_collect_shape *shape =
		gt_collect_shape_of_hash(device->collected, work->kind, work->name, work->code,
					 work->work_items, work->group_size);
	uint32_t row = buffer->marks.count, query = row % GT_BLOCK_ROWS;
	struct gt_vk_mark *mark = shape && shape->selected ? add_mark(buffer) : NULL;

	if (!mark)
		return;

	struct gt_vk_block *block = gt_vk_block_of(&buffer->blocks, row);

	*mark = (struct gt_vk_mark){.shape = shape,
				    .code = work->code,
				    .heeds_condition = work->heeds_condition,
				    .statistics = choose_statistics(buffer, work, shape),
				    .pass = GT_NO_PASS};
	mark->timed = device->families[buffer->pool->family].timestampValidBits &&
		      gt_vk_block_pool(device, block, GT_TIMESTAMPS, buffer->handle);
	if (mark->statistics != GT_NO_QUERY &&
	    !gt_vk_block_pool(device, block, mark->statistics, buffer->handle))
		mark->statistics = GT_NO_QUERY;
	if (work->sizes.buffer) {
		mark->indirect_name = gt_vk_keep_name(work->name ? work->name : "");
		if (work->group_size)
			memcpy(mark->group_size, work->group_size, sizeof(mark->group_size));
		copy_parameter(buffer, row, work->sizes, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
			       offsetof(struct gt_vk_parameters, groups),
			       sizeof(VkDispatchIndirectCommand));
	}
	copy_condition(buffer, row);
	gt_vk_counters_begin(buffer, mark, work);
	if (mark->statistics != GT_NO_QUERY)
		device->next.CmdBeginQuery(buffer->handle, block->pools[mark->statistics], query,
					   0);
	if (mark->timed)
		device->next.CmdWriteTimestamp(buffer->handle, TIMESTAMP_STAGE,
					       block->pools[GT_TIMESTAMPS], 2 * query);
	buffer->now.in_mark = true;
}

void gt_vk_mark_end(struct gt_vk_buffer *buffer)
{
	if (!buffer->now.in_mark)
		return;

	const struct gt_vk_device *device = buffer->device;
	uint32_t row = buffer->marks.count - 1, query = row % GT_BLOCK_ROWS;
	const struct gt_vk_mark *mark = &buffer->marks.items[row];
	const struct gt_vk_block *block = gt_vk_block_of(&buffer->blocks, row);

	if (mark->timed)
		device->next.CmdWriteTimestamp(buffer->handle, TIMESTAMP_STAGE,
					       block->pools[GT_TIMESTAMPS], 2 * query + 1);
	if (mark->statistics != GT_NO_QUERY)
		device->next.CmdEndQuery(buffer->handle, block->pools[mark->statistics], query);
	gt_vk_counters_end(buffer, mark);
	buffer->now.in_mark = false;
}

static bool has_query(const struct gt_vk_mark *mark, enum gt_vk_query kind)
{
	return !mark->borrowed && (kind == GT_TIMESTAMPS ? mark->timed : mark->statistics == kind);
}

/* Rows of one block. A wait for a query that was never written would not end. */
static void copy_results(const struct gt_vk_buffer *buffer, enum gt_vk_query kind, uint32_t row,
			 uint32_t count)
{
	const struct gt_vk_block *block = gt_vk_block_of(&buffer->blocks, row);
	uint32_t each = kind == GT_TIMESTAMPS ? 2 : 1, first = row % GT_BLOCK_ROWS;
	size_t stride = kind == GT_TIMESTAMPS ? sizeof(uint64_t) : sizeof(*block->page->statistics);
	VkDeviceSize offset = kind == GT_TIMESTAMPS
				      ? gt_vk_offset(&buffer->blocks, row, GT_COLUMN(ticks))
				      : gt_vk_offset(&buffer->blocks, row, GT_COLUMN(statistics));

	buffer->device->next.CmdCopyQueryPoolResults(
		buffer->handle, block->pools[kind], each * first, each * count, block->buffer,
		offset, stride, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

void gt_vk_marks_flush(struct gt_vk_buffer *buffer)
{
	uint32_t end = buffer->marks.count;

	if (buffer->now.suspended || buffer->now.flushed == end)
		return;
	for (enum gt_vk_query kind = 0; kind < GT_QUERY_KINDS; kind++) {
		for (uint32_t row = buffer->now.flushed; row < end;) {
			uint32_t count = 0;

			while (row + count < end &&
			       has_query(&buffer->marks.items[row + count], kind))
				if ((row + ++count) % GT_BLOCK_ROWS == 0)
					break;
			if (count)
				copy_results(buffer, kind, row, count);
			row += count ? count : 1;
		}
	}
	if (buffer->is_secondary)
		gt_vk_order_transfers(buffer->device, buffer->handle);
	else
		gt_vk_signal_done(buffer->device, buffer->handle, &buffer->blocks, end);
	buffer->now.flushed = end;
}

/* The rows are copied at once, since the same secondary buffer may come again. */
void gt_vk_marks_borrow(struct gt_vk_buffer *buffer, const struct gt_vk_buffer *secondary)
{
	uint32_t first = buffer->marks.count, count = 0;
	uint32_t readable = buffer->now.suspended ? 0 : secondary->now.flushed;

	for (struct gt_vk_mark *mark;
	     count < secondary->marks.count && (mark = add_mark(buffer));) {
		*mark = secondary->marks.items[count];
		mark->borrowed = true;
		if (count++ < readable)
			continue;
		mark->timed = false;
		mark->statistics = GT_NO_QUERY;
		mark->indirect_name = NULL;
		mark->condition = GT_ALWAYS;
	}
	for (uint32_t i = 0; i < secondary->steps.count; i++)
		gt_vk_add_step(buffer, first + secondary->steps.items[i].row,
			       secondary->steps.items[i].name);
	if (!count || !readable)
		return;
	gt_vk_copy_rows(buffer->device, buffer->handle, &secondary->blocks, &buffer->blocks, first,
			count < readable ? count : readable);
	gt_vk_order_transfers(buffer->device, buffer->handle);
	for (uint32_t i = 0; i < count && i < readable; i++)
		copy_condition(buffer, first + i);
}
