/*
 * Debug labels, which are Vulkan's ranges. Those of a command buffer may end in a later buffer, so
 * they are kept as steps and played at each submission.
 */
#include "backends/vulkan/collector/submissions.h"
#include "base/shared/clock.h"

const struct gt_trace_label *gt_vk_innermost(const struct gt_vk_labels *labels)
{
	uint32_t depth = labels->depth < GT_DEEPEST_LABEL ? labels->depth : GT_DEEPEST_LABEL;

	return depth ? labels->open[depth - 1] : NULL;
}

/* Gives the name as it is kept. */
static const char *push(struct gt_vk_labels *labels, const char *name)
{
	const struct gt_trace_label *label = gt_trace_label(gt_vk_innermost(labels), name);

	if (labels->depth < GT_DEEPEST_LABEL) {
		labels->open[labels->depth] = label;
		labels->start_ns[labels->depth] = gt_trace_is_on() ? gt_real_now_ns() : 0;
	}
	labels->depth++;
	return label ? label->name : "";
}

/* On the timeline a label lasts as long as the host took over it. */
static void pop(struct gt_vk_labels *labels)
{
	if (labels->depth && --labels->depth < GT_DEEPEST_LABEL && gt_trace_is_on())
		gt_trace_span(GT_SPAN_TASK, labels->open[labels->depth], gt_trace_thread(),
			      labels->start_ns[labels->depth], gt_real_now_ns(), 0);
}

void gt_vk_add_step(struct gt_vk_buffer *buffer, uint32_t row, const char *name)
{
	if (GT_VK_RESERVE(buffer->steps))
		buffer->steps.items[buffer->steps.count++] = (struct gt_vk_step){row, name};
}

static const struct gt_vk_device *open_in_buffer(VkCommandBuffer handle, const char *name)
{
	struct gt_vk_buffer *buffer = gt_vk_buffer_of(handle);

	if (buffer)
		gt_vk_add_step(buffer, buffer->marks.count, push(&buffer->now.labels, name));
	return gt_vk_device_of(handle);
}

static const struct gt_vk_device *close_in_buffer(VkCommandBuffer handle)
{
	struct gt_vk_buffer *buffer = gt_vk_buffer_of(handle);

	if (buffer) {
		pop(&buffer->now.labels);
		gt_vk_add_step(buffer, buffer->marks.count, NULL);
	}
	return gt_vk_device_of(handle);
}

/* A driver may leave these to the loader, which then has no function below us. */
#define PASS_ON(device, function, ...)                                                             \
	do {                                                                                       \
		const struct gt_vk_device *owner = (device);                                       \
                                                                                                   \
		if (owner->next.function)                                                          \
			owner->next.function(__VA_ARGS__);                                         \
	} while (0)

static void begin_label(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
	PASS_ON(open_in_buffer(handle, label->pLabelName), CmdBeginDebugUtilsLabelEXT, handle,
		label);
}

static void end_label(VkCommandBuffer handle)
{
	PASS_ON(close_in_buffer(handle), CmdEndDebugUtilsLabelEXT, handle);
}

static void begin_marker(VkCommandBuffer handle, const VkDebugMarkerMarkerInfoEXT *marker)
{
	PASS_ON(open_in_buffer(handle, marker->pMarkerName), CmdDebugMarkerBeginEXT, handle,
		marker);
}

static void end_marker(VkCommandBuffer handle)
{
	PASS_ON(close_in_buffer(handle), CmdDebugMarkerEndEXT, handle);
}

static void begin_queue_label(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
	struct gt_vk_device *device = gt_vk_device_of(handle);
	struct gt_vk_queue *queue = gt_vk_queue_of(device, handle);

	if (queue) {
		push(&queue->labels, label->pLabelName);
		if (queue->labels.depth <= GT_DEEPEST_LABEL)
			gt_range_count(gt_vk_innermost(&queue->labels));
	}
	PASS_ON(device, QueueBeginDebugUtilsLabelEXT, handle, label);
}

static void end_queue_label(VkQueue handle)
{
	struct gt_vk_device *device = gt_vk_device_of(handle);
	struct gt_vk_queue *queue = gt_vk_queue_of(device, handle);

	if (queue)
		pop(&queue->labels);
	PASS_ON(device, QueueEndDebugUtilsLabelEXT, handle);
}

static void insert_queue_label(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
	gt_range_mark(label->pLabelName);
	PASS_ON(gt_vk_device_of(handle), QueueInsertDebugUtilsLabelEXT, handle, label);
}

const struct gt_vk_hook gt_vk_label_hooks[] = {
	GT_HOOK(CmdBeginDebugUtilsLabelEXT, begin_label),
	GT_HOOK(CmdEndDebugUtilsLabelEXT, end_label),
	GT_HOOK(CmdDebugMarkerBeginEXT, begin_marker),
	GT_HOOK(CmdDebugMarkerEndEXT, end_marker),
	GT_HOOK(QueueBeginDebugUtilsLabelEXT, begin_queue_label),
	GT_HOOK(QueueEndDebugUtilsLabelEXT, end_queue_label),
	GT_HOOK(QueueInsertDebugUtilsLabelEXT, insert_queue_label),
	{0},
};
