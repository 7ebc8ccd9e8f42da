/* Submissions: each command buffer starts a flight, and our own are put around it. */
#include <stdlib.h>

#include "backends/vulkan/collector/flights.h"
#include "base/shared/clock.h"

/* With a herald before it and a courier after it. */
#define MOST_ESCORTED 3

struct submission {
	struct gt_vk_device *device;
	struct gt_vk_queue *queue;
	uint64_t call;
	int64_t start_ns;
	void *memory; /* for the changed batches, and then their buffers */
};

/* False when the submission must go as it is. Otherwise it holds the device's lock. */
static bool begin(struct submission *submission, VkQueue handle, size_t room)
{
	*submission = (struct submission){.device = gt_vk_device_of(handle),
					  .call = gt_trace_next_call(),
					  .start_ns = gt_real_now_ns()};
	if (!gt_collect_is_attached())
		return false;
	submission->queue = gt_vk_queue_of(submission->device, handle);
	submission->memory = submission->queue ? malloc(room + 1) : NULL;
	if (!submission->memory)
		return false;
	gt_vk_harvest(submission->device, GT_IN_PASSING);
	pthread_mutex_lock(&submission->device->lock);
	return true;
}

static VkResult end(struct submission *submission, const char *name, VkResult result)
{
	/* With a lost device the work was taken, and its launches are missed. */
	if (result && result != VK_ERROR_DEVICE_LOST && submission->memory) {
		pthread_mutex_lock(&submission->device->lock);
		gt_vk_flights_cancel(submission->queue, submission->call);
		gt_vk_flights_watch(submission->device);
		pthread_mutex_unlock(&submission->device->lock);
	}
	free(submission->memory);
	gt_trace_call(GT_SPAN_CALL, name, submission->start_ns, submission->call);
	return result;
}

/* Starts the flight, and gives what to submit in place of the buffer. */
static uint32_t escort(const struct submission *submission, VkCommandBuffer handle, bool may_follow,
		       VkCommandBuffer out[MOST_ESCORTED])
{
	struct gt_vk_buffer *buffer = gt_vk_buffer_of(handle);
	VkCommandBuffer herald = buffer && buffer->device->counters ? gt_vk_herald(buffer) : NULL;
	const struct gt_vk_flight *flight =
		buffer ? gt_vk_flight_start(submission->queue, buffer, submission->call, may_follow)
		       : NULL;
	uint32_t count = 0;

	if (herald)
		out[count++] = herald;
	out[count++] = handle;
	if (flight && flight->courier)
		out[count++] = flight->courier->commands;
	return count;
}

/*
 * Gives the number of batches that it becomes. One that has a mask for each buffer cannot grow, so
 * its heralds go before it in a batch of their own.
 */
static uint32_t escort_batch(const struct submission *submission, const VkSubmitInfo *asked,
			     VkSubmitInfo *batches, VkCommandBuffer *buffers)
{
	static const VkSubmitInfo plain = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO};
	bool is_fixed = gt_vk_chained(asked->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
	uint32_t count = 0;

	for (uint32_t i = 0; i < asked->commandBufferCount; i++)
		count += escort(submission, asked->pCommandBuffers[i], !is_fixed, buffers + count) -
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
	struct submission submission;
	size_t room = 0;

	for (uint32_t i = 0; i < count; i++)
		room += 2 * sizeof(*asked) +
			asked[i].commandBufferCount * sizeof(VkCommandBuffer[MOST_ESCORTED]);
	if (begin(&submission, queue, room)) {
		VkSubmitInfo *batches = submission.memory;
		VkCommandBuffer *buffers = (void *)(batches + 2 * count);
		uint32_t made = 0;

		for (uint32_t i = 0; i < count; i++) {
			made += escort_batch(&submission, &asked[i], batches + made, buffers);
			buffers += MOST_ESCORTED * asked[i].commandBufferCount;
		}
		pthread_mutex_unlock(&submission.device->lock);
		asked = batches;
		count = made;
	}
	return end(&submission, "vkQueueSubmit",
		   submission.device->next.QueueSubmit(queue, count, asked, fence));
}

static void escort_batch2(const struct submission *submission, const VkSubmitInfo2 *asked,
			  VkSubmitInfo2 *batch, VkCommandBufferSubmitInfo *infos)
{
	*batch = *asked;
	batch->commandBufferInfoCount = 0;
	batch->pCommandBufferInfos = infos;
	for (uint32_t i = 0; i < asked->commandBufferInfoCount; i++) {
		const VkCommandBufferSubmitInfo *own = &asked->pCommandBufferInfos[i];
		VkCommandBuffer buffers[MOST_ESCORTED];
		uint32_t count = escort(submission, own->commandBuffer, true, buffers);

		for (uint32_t each = 0; each < count; each++)
			infos[batch->commandBufferInfoCount++] = (VkCommandBufferSubmitInfo){
				own->sType, buffers[each] == own->commandBuffer ? own->pNext : NULL,
				buffers[each], own->deviceMask};
	}
}

static VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *asked, VkFence fence)
{
	struct submission submission;
	size_t room = 0;

	for (uint32_t i = 0; i < count; i++)
		room += sizeof(*asked) + asked[i].commandBufferInfoCount *
						 sizeof(VkCommandBufferSubmitInfo[MOST_ESCORTED]);
	if (begin(&submission, queue, room)) {
		VkSubmitInfo2 *batches = submission.memory;
		VkCommandBufferSubmitInfo *infos = (void *)(batches + count);

		for (uint32_t i = 0; i < count; i++) {
			escort_batch2(&submission, &asked[i], &batches[i], infos);
			infos += batches[i].commandBufferInfoCount;
		}
		pthread_mutex_unlock(&submission.device->lock);
		asked = batches;
	}
	return end(&submission, "vkQueueSubmit2",
		   submission.device->next.QueueSubmit2(queue, count, asked, fence));
}

const struct gt_vk_hook gt_vk_submit_hooks[] = {
	GT_HOOK(QueueSubmit, submit),
	GT_HOOK(QueueSubmit2, submit2),
	{0},
};
