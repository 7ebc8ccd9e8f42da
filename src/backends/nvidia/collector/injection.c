/* The collector's start, called by the driver, and its end. */
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/nvidia/collector/collector.h"

#define SWEEP_EVERY_MS 100

GT_EXPORT int InitializeInjection(void);

_Thread_local int gt_own_calls;

static pthread_mutex_t sweep_lock = PTHREAD_MUTEX_INITIALIZER;
static bool ending;

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
			const void *data)
{
	(void)unused;
	if (gt_own_calls || !gt_collect_is_attached())
		return;
	gt_own_calls++;
	if (domain == CUPTI_CB_DOMAIN_RESOURCE)
		gt_window_forget_context(((const CUpti_ResourceData *)data)->context);
	else if (domain == CUPTI_CB_DOMAIN_DRIVER_API && !gt_launches_on_call(id, data))
		gt_waits_on_call(id, data);
	gt_calls_on_call(domain, id, data);
	gt_own_calls--;
}

/* Writes out what a program that has gone quiet, or hangs, would otherwise keep. */
static void *sweep(void *unused)
{
	gt_own_calls++;
	for (bool stop = false; !stop;) {
		usleep(SWEEP_EVERY_MS * 1000);
		pthread_mutex_lock(&sweep_lock);
		stop = ending;
		if (!stop) {
			gt_window_close(SWEEP_EVERY_MS * GT_MS, 0);
			gt_activity_flush(false);
		}
		pthread_mutex_unlock(&sweep_lock);
	}
	return unused;
}

static void start_sweeper(void)
{
	sigset_t all, before;
	pthread_t thread;

	/* The program's signals are not for this thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&thread, NULL, sweep, NULL) == 0)
		pthread_detach(thread);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void finish(void)
{
	if (!gt_collect_is_attached())
		return;
	pthread_mutex_lock(&sweep_lock);
	ending = true;
	pthread_mutex_unlock(&sweep_lock);
	gt_window_shut_down();
	gt_activity_flush(true);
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
	CUptiResult result =
		gt_nvidia_load_cupti(path) ? gt_activity_start() : CUPTI_ERROR_NOT_COMPATIBLE;
	struct gt_nvidia_trouble trouble = gt_nvidia_trouble(result);

	if (result)
		gt_collect_notice(GT_WARNING, trouble.code, "%s could not time kernels: %s; %s",
				  path, trouble.cause, trouble.remedy);
	return !result;
}

/* Two copies of CUPTI must not both be at work, so one that the program has loaded comes first. */
static bool find_cupti(void)
{
	const char *chosen = getenv("GPUTALLY_CUPTI"), *list = gt_collect_order(GT_ORDER_CUPTI);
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
	CUpti_SubscriberHandle subscriber;
	CUptiResult result = gt_nv.cuptiSubscribe(&subscriber, on_callback, NULL);

	if (result) {
		gt_collect_notice(
			GT_WARNING, gt_nvidia_trouble(result).code,
			"another tool in the program uses CUPTI's callbacks (%s), so launches are "
			"timed but not counted; run without that tool",
			gt_cupti_result_name(result));
		return;
	}
	gt_launches_subscribe(subscriber);
	gt_waits_subscribe(subscriber);
	gt_calls_subscribe(subscriber);
	gt_nv.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
				  CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
}

int InitializeInjection(void)
{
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
	subscribe();
	gt_copies_start();
	atexit(finish);
	start_sweeper();
	return 1;
}
