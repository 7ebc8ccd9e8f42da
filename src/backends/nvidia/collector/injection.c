/* The collector's start, called by the driver, and its end. */
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/nvidia/collector/collector.h"
#include "backends/nvidia/collector/sharing.h"
#include "backends/nvidia/collector/trace.h"
#include "base/shared/clock.h"
#include "guest/flush_thread.h"

#define FLUSH_EVERY_NS (100 * GT_NS_PER_MS)

GT_EXPORT int InitializeInjection(void);

_Thread_local int gt_own_calls;

/* NULL when another tool has CUPTI's callbacks. */
static CUpti_SubscriberHandle subscriber;

static int64_t next_flush_ns;

void gt_flush_soon(void)
{
	__atomic_store_n(&next_flush_ns, 0, __ATOMIC_RELAXED);
	gt_flush_thread_wake();
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource)
{
	if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED)
		gt_limits_on_module(resource->resourceDescriptor);
	/* The wait for a sampler belongs here, where no program starts a timer. */
	else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
		gt_gpu_of_context(resource->context);
	else
		gt_kernels_forget_handles();
	if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
		gt_window_forget_context(resource->context);
}

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
			const void *data)
{
	(void)unused;
	if (gt_own_calls || !gt_collect_is_attached())
		return;
	gt_own_calls++;
	if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
		on_resource(id, data);
	} else if (domain == CUPTI_CB_DOMAIN_DRIVER_API && !gt_launches_on_call(id, data)) {
		gt_waits_on_call(id, data);
		gt_timers_on_call(id, data);
		gt_kernels_on_call(id, data);
		gt_limits_on_call(id, data);
	}
	gt_calls_on_call(domain, id, data);
	gt_own_calls--;
}

/* Writes out what a program that has gone quiet, or hangs, would otherwise keep. */
static bool flush(void *unused, bool exiting)
{

	(void)unused;
	if (exiting || gt_now_ns() < __atomic_load_n(&next_flush_ns, __ATOMIC_RELAXED))
		return false;
	__atomic_store_n(&next_flush_ns, gt_now_ns() + FLUSH_EVERY_NS, __ATOMIC_RELAXED);
	gt_own_calls++;
	gt_window_close(FLUSH_EVERY_NS, 0);
	gt_activity_flush(false);
	gt_takeover_look();
	gt_own_calls--;

	return false;
}

static void finish(void)
{
	if (!gt_collect_is_attached())
		return;
	gt_window_shut_down();
	gt_activity_flush(true);
	gt_gpus_leave();
	gt_sharing_finish();
}

static int note_loaded_cupti(struct dl_phdr_info *library, size_t size, void *path)
{
	const char *slash = strrchr(library->dlpi_name, '/');

	(void)size;
	if (!slash || strncmp(slash, "/libcupti.so", strlen("/libcupti.so")) != 0)
		return 0;
	snprintf(path, PATH_MAX, "%s", library->dlpi_name);
	return 1;
}

static bool start_timing(const char *path)
{
	CUptiResult result = gt_nvidia_load_cupti(path) ? gt_sharing_start(&subscriber, on_callback)
							: CUPTI_ERROR_NOT_COMPATIBLE;

	if (!result && (result = gt_activity_start()) && subscriber)
		gt_nv.cuptiUnsubscribe(subscriber);

	struct gt_nvidia_trouble trouble = gt_nvidia_trouble(result);

	if (result)
		gt_collect_notice(GT_WARNING, trouble.code, "%s could not time kernels: %s; %s",
				  path, trouble.cause, trouble.remedy);
	return !result;
}

/* Two copies of CUPTI must not both be at work, so one that the program has loaded comes first. */
static bool find_cupti(void)
{
	const char *chosen = getenv("GPUTALLY_CUPTI"), *list = gt_collect_config(GT_CONFIG_CUPTI);
	char path[PATH_MAX];

	if (!(chosen && *chosen) && dl_iterate_phdr(note_loaded_cupti, path) && start_timing(path))
		return true;
	for (size_t length; list && (length = strcspn(list, ":"));
	     list += length + !!list[length]) {
		snprintf(path, sizeof(path), "%.*s", (int)length, list);
		if (start_timing(path))
			return true;
	}
	return false;
}

static void subscribe(void)
{
	gt_launches_subscribe(subscriber);
	gt_waits_subscribe(subscriber);
	gt_timers_subscribe(subscriber);
	gt_kernels_subscribe(subscriber);
	gt_nv.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
				  CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
	gt_calls_subscribe(subscriber);
	gt_limits_subscribe(subscriber);
	gt_nv.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
				  CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
}

int InitializeInjection(void)
{
	static struct gt_flushable flushable = {.harvest = flush};
	static bool started;

	if (started || !gt_collect_attach("nvidia"))
		return 1;
	started = true;
	gt_trace_catch_up();
	if (!gt_nvidia_load_driver() || !find_cupti()) {
		gt_collect_notice(
			GT_ERROR, "no-cupti",
			"the program uses CUDA, but no CUPTI that fits the driver was found, so "
			"its kernels were not seen. Install the CUDA toolkit or the Python package "
			"nvidia-cuda-cupti, or set GPUTALLY_CUPTI to the path of libcupti.so");
		return 1;
	}
	if (subscriber)
		subscribe();
	gt_copies_start();
	gt_sharing_redirect();
	/* In this order, the thread has stopped when the last flush comes. */
	atexit(finish);
	gt_flush_thread_add(&flushable);
	return 1;
}
