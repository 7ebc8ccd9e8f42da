/*
 * When the window opens and closes. Every launch holds the gate while it is in the driver: shared
 * if it runs free, and alone if it touches the window, whose ranges must come in the order of our
 * list.
 */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "backends/nvidia/api.h"
#include "backends/nvidia/collector/collector.h"
#include "base/shared/clock.h"
#include "guest/budget.h"

/*
 * Opening a window costs as much as 20 counted launches. Once that has been paid a few times, this
 * many unwanted launches in a row may stay inside.
 */
#define FREE_OPENINGS 12
#define SLACK 16
/* Another thread's launch may be blocked in the driver. Ours then runs free. */
#define GATE_PATIENCE_NS (3000 * GT_NS_PER_MS)

static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static struct {
	struct gt_gpu *gpu; /* NULL when closed */
	CUcontext context;
	int pass;
	struct gt_ranged_launch *launches;
	size_t count, unwanted_in_a_row, openings;
	int64_t last_launch_ns, entered_ns;
	int64_t spent_ns; /* in launch calls, which wait for their kernels */
	int captures, holds;
	bool shut_down;
} window;

static _Thread_local bool is_inside, is_serial;

static bool hold_alone(int64_t patience_ns)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	patience_ns += until.tv_nsec;
	until.tv_sec += patience_ns / (1000 * GT_NS_PER_MS);
	until.tv_nsec = patience_ns % (1000 * GT_NS_PER_MS);
	return pthread_rwlock_timedwrlock(&gate, &until) == 0;
}

bool gt_window_is_open(void)
{
	return __atomic_load_n(&window.gpu, __ATOMIC_RELAXED) != NULL;
}

bool gt_window_any_capture(void)
{
	return __atomic_load_n(&window.captures, __ATOMIC_RELAXED) > 0;
}

static void close_window(void)
{
	if (!window.gpu)
		return;
	gt_own_calls++;
	int64_t began = gt_now_ns(),
		own_ns = gt_profiler_stop(window.gpu, window.launches, window.count);

	gt_budget_charge(window.spent_ns + gt_now_ns() - began - own_ns);
	window.spent_ns = 0;
	gt_activity_trace(GT_TRACE_CONCURRENT);
	gt_collect_watch(NULL);
	gt_own_calls--;
	window.count = 0;
	__atomic_store_n(&window.gpu, NULL, __ATOMIC_RELAXED);
}

static void open_window(const struct gt_cuda_launch *launch, int pass)
{
	enum gt_kind kind = launch->shape->kind;

	if (!window.launches)
		window.launches = calloc(gt_profiler_capacity(), sizeof(*window.launches));
	gt_collect_watch(launch->shape);

	/* Earlier launches would add to the counts. An error here is the program's to find. */
	bool ready = window.launches && !gt_nv.cuCtxSynchronize();

	gt_collect_watch(NULL);
	if (!ready)
		return;

	int64_t began = gt_now_ns();
	bool is_first = !launch->gpu->profiler;

	gt_activity_flush(false);
	gt_activity_trace(kind == GT_GRAPH ? GT_TRACE_SERIAL : GT_TRACE_NOTHING);

	CUptiResult result = gt_profiler_start(launch->gpu, launch->context, pass, kind);

	(is_first ? gt_budget_charge_setup : gt_budget_charge)(gt_now_ns() - began);
	if (result) {
		gt_activity_trace(GT_TRACE_CONCURRENT);
		gt_gpu_fail(launch->gpu, result, "starting the counters");
		return;
	}
	if (gt_profiler_needs_records(launch->gpu))
		gt_activity_trace(GT_TRACE_SERIAL);
	window.context = launch->context;
	window.pass = pass;
	window.openings++;
	__atomic_store_n(&window.gpu, launch->gpu, __ATOMIC_RELAXED);
}

static bool can_be_counted(const struct gt_cuda_launch *launch)
{
	return launch->admitted && launch->countable && !window.holds && !window.shut_down &&
	       gt_gpu_can_count(launch->gpu);
}

static bool fits_window(const struct gt_cuda_launch *launch)
{
	return window.gpu && launch->countable && launch->shape->kind == GT_KERNEL &&
	       launch->context == window.context && window.count < gt_profiler_capacity();
}

static bool may_stay_unwanted(const struct gt_cuda_launch *launch)
{
	return fits_window(launch) && window.openings > FREE_OPENINGS &&
	       window.unwanted_in_a_row < SLACK &&
	       window.gpu->device->passes[window.pass].replays == 1;
}

static int choose_pass(const struct gt_cuda_launch *launch)
{
	if (!can_be_counted(launch) || (!window.gpu && !gt_peers_are_quiet()))
		return GT_NO_PASS;
	/* The records of a graph's first launch tell what is in it. */
	if (launch->shape->kind == GT_GRAPH) {
		gt_activity_flush(false);
		if (gt_peers_are_in_graphs())
			return GT_NO_PASS;
	}
	int pass = gt_budget_take(launch->shape);

	return pass == GT_NO_PASS || gt_profiler_affords(launch->gpu, pass) ? pass : GT_NO_PASS;
}

