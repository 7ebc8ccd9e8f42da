/*
 * The CUDA collector. Launches run free and are timed by CUPTI's activity records, except inside a
 * window. There the range profiler counts and times them one by one, and activity tracing, which
 * adds instructions to kernels, is off. A process has at most one window open.
 */
#ifndef GT_BACKENDS_NVIDIA_COLLECTOR_COLLECTOR_H
#define GT_BACKENDS_NVIDIA_COLLECTOR_COLLECTOR_H

#include "backends/nvidia/collector/trace.h"
#include "backends/nvidia/config.h"
#include "guest/collect.h"

/* devices.c */

struct gt_cuda_launch;

struct gt_gpu {
	int ordinal;
	struct gt_collect_device *device;
	struct gt_profiler *profiler;
	bool cannot_count, explained_replay;
	int64_t retry_at_ns, retry_wait_ns; /* while another process holds the counters */
};

/* NULL for a device that the driver does not describe. */
struct gt_gpu *gt_gpu_by_ordinal(uint32_t ordinal);
struct gt_gpu *gt_gpu_of_context(CUcontext context);
bool gt_gpu_can_count(const struct gt_gpu *gpu);
/* Tells the user, and stops counting on it, for good or for a while. */
void gt_gpu_fail(struct gt_gpu *gpu, CUptiResult result, const char *doing);
/* Lets their samplers take the last samples. */
void gt_gpus_leave(void);
void gt_gpus_forget_context(CUcontext context);

/* kernels.c: a launch's shape. Functions of one name are told apart by their code. */

struct gt_cuda_kernel {
	struct gt_gpu *gpu;
	struct gt_collect_shape *shape;
	struct gt_cuda_function *function;
	bool was_launched, was_explained;
};

/* It lasts as long as the process. NULL for an unknown device, or with no memory left. */
struct gt_cuda_kernel *gt_kernel_find(CUcontext context, CUfunction handle, const char *symbol,
				      const CUlaunchConfig *config);
/* For a launch that had no callback, as in a graph. */
struct gt_collect_shape *gt_kernel_shape_of_record(const CUpti_ActivityKernel9 *record);
/* A hash of the arguments that could be sizes. */
uint64_t gt_kernel_arguments(const struct gt_cuda_kernel *kernel, void *const *values);
void gt_kernels_subscribe(CUpti_SubscriberHandle subscriber);
void gt_kernels_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call);
/* A function's handle may come again for another. */
void gt_kernels_forget_handles(void);

/* timers.c: whether the program is timing its work, which must then not be held up. */

void gt_timers_subscribe(CUpti_SubscriberHandle subscriber);
void gt_timers_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call);
/* From the record of an event that takes the time, until the program reads such a time. */
bool gt_timer_is_running(void);
/* For a sampled device: lets a fine window open, for as long as no timer would show the wait. */
void gt_timers_await_window(const struct gt_cuda_launch *launch);

/* clock_readers.c */

void gt_clock_readers_watch(void);
bool gt_clock_is_watched(void);
void gt_clock_note_wait(void);
/* Whether a timer on the host's clock may be running. */
bool gt_clock_may_time(void);

/* activity.c */

/* What the launch callback decided, for the activity record that follows. */
enum gt_count_decision {
	GT_UNDECIDED,
	GT_TAKE,
	GT_DROP,
	GT_KEEP_TIME /* for gt_activity_time_of() */
};
enum gt_activity_kind {
	GT_TRACE_NOTHING,
	GT_TRACE_CONCURRENT,
	GT_TRACE_SERIAL /* it adds no code to a kernel, but kernels do not overlap */
};

CUptiResult gt_activity_start(void);
/* `shape` is NULL for a graph. */
void gt_activity_decide(uint32_t correlation, struct gt_collect_shape *shape,
			enum gt_count_decision verdict);
