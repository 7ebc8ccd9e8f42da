/* The commands that launch work, and those that decide how we may surround it. */
#include <stdio.h>

#include "backends/vulkan/collector/recording.h"

#define NAME_ROOM 64

struct target {
	const struct gt_vk_device *device;
	struct gt_vk_buffer *buffer; /* NULL for one that we keep out of */
};

static struct target target_of(VkCommandBuffer handle)
{
	struct gt_vk_buffer *buffer = gt_vk_buffer_of(handle);

	return (struct target){buffer ? buffer->device : gt_vk_device_of(handle), buffer};
}

static void end_mark(struct target target)
{
	if (target.buffer && !target.buffer->now.suspended)
		gt_vk_mark_end(target.buffer);
}

static const char *given_name(const struct gt_vk_object *object)
{
	return object ? __atomic_load_n(&object->given_name, __ATOMIC_ACQUIRE) : NULL;
}

static const char *name_dispatch(const struct gt_vk_buffer *buffer,
				 const struct gt_vk_object *pipeline, char room[NAME_ROOM])
{
	const struct gt_trace_label *label = gt_vk_innermost(&buffer->now.labels);
	const char *name = given_name(pipeline);

	if (!name && pipeline)
		name = pipeline->own_name;
	if (name || label)
		return name ? name : label->name;
	if (!pipeline)
		return "(shader object)";
	snprintf(room, NAME_ROOM, "main_%08x", pipeline->hash);
	return room;
}

/* `groups` is NULL when they are in a buffer. */
static struct target begin_dispatch(VkCommandBuffer handle, const uint32_t *groups,
				    VkBuffer indirect, VkDeviceSize offset)
{
	struct target target = target_of(handle);

	if (!target.buffer)
		return target;

	const struct gt_vk_object *pipeline = gt_vk_find(VK_OBJECT_TYPE_PIPELINE, target.device,
							 (uint64_t)target.buffer->now.pipeline);
	char room[NAME_ROOM];
	uint64_t work_items[3];
	struct gt_vk_work work = {
		.kind = GT_KERNEL,
		.name = name_dispatch(target.buffer, pipeline, room),
		.group_size = pipeline && pipeline->group_size[0] ? pipeline->group_size : NULL,
		.indirect_offset = offset,
		.allows_queries = true};

	if (groups && work.group_size) {
		for (int axis = 0; axis < 3; axis++)
			work_items[axis] = groups[axis] * work.group_size[axis];
		work.work_items = work_items;
	}
	if (indirect && gt_vk_find(VK_OBJECT_TYPE_BUFFER, target.device, (uint64_t)indirect))
		work.indirect = indirect;
	gt_vk_mark_begin(target.buffer, &work);
	return target;
}

static void dispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
	struct target target = begin_dispatch(handle, (uint32_t[]){x, y, z}, VK_NULL_HANDLE, 0);

	target.device->next.CmdDispatch(handle, x, y, z);
	end_mark(target);
}

static void dispatch_base(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y, uint32_t base_z,
			  uint32_t x, uint32_t y, uint32_t z)
{
	struct target target = begin_dispatch(handle, (uint32_t[]){x, y, z}, VK_NULL_HANDLE, 0);

	target.device->next.CmdDispatchBase(handle, base_x, base_y, base_z, x, y, z);
	end_mark(target);
}

static void dispatch_indirect(VkCommandBuffer handle, VkBuffer sizes, VkDeviceSize offset)
{
	struct target target = begin_dispatch(handle, NULL, sizes, offset);

	target.device->next.CmdDispatchIndirect(handle, sizes, offset);
	end_mark(target);
}

static void bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
	struct target target = target_of(handle);

	if (target.buffer && point == VK_PIPELINE_BIND_POINT_COMPUTE)
		target.buffer->now.pipeline = pipeline;
	target.device->next.CmdBindPipeline(handle, point, pipeline);
}

static void bind_shaders(VkCommandBuffer handle, uint32_t count,
			 const VkShaderStageFlagBits *stages, const void *shaders)
{
	struct target target = target_of(handle);

	for (uint32_t i = 0; target.buffer && i < count; i++)
		if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT)
			target.buffer->now.pipeline = VK_NULL_HANDLE;
	target.device->next.CmdBindShadersEXT(handle, count, stages, shaders);
}

static void mark_pass(struct gt_vk_buffer *buffer, const char *name, VkExtent2D area,
		      bool allows_queries)
{
	const struct gt_trace_label *label = gt_vk_innermost(&buffer->now.labels);
	char room[NAME_ROOM];

	snprintf(room, sizeof(room), "render pass %ux%u", area.width, area.height);
	gt_vk_mark_begin(buffer, &(struct gt_vk_work){.kind = GT_RENDER_PASS,
						      .name = name    ? name
							      : label ? label->name
								      : room,
						      .allows_queries = allows_queries});
}

/* No query of ours may be open over a secondary buffer, which any later subpass may bring. */
static struct target start_pass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
				VkSubpassContents contents)
{
	struct target target = target_of(handle);
	const struct gt_vk_object *pass =
		gt_vk_find(VK_OBJECT_TYPE_RENDER_PASS, target.device, (uint64_t)info->renderPass);

	if (target.buffer)
		mark_pass(target.buffer, given_name(pass), info->renderArea.extent,
			  pass && pass->subpass_count == 1 &&
				  contents == VK_SUBPASS_CONTENTS_INLINE);
	return target;
}