static void add_launch(const struct gt_cuda_launch *launch, bool wanted)
{
	uint64_t now = 0;
	uint32_t stream;

	gt_nv.cuptiGetTimestamp(&now);
	window.launches[window.count++] = (struct gt_ranged_launch){
		.shape = launch->admitted ? launch->shape : NULL,
		.sequence = launch->correlation,
		.queue = gt_nv.cuptiGetStreamId(launch->context, launch->stream, &stream)
				 ? GT_UNKNOWN
				 : (int64_t)stream,
		.start_ns = (int64_t)now,
		.context = gt_budget_context(launch->shape),
		.wanted = wanted || (gt_budget_takes_extras() && !launch->shape->uncounted),
	};
	window.unwanted_in_a_row = wanted ? 0 : window.unwanted_in_a_row + 1;
	gt_collect_watch(launch->shape);
	window.entered_ns = gt_now_ns();
	if (gt_profiler_needs_records(window.gpu))
		gt_activity_decide(launch->correlation, NULL, GT_KEEP_TIME);
	gt_profiler_enter(window.gpu, window.count);
}

/* With the gate held alone. */
static bool place(const struct gt_cuda_launch *launch, bool is_chosen)
{
	int pass = is_chosen ? choose_pass(launch) : GT_NO_PASS;
	bool wanted = pass != GT_NO_PASS;

	if (!(wanted ? fits_window(launch) && pass == window.pass : may_stay_unwanted(launch))) {
		close_window();
		if (wanted && gt_gpu_can_count(launch->gpu))
			open_window(launch, pass);
		if (window.gpu)
			gt_budget_keep_pass(launch->gpu->device, pass);
	}
	if (window.gpu)
		add_launch(launch, wanted);
	return window.gpu != NULL;
}

/* The way of tracing is the process's, so no other launch may come meanwhile. */
static bool time_serially(void)
{
	if (pthread_rwlock_trywrlock(&gate))
		return false;
	if (window.gpu || window.holds) {
		pthread_rwlock_unlock(&gate);
		return false;
	}
	gt_activity_trace(GT_TRACE_SERIAL);
	return true;
}

bool gt_window_enter(const struct gt_cuda_launch *launch)
{
	bool is_chosen =
		can_be_counted(launch) && gt_budget_wants(launch->shape, launch->arguments);

	is_serial = !is_chosen && launch->is_wide && time_serially();
	for (bool gave_up = false; !is_serial; gave_up = true) {
		pthread_rwlock_rdlock(&gate);
		if (!window.gpu && (gave_up || !is_chosen))
			break;
		pthread_rwlock_unlock(&gate);
		if (hold_alone(GATE_PATIENCE_NS))
			return is_inside = place(launch, is_chosen);
	}
	return is_inside = false;
}

void gt_window_exit(const struct gt_cuda_launch *launch, bool launched)
{
	if (is_serial)
		gt_activity_trace(GT_TRACE_CONCURRENT);
	if (is_inside) {
		gt_profiler_exit(window.gpu);
		window.count -= !launched;
		window.last_launch_ns = gt_now_ns();
		window.spent_ns += window.last_launch_ns - window.entered_ns;
		/* A graph is a window of its own. After a failure the ranges are in doubt. */
		if (launch->shape->kind == GT_GRAPH || !launched ||
		    window.count == gt_profiler_capacity())
			close_window();
	}
	pthread_rwlock_unlock(&gate);
}

void gt_window_close(int64_t idle_ns, int64_t patience_ns)
{
	if (!gt_window_is_open() || !hold_alone(patience_ns))
		return;
	if (gt_now_ns() - window.last_launch_ns >= idle_ns)
		close_window();
	pthread_rwlock_unlock(&gate);
}

void gt_window_hold(void)
{
	/* Shared is enough to keep a window from opening while the count rises. */
	pthread_rwlock_rdlock(&gate);
	__atomic_add_fetch(&window.holds, 1, __ATOMIC_RELAXED);
	pthread_rwlock_unlock(&gate);
	while (gt_window_is_open())
		gt_window_close(0, GATE_PATIENCE_NS);
}

void gt_window_release(void)
{
	__atomic_sub_fetch(&window.holds, 1, __ATOMIC_RELAXED);
}

void gt_window_capture_begins(void)
{
	gt_window_hold();
	__atomic_add_fetch(&window.captures, 1, __ATOMIC_RELAXED);
}

void gt_window_capture_ends(void)
{
	__atomic_sub_fetch(&window.captures, 1, __ATOMIC_RELAXED);
	gt_window_release();
}

void gt_window_forget_context(CUcontext context)
{
	pthread_rwlock_wrlock(&gate);
	if (window.context == context)
		close_window();
	gt_gpus_forget_context(context);
	gt_peers_forget_context(context);
	pthread_rwlock_unlock(&gate);
}

void gt_window_shut_down(void)
{
	window.shut_down = true;
	gt_window_close(0, GATE_PATIENCE_NS);
}