/* Or GT_UNKNOWN, if its record has not come. */
int64_t gt_activity_time_of(uint32_t correlation);
void gt_activity_trace(enum gt_activity_kind tracing);
/* With `all`, also the buffers that hold launches which have not ended. */
void gt_activity_flush(bool all);

/* profiler.c: the range profiler of one GPU. Calls need the gate held alone. */

struct gt_ranged_launch {
	struct gt_collect_shape *shape; /* NULL for a launch that the filters leave out */
	int64_t sequence, queue, start_ns;
	uint64_t context; /* see gt_budget_context() */
	bool wanted;      /* else it is only timed */
};

/* Whether a launch can be counted with this pass for what is left of the budget. */
bool gt_profiler_affords(struct gt_gpu *gpu, int pass);
/* The most launches in one window. */
size_t gt_profiler_capacity(void);
CUptiResult gt_profiler_start(struct gt_gpu *gpu, CUcontext context, int pass, enum gt_kind kind);
/* Once started: whether its launches' times must come from activity records. */
bool gt_profiler_needs_records(const struct gt_gpu *gpu);
/* These bracket each launch, which has a number in its window. */
void gt_profiler_enter(const struct gt_gpu *gpu, size_t number);
void gt_profiler_exit(const struct gt_gpu *gpu);
/* Waits for the launches, records them, and gives their own time. */
int64_t gt_profiler_stop(struct gt_gpu *gpu, const struct gt_ranged_launch *launches, size_t count);
void gt_profiler_forget_context(struct gt_gpu *gpu, CUcontext context);

/* window.c */

struct gt_cuda_launch {
	struct gt_gpu *gpu;
	struct gt_collect_shape *shape;
	CUcontext context;
	CUstream stream;
	uint32_t correlation;
	uint64_t arguments;
	bool admitted, countable;
	bool is_wide; /* and may be timed serially */
};

/* Brackets the driver's launch call, and holds the gate in between. True when it is counted. */
bool gt_window_enter(const struct gt_cuda_launch *launch);
void gt_window_exit(const struct gt_cuda_launch *launch, bool launched);
/* Closes the window if no launch has come for `idle_ns`. It waits `patience_ns` for the gate. */
void gt_window_close(int64_t idle_ns, int64_t patience_ns);
bool gt_window_is_open(void);
/* Closes the window, and none opens until each hold is released. Not with the gate held. */
void gt_window_hold(void);
void gt_window_release(void);
/* No window opens during a stream capture, in which waiting for the device is an error. */
void gt_window_capture_begins(void);
void gt_window_capture_ends(void);
bool gt_window_any_capture(void);
void gt_window_forget_context(CUcontext context);
/* Closes the window for good. */
void gt_window_shut_down(void);

/* peers.c: launches that may wait for another process. Nothing waits for the device meanwhile. */

void gt_peers_follow(CUcontext context, CUstream stream);
/* Whether all have ended. It waits a little for that. */
bool gt_peers_are_quiet(void);
void gt_peers_forget_context(CUcontext context);
/* Some graph holds such a launch, so no graph is counted. */
void gt_peers_seen_in_graph(void);
bool gt_peers_are_in_graphs(void);

/* launches.c and waits.c: CUPTI's callbacks. Each enables its own, and ignores the others. */

void gt_launches_subscribe(CUpti_SubscriberHandle subscriber);
bool gt_launches_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call);
void gt_waits_subscribe(CUpti_SubscriberHandle subscriber);
void gt_waits_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call);

/* limits.c: what CUPTI cannot follow */

void gt_limits_subscribe(CUpti_SubscriberHandle subscriber);
void gt_limits_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call);
void gt_limits_on_module(const CUpti_ModuleResourceData *module);
void gt_limits_on_gpu(const struct gt_collect_device *device, const char *name, int ordinal);

/* injection.c: has our own thread write out what has ended. */
void gt_flush_soon(void);

/* Above 0 while this thread makes driver calls of ours, whose callbacks are ignored. */
extern _Thread_local int gt_own_calls;

#endif
