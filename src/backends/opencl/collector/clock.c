/*
 * A device's times on the host's clock. A command is stamped as queued during its call, which
 * bounds the offset between the two clocks, and the quicker the call the tighter.
 */
#include "base/shared/clock.h"
#include "backends/opencl/collector/layer.h"

#define QUICK_CALL_NS 50000
/* In this time the clocks drift by a few microseconds. */
#define FRESH_NS INT64_C(100000000)
#define MOST_MARKERS 3

void gt_clock_note_call(const struct gt_queued_command *command)
{
	if (command->after_ns - command->before_ns < QUICK_CALL_NS)
		__atomic_store_n(&command->queue->clock->bounded_at_ns, command->after_ns,
				 __ATOMIC_RELAXED);
}

static bool is_fresh(const struct gt_clock *clock)
{
	return gt_real_now_ns() - __atomic_load_n(&clock->bounded_at_ns, __ATOMIC_RELAXED) <
	       FRESH_NS;
}

void gt_clock_refresh(cl_command_queue handle, struct gt_queue *queue)
{
	if (is_fresh(queue->clock) || !gt_tables_below(handle)->clEnqueueMarkerWithWaitList)
		return;
	for (int i = 0; i < MOST_MARKERS && !is_fresh(queue->clock); i++) {
		struct gt_queued_command marker = {.queue = queue, .before_ns = gt_real_now_ns()};

		if (GT_BELOW(clEnqueueMarkerWithWaitList, handle, 0, NULL, &marker.event))
			break;
		marker.after_ns = gt_real_now_ns();
		gt_pending_add(&marker);
	}
	/* Where no call is quick, more markers would not help. */
	__atomic_store_n(&queue->clock->bounded_at_ns, gt_real_now_ns(), __ATOMIC_RELAXED);
}

/* The offset moves only as the bounds force it, so it settles, and still follows a drift. */
int64_t gt_clock_to_host(const struct gt_queued_command *command, cl_ulong queued, cl_ulong ns)
{
	struct gt_clock *clock = command->queue->clock;
	int64_t least = command->before_ns - (int64_t)queued;
	int64_t most = command->after_ns - (int64_t)queued;

	if (!queued)
		return GT_UNKNOWN;
	if (!clock->is_set || clock->offset_ns < least)
		clock->offset_ns = least;
	else if (clock->offset_ns > most)
		clock->offset_ns = most;
	clock->is_set = true;
	return (int64_t)ns + clock->offset_ns;
}
