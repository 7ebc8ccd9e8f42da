/* The GPUs of this process, by CUDA's ordinal. */
#include <dlfcn.h>
#include <pthread.h>

#include "backends/nvidia/api.h"
#include "backends/nvidia/collector/collector.h"
#include "base/shared/clock.h"
#include "guest/wakeup.h"

#define MOST_GPUS 256
#define FIRST_RETRY_NS (2000 * GT_NS_PER_MS)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_gpu gpus[MOST_GPUS];

static void describe(struct gt_gpu *gpu, int ordinal)
{
	struct gt_nvidia_identity identity;

	if (!gt_nvidia_identify(&identity, ordinal))
		return;

	struct gt_collect_device *device = gt_collect_device(&(struct gt_device_description){
		.key = identity.key, .vendor = "nvidia", .name = identity.name});

	if (device)
		gt_limits_on_gpu(device, identity.name, ordinal);
	/* CUPTI opens its counting library in a way on which AddressSanitizer ends the program. */
	if (device && device->pass_count && dlsym(RTLD_DEFAULT, "__asan_init")) {
		gpu->cannot_count = true;
		gt_collect_caveat(device, NULL, NULL, GT_NOT_COLLECTED,
				  "CUPTI cannot count in a program built with AddressSanitizer");
	}
	if (device) {
		device->rings_itself = true;
		device->launch_cost_ns = 0; /* window.c measures it */
	}
	if (device && device->sampled) {
		gt_copies_start_for_sampler();
		gt_clock_readers_watch();
	}
	pthread_mutex_lock(&lock);
	gpu->ordinal = ordinal;
	__atomic_store_n(&gpu->device, device, __ATOMIC_RELEASE);
	pthread_mutex_unlock(&lock);
}

struct gt_gpu *gt_gpu_by_ordinal(uint32_t ordinal)
{
	if (ordinal >= MOST_GPUS)
		return NULL;

	struct gt_gpu *gpu = &gpus[ordinal];

	if (!__atomic_load_n(&gpu->device, __ATOMIC_ACQUIRE))
		describe(gpu, (int)ordinal);
	return gpu->device ? gpu : NULL;
}

struct gt_gpu *gt_gpu_of_context(CUcontext context)
{
	uint32_t ordinal;

	return gt_nv.cuptiGetDeviceId(context, &ordinal) ? NULL : gt_gpu_by_ordinal(ordinal);
}

bool gt_gpu_can_count(const struct gt_gpu *gpu)
{
	return gpu->device->pass_count && !gpu->cannot_count &&
	       (!gpu->retry_at_ns || gt_now_ns() >= gpu->retry_at_ns);
}

void gt_gpu_fail(struct gt_gpu *gpu, CUptiResult result, const char *doing)
{
	struct gt_nvidia_trouble trouble = gt_nvidia_trouble(result);

	gt_collect_caveat(gpu->device, NULL, NULL, GT_NOT_COLLECTED, trouble.cause);
	gt_collect_notice(GT_WARNING, trouble.code,
			  "%s (%s while %s), so launches are timed but not counted; %s",
			  trouble.cause, gt_cupti_result_name(result), doing, trouble.remedy);
	if (result != CUPTI_ERROR_HARDWARE_BUSY) {
		gpu->cannot_count = true;
		return;
	}
	gpu->retry_wait_ns = gpu->retry_wait_ns ? 4 * gpu->retry_wait_ns : FIRST_RETRY_NS;
	gpu->retry_at_ns = gt_now_ns() + gpu->retry_wait_ns;
}

void gt_gpus_forget_context(CUcontext context)
{
	for (size_t i = 0; i < MOST_GPUS; i++)
		gt_profiler_forget_context(&gpus[i], context);
}

void gt_gpus_leave(void)
{
	for (size_t i = 0; i < MOST_GPUS; i++)
		if (gpus[i].device)
			gt_wakeup_leave(gpus[i].device);
}