static void begin_pass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
		       VkSubpassContents contents)
{
	start_pass(handle, info, contents).device->next.CmdBeginRenderPass(handle, info, contents);
}

static void begin_pass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
			const VkSubpassBeginInfo *subpass)
{
	start_pass(handle, info, subpass->contents)
		.device->next.CmdBeginRenderPass2(handle, info, subpass);
}

static void end_pass(VkCommandBuffer handle)
{
	struct target target = target_of(handle);

	target.device->next.CmdEndRenderPass(handle);
	end_mark(target);
}

static void end_pass2(VkCommandBuffer handle, const VkSubpassEndInfo *info)
{
	struct target target = target_of(handle);

	target.device->next.CmdEndRenderPass2(handle, info);
	end_mark(target);
}

/* The parts of a suspended pass are one launch. It has a time if they are all in one buffer. */
static void begin_rendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
	struct target target = target_of(handle);
	struct gt_vk_buffer *buffer = target.buffer;
	bool suspends = info->flags & VK_RENDERING_SUSPENDING_BIT;

	if (buffer && (info->flags & VK_RENDERING_RESUMING_BIT)) {
		buffer->now.resumes |= !buffer->now.suspended;
	} else if (buffer) {
		if (suspends)
			gt_vk_marks_flush(buffer);
		mark_pass(buffer, NULL, info->renderArea.extent, !info->flags);
	}
	if (buffer)
		buffer->now.suspended = suspends;
	target.device->next.CmdBeginRendering(handle, info);
}

static void end_rendering(VkCommandBuffer handle)
{
	struct target target = target_of(handle);

	target.device->next.CmdEndRendering(handle);
	end_mark(target);
}

static void end_rendering2(VkCommandBuffer handle, const void *info)
{
	struct target target = target_of(handle);

	target.device->next.CmdEndRendering2(handle, info);
	end_mark(target);
}

static void execute_one(struct gt_vk_buffer *buffer, VkCommandBuffer handle)
{
	const struct gt_vk_buffer *secondary = gt_vk_buffer_of(handle);
	bool is_split = secondary && (secondary->now.resumes || secondary->now.suspended);

	if (is_split && !secondary->now.resumes)
		gt_vk_marks_flush(buffer);
	buffer->device->next.CmdExecuteCommands(buffer->handle, 1, &handle);
	if (is_split) {
		buffer->now.resumes |= secondary->now.resumes && !buffer->now.suspended;
		buffer->now.suspended = secondary->now.suspended;
		if (buffer->now.in_mark)
			buffer->marks.items[buffer->marks.count - 1].timed = false;
		buffer->now.in_mark = false;
	}
	if (secondary)
		gt_vk_marks_borrow(buffer, secondary);
}

static void execute(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
	struct target target = target_of(handle);

	if (!target.buffer)
		target.device->next.CmdExecuteCommands(handle, count, secondaries);
	for (uint32_t i = 0; target.buffer && i < count; i++)
		execute_one(target.buffer, secondaries[i]);
}

static const struct gt_vk_device *count_query(VkCommandBuffer handle, int change)
{
	struct target target = target_of(handle);

	if (target.buffer)
		target.buffer->now.open_queries += change;
	return target.device;
}

static void begin_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
			VkQueryControlFlags flags)
{
	count_query(handle, 1)->next.CmdBeginQuery(handle, pool, query, flags);
}

static void end_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
	count_query(handle, -1)->next.CmdEndQuery(handle, pool, query);
}

static void begin_indexed_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
				VkQueryControlFlags flags, uint32_t index)
{
	count_query(handle, 1)->next.CmdBeginQueryIndexedEXT(handle, pool, query, flags, index);
}

static void end_indexed_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
			      uint32_t index)
{
	count_query(handle, -1)->next.CmdEndQueryIndexedEXT(handle, pool, query, index);
}

const struct gt_vk_hook gt_vk_command_hooks[] = {
	GT_HOOK(CmdDispatch, dispatch),
	GT_HOOK(CmdDispatchBase, dispatch_base),
	GT_HOOK(CmdDispatchIndirect, dispatch_indirect),
	GT_HOOK(CmdBindPipeline, bind_pipeline),
	{"CmdBindShadersEXT", (PFN_vkVoidFunction)bind_shaders},
	GT_HOOK(CmdBeginRenderPass, begin_pass),
	GT_HOOK(CmdBeginRenderPass2, begin_pass2),
	GT_HOOK(CmdEndRenderPass, end_pass),
	GT_HOOK(CmdEndRenderPass2, end_pass2),
	GT_HOOK(CmdBeginRendering, begin_rendering),
	GT_HOOK(CmdEndRendering, end_rendering),
	{"CmdEndRendering2", (PFN_vkVoidFunction)end_rendering2},
	{"CmdEndRendering2EXT", (PFN_vkVoidFunction)end_rendering2},
	GT_HOOK(CmdExecuteCommands, execute),
	GT_HOOK(CmdBeginQuery, begin_query),
	GT_HOOK(CmdEndQuery, end_query),
	GT_HOOK(CmdBeginQueryIndexedEXT, begin_indexed_query),
	GT_HOOK(CmdEndQueryIndexedEXT, end_indexed_query),
	{0},
};
