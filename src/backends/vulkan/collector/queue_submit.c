/* vkQueueSubmit: each command buffer starts a submission, and our own are put around it. */
#include <stdlib.h>

#include "backends/vulkan/collector/submissions.h"
#include "base/shared/clock.h"

/* With a reset before it and a readback after it. */
#define MOST_ENCLOSED 3

struct call {
	struct gt_vk_device *device;
	struct gt_vk_queue *queue;
	uint64_t id;
	int64_t start_ns;
	void *memory; /* for the changed batches, and then their buffers */
};

/* False when the call must go as it is. Otherwise it holds the device's lock. */
static bool begin(struct call *call, VkQueue handle, size_t room)
{
	*call = (struct call){.device = gt_vk_device_of(handle),
			      .id = gt_trace_next_call(),
			      .start_ns = gt_real_now_ns()};
	if (!gt_collect_is_attached())
		return false;
	call->queue = gt_vk_queue_of(call->device, handle);
	call->memory = call->queue ? malloc(room + 1) : NULL;
	if (!call->memory)
		return false;
	gt_vk_harvest(call->device, GT_IN_PASSING);
	pthread_mutex_lock(&call->device->lock);
	return true;
}

static VkResult end(struct call *call, const char *name, VkResult result)
{
	/* With a lost device the work was taken, and its launches are missed. */
	if (result && result != VK_ERROR_DEVICE_LOST && call->memory) {
		pthread_mutex_lock(&call->device->lock);
		gt_vk_submissions_cancel(call->queue, call->id);
		gt_vk_submissions_watch(call->device);
		pthread_mutex_unlock(&call->device->lock);
	}
	free(call->memory);
	gt_trace_call(GT_SPAN_CALL, name, call->start_ns, call->id);
	return result;
}

/* Starts the submission, and gives what to submit in place of the buffer. */
static uint32_t enclose(const struct call *call, VkCommandBuffer handle, bool may_follow,
			VkCommandBuffer out[MOST_ENCLOSED])
{
	struct gt_vk_buffer *buffer = gt_vk_buffer_of(handle);
	VkCommandBuffer reset =
		buffer && buffer->device->counters ? gt_vk_query_reset(buffer) : NULL;
	const struct gt_vk_submission *submission =
		buffer ? gt_vk_submission_start(call->queue, buffer, call->id, may_follow) : NULL;
	uint32_t count = 0;

	if (reset)
		out[count++] = reset;
	out[count++] = handle;
	if (submission && submission->readback)
		out[count++] = submission->readback->commands;
	return count;
}

/*
 * Gives the number of batches that it becomes. One that has a mask for each buffer cannot grow, so
 * its resets go before it in a batch of their own.
 */
static uint32_t enclose_batch(const struct call *call, const VkSubmitInfo *asked,
			      VkSubmitInfo *batches, VkCommandBuffer *buffers)
{
	static const VkSubmitInfo plain = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO};
	bool is_fixed = gt_vk_chained(asked->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
	uint32_t count = 0;

	for (uint32_t i = 0; i < asked->commandBufferCount; i++)
		count += enclose(call, asked->pCommandBuffers[i], !is_fixed, buffers + count) -
			 is_fixed;
	batches[0] = is_fixed ? plain : *asked;
	batches[0].commandBufferCount = count;
	batches[0].pCommandBuffers = buffers;
	if (is_fixed)
		batches[count != 0] = *asked;
	return is_fixed && count ? 2 : 1;
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *asked, VkFence fence)
{
	struct call call;
	size_t room = 0;

	for (uint32_t i = 0; i < count; i++)
		room += 2 * sizeof(*asked) +
			asked[i].commandBufferCount * sizeof(VkCommandBuffer[MOST_ENCLOSED]);
	if (begin(&call, queue, room)) {
		VkSubmitInfo *batches = call.memory;
		VkCommandBuffer *buffers = (void *)(batches + 2 * count);
		uint32_t made = 0;

		for (uint32_t i = 0; i < count; i++) {
			made += enclose_batch(&call, &asked[i], batches + made, buffers);
			buffers += MOST_ENCLOSED * asked[i].commandBufferCount;
		}
		pthread_mutex_unlock(&call.device->lock);
		asked = batches;
		count = made;
	}
	return end(&call, "vkQueueSubmit",
		   call.device->next.QueueSubmit(queue, count, asked, fence));
}

static void enclose_batch2(const struct call *call, const VkSubmitInfo2 *asked,
			   VkSubmitInfo2 *batch, VkCommandBufferSubmitInfo *infos)
{
	*batch = *asked;
	batch->commandBufferInfoCount = 0;
	batch->pCommandBufferInfos = infos;
	for (uint32_t i = 0; i < asked->commandBufferInfoCount; i++) {
		const VkCommandBufferSubmitInfo *own = &asked->pCommandBufferInfos[i];
		VkCommandBuffer buffers[MOST_ENCLOSED];
		uint32_t count = enclose(call, own->commandBuffer, true, buffers);

		for (uint32_t each = 0; each < count; each++)
			infos[batch->commandBufferInfoCount++] = (VkCommandBufferSubmitInfo){
				own->sType, buffers[each] == own->commandBuffer ? own->pNext : NULL,
				buffers[each], own->deviceMask};
	}
}

static VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *asked, VkFence fence)
{
	struct call call;
	size_t room = 0;

	for (uint32_t i = 0; i < count; i++)
		room += sizeof(*asked) + asked[i].commandBufferInfoCount *
						 sizeof(VkCommandBufferSubmitInfo[MOST_ENCLOSED]);
	if (begin(&call, queue, room)) {
		VkSubmitInfo2 *batches = call.memory;
		VkCommandBufferSubmitInfo *infos = (void *)(batches + count);

		for (uint32_t i = 0; i < count; i++) {
			enclose_batch2(&call, &asked[i], &batches[i], infos);
			infos += batches[i].commandBufferInfoCount;
		}
		pthread_mutex_unlock(&call.device->lock);
		asked = batches;
	}
	return end(&call, "vkQueueSubmit2",
		   call.device->next.QueueSubmit2(queue, count, asked, fence));
}

const struct gt_vk_hook gt_vk_submit_hooks[] = {
	GT_HOOK(QueueSubmit, submit),
	GT_HOOK(QueueSubmit2, submit2),
	{0},
};
