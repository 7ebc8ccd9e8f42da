/* Render passes, and the commands that decide how we may surround work. */
#include <stdio.h>

#include "backends/vulkan/collector/recording.h"

#define NAME_ROOM 64

struct target {
	struct gt_vk_device *device;
	struct gt_vk_buffer *buffer; /* NULL for one that we keep out of */
};

static struct target target_of(VkCommandBuffer handle)
{
	struct gt_vk_buffer *buffer = gt_vk_buffer_of(handle);

	return (struct target){gt_vk_device_for(buffer, handle), buffer};
}

static void end_mark(struct target target)
{
	if (target.buffer)
		target.buffer->now.in_pass = false;
	if (target.buffer && !target.buffer->now.suspended)
		gt_vk_mark_end(target.buffer);
}

static void mark_pass(struct gt_vk_buffer *buffer, const char *name, VkExtent2D area,
		      bool allows_queries)
{
	const struct gt_trace_label *label = gt_vk_innermost(&buffer->now.labels);
	char room[NAME_ROOM];

	buffer->now.in_pass = true;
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
		mark_pass(target.buffer, gt_vk_given_name(pass), info->renderArea.extent,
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
		buffer->now.in_pass = true;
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
	if (secondary)
		gt_vk_counters_before_secondary(buffer, secondary);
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

static void set_condition(struct target target, VkFlags flags, struct gt_vk_place place)
{
	if (!target.buffer)
		return;
	target.buffer->now.condition =
		flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT ? GT_IF_ZERO : GT_IF_SET;
	target.buffer->now.condition_place = place;
}

static void begin_condition(VkCommandBuffer handle, const VkConditionalRenderingBeginInfoEXT *info)
{
	struct target target = target_of(handle);

	set_condition(target, info->flags,
		      gt_vk_place_in(target.device, info->buffer, info->offset));
	target.device->next.CmdBeginConditionalRenderingEXT(handle, info);
}

static void begin_condition2(VkCommandBuffer handle, const struct gt_vk_address_info *info)
{
	struct target target = target_of(handle);

	set_condition(target, info->flags,
		      gt_vk_place_at(target.device, info->address, sizeof(uint32_t)));
	target.device->next.CmdBeginConditionalRendering2EXT(handle, info);
}

static void end_condition(VkCommandBuffer handle)
{
	struct target target = target_of(handle);

	if (target.buffer)
		target.buffer->now.condition = GT_ALWAYS;
	target.device->next.CmdEndConditionalRenderingEXT(handle);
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
	GT_HOOK(CmdBeginRenderPass, begin_pass),
	GT_HOOK(CmdBeginRenderPass2, begin_pass2),
	GT_HOOK(CmdEndRenderPass, end_pass),
	GT_HOOK(CmdEndRenderPass2, end_pass2),
	GT_HOOK(CmdBeginRendering, begin_rendering),
	GT_HOOK(CmdEndRendering, end_rendering),
	GT_NEWER_HOOK(CmdEndRendering2, end_rendering2),
	{"CmdEndRendering2EXT", (PFN_vkVoidFunction)end_rendering2},
	GT_HOOK(CmdExecuteCommands, execute),
	GT_HOOK(CmdBeginConditionalRenderingEXT, begin_condition),
	GT_NEWER_HOOK(CmdBeginConditionalRendering2EXT, begin_condition2),
	GT_HOOK(CmdEndConditionalRenderingEXT, end_condition),
	GT_HOOK(CmdBeginQuery, begin_query),
	GT_HOOK(CmdEndQuery, end_query),
	GT_HOOK(CmdBeginQueryIndexedEXT, begin_indexed_query),
	GT_HOOK(CmdEndQueryIndexedEXT, end_indexed_query),
	{0},
};
