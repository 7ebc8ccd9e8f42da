/*
 * A program that times its kernels may choose among them by those times, as autotuners do. So
 * --mode auto holds nothing up while a timer runs.
 */
#include <pthread.h>
#include <unistd.h>

#include "backends/nvidia/api.h"
#include "backends/nvidia/collector/collector.h"
#include "base/shared/clock.h"
#include "guest/budget.h"
#include "guest/hash.h"
#include "guest/wakeup.h"

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name
/* The sampler has decoded all but its longest windows by then. */
#define PATIENCE_NS (400 * GT_NS_PER_MS)
#define LOOK_EVERY_US 50

enum role {
	CREATE,
	DESTROY,
	RECORD,
	READ
};

static const struct {
	CUpti_CallbackId id;
	enum role role;
} hooks[] = {
	{CALL(cuEventCreate), CREATE},          {CALL(cuEventDestroy_v2), DESTROY},
	{CALL(cuEventRecord), RECORD},          {CALL(cuEventRecord_ptsz), RECORD},
	{CALL(cuEventRecordWithFlags), RECORD}, {CALL(cuEventRecordWithFlags_ptsz), RECORD},
	{CALL(cuEventElapsedTime), READ},       {780, READ}, /* cuEventElapsedTime_v2, from 12.8 */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_hash *timing_events;
static bool is_running, has_waited;

bool gt_timer_is_running(void)
{
	return __atomic_load_n(&is_running, __ATOMIC_RELAXED);
}

/* The host runs ahead of the device, and a window that opened now would show earlier launches. */
static void await_turn(const struct gt_cuda_launch *launch)
{
	int64_t began = gt_now_ns();

	/* Asking about a stream can spoil a capture. Waiting outright could hang on a peer. */
	gt_own_calls++;
	while (!gt_window_any_capture() &&
	       gt_nv.cuStreamQuery(launch->stream) == CUDA_ERROR_NOT_READY &&
	       gt_now_ns() - began < PATIENCE_NS)
		usleep(LOOK_EVERY_US);
	gt_own_calls--;
	gt_budget_charge(gt_now_ns() - began);
}

static void await_window(const struct gt_gpu *gpu)
{
	bool is_first = !__atomic_exchange_n(&has_waited, true, __ATOMIC_RELAXED);
	int64_t patience_ns = 0;

	/* A process's first launch is slow anyway, since it loads the code. */
	if (!gt_timer_is_running() && gt_budget_affords(0))
		patience_ns = !gt_clock_may_time() ? PATIENCE_NS : is_first ? GT_HEAD_START_NS : 0;
	gt_wakeup_announce(gpu->device, patience_ns);
}

void gt_timers_await_window(const struct gt_cuda_launch *launch)
{
	if (!gt_timer_is_running() && !gt_clock_may_time() && gt_budget_affords(0) &&
	    gt_peers_are_quiet())
		await_turn(launch);
	await_window(launch->gpu);
}

static void start_timer(CUcontext context)
{
	if (gt_timer_is_running())
		return;

	/* What a launch would wait for is done before the timer starts. */
	const struct gt_gpu *gpu = has_waited || !context ? NULL : gt_gpu_of_context(context);

	if (gpu && gpu->device->sampled)
		await_window(gpu);
	__atomic_store_n(&is_running, true, __ATOMIC_RELAXED);
	if (gt_budget_spares_timers()) {
		gt_window_hold();
		gt_window_release();
	}
}

/* Says whether it takes the time. */
static bool note_event(CUevent event, enum role role, bool takes_time)
{
	pthread_mutex_lock(&lock);

	void *known = gt_hash_find(timing_events, (void *)&event, sizeof(CUevent));

	if (known && (role == DESTROY || (role == CREATE && !takes_time)))
		gt_hash_remove(&timing_events, known);
	else if (!known && takes_time)
		gt_hash_add(&timing_events, (void *)&event, sizeof(CUevent), 1);
	pthread_mutex_unlock(&lock);
	return known != NULL;
}

void gt_timers_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
	const cuEventCreate_params *creation = call->functionParams;
	/* Each of the others has the event as its first field. */
	const cuEventRecord_params *use = call->functionParams;
	bool entering = call->callbackSite == CUPTI_API_ENTER;

	for (size_t i = 0; i < sizeof(hooks) / sizeof(*hooks); i++) {
		enum role role = hooks[i].role;

		if (hooks[i].id != id || entering == (role == CREATE))
			continue;
		if (role == CREATE && !*(const CUresult *)call->functionReturnValue)
			note_event(*creation->phEvent, role,
				   !(creation->Flags & CU_EVENT_DISABLE_TIMING));
		else if (role == READ)
			__atomic_store_n(&is_running, false, __ATOMIC_RELAXED);
		else if (role != CREATE && note_event(use->hEvent, role, false) && role == RECORD)
			start_timer(call->context);
	}
}

void gt_timers_subscribe(CUpti_SubscriberHandle subscriber)
{
	for (size_t i = 0; i < sizeof(hooks) / sizeof(*hooks); i++)
		gt_nv.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, hooks[i].id);
}
