/* The calls after which a program knows that its kernels have ended, and may end itself. */
#include "backends/opencl/collector/layer.h"
#include "base/shared/clock.h"
#include "guest/trace.h"

static cl_int harvested(cl_int result, bool waited)
{
	if (waited)
		gt_pending_harvest();
	return result;
}

static cl_int after_wait(const char *function, int64_t start_ns, cl_int result)
{
	gt_trace_call(GT_SPAN_WAIT, function, start_ns, 0);
	return harvested(result, true);
}

static struct gt_untimed *take_untimed(cl_command_queue queue)
{
	return gt_collect_is_attached() ? gt_untimed_take(gt_queue_of(queue)) : NULL;
}

static cl_int finish(cl_command_queue queue)
{
	int64_t start_ns = gt_real_now_ns();
	struct gt_untimed *untimed = take_untimed(queue);

	gt_pending_follow(queue);

	cl_int error = after_wait("clFinish", start_ns, GT_BELOW(clFinish, queue));

	gt_untimed_after_wait(untimed, error);
	return error;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
	const struct _cl_icd_dispatch *below = gt_tables_below(events && count ? *events : NULL);
	int64_t start_ns = gt_real_now_ns();

	return after_wait("clWaitForEvents", start_ns, below->clWaitForEvents(count, events));
}

static cl_int release_queue(cl_command_queue queue)
{
	return harvested(GT_BELOW(clReleaseCommandQueue, queue), true);
}

static cl_int get_event_info(cl_event event, cl_event_info query, size_t room, void *value,
			     size_t *size)
{
	cl_int error = GT_BELOW(clGetEventInfo, event, query, room, value, size);

	return harvested(error, !error && query == CL_EVENT_COMMAND_EXECUTION_STATUS && value &&
					*(cl_int *)value == CL_COMPLETE);
}

static bool has_user_events;

static cl_event create_user_event(cl_context context, cl_int *error)
{
	__atomic_store_n(&has_user_events, true, __ATOMIC_RELAXED);
	return GT_BELOW(clCreateUserEvent, context, error);
}

/* A call that the runtime refuses would not have waited for a user event, so we must not. */
struct gt_untimed *gt_waits_before_blocking(cl_command_queue queue)
{
	if (!__atomic_load_n(&has_user_events, __ATOMIC_RELAXED))
		gt_pending_follow(queue);
	return take_untimed(queue);
}

void gt_waits_after_blocking(struct gt_untimed *untimed, cl_int error)
{
	gt_pending_harvest();
	gt_untimed_after_wait(untimed, error);
}

void gt_waits_hook(struct _cl_icd_dispatch *table)
{
	table->clCreateUserEvent = create_user_event;
	table->clFinish = finish;
	table->clWaitForEvents = wait_for_events;
	table->clReleaseCommandQueue = release_queue;
	table->clGetEventInfo = get_event_info;
}
