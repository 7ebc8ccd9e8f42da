/* The calls after which a program knows that its work has ended, and may end itself. */
#include "backends/vulkan/collector/submissions.h"
#include "base/shared/clock.h"

struct wait {
	struct gt_vk_device *device;
	int64_t start_ns;
};

static struct wait begin(const void *dispatchable)
{
	return (struct wait){gt_vk_device_of(dispatchable),
			     gt_trace_is_on() ? gt_real_now_ns() : 0};
}

/* A poll has no name, and stays off the timeline. */
static VkResult end(struct wait wait, const char *name, VkResult result)
{
	if (name)
		gt_trace_call(GT_SPAN_WAIT, name, wait.start_ns, 0);
	gt_vk_harvest(wait.device, result ? GT_IN_PASSING : GT_AFTER_WAIT);
	return result;
}

static VkResult wait_for_fences(VkDevice handle, uint32_t count, const VkFence *fences,
				VkBool32 all, uint64_t timeout)
{
	struct wait wait = begin(handle);

	return end(wait, timeout ? "vkWaitForFences" : NULL,
		   wait.device->next.WaitForFences(handle, count, fences, all, timeout));
}

static VkResult get_fence_status(VkDevice handle, VkFence fence)
{
	struct wait wait = begin(handle);

	return end(wait, NULL, wait.device->next.GetFenceStatus(handle, fence));
}

static VkResult wait_for_semaphores(VkDevice handle, const VkSemaphoreWaitInfo *info,
				    uint64_t timeout)
{
	struct wait wait = begin(handle);

	return end(wait, timeout ? "vkWaitSemaphores" : NULL,
		   wait.device->next.WaitSemaphores(handle, info, timeout));
}

static VkResult get_semaphore_value(VkDevice handle, VkSemaphore semaphore, uint64_t *value)
{
	struct wait wait = begin(handle);

	return end(wait, NULL,
		   wait.device->next.GetSemaphoreCounterValue(handle, semaphore, value));
}

static VkResult wait_for_queue(VkQueue queue)
{
	struct wait wait = begin(queue);

	return end(wait, "vkQueueWaitIdle", wait.device->next.QueueWaitIdle(queue));
}

static VkResult wait_for_device(VkDevice handle)
{
	struct wait wait = begin(handle);

	return end(wait, "vkDeviceWaitIdle", wait.device->next.DeviceWaitIdle(handle));
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *info)
{
	struct wait wait = begin(queue);
	VkResult result = wait.device->next.QueuePresentKHR(queue, info);

	gt_trace_call(GT_SPAN_CALL, "vkQueuePresentKHR", wait.start_ns, 0);
	return result;
}

const struct gt_vk_hook gt_vk_wait_hooks[] = {
	GT_HOOK(WaitForFences, wait_for_fences),
	GT_HOOK(GetFenceStatus, get_fence_status),
	GT_HOOK(WaitSemaphores, wait_for_semaphores),
	GT_HOOK(GetSemaphoreCounterValue, get_semaphore_value),
	GT_HOOK(QueueWaitIdle, wait_for_queue),
	GT_HOOK(DeviceWaitIdle, wait_for_device),
	GT_HOOK(QueuePresentKHR, present),
	{0},
};
