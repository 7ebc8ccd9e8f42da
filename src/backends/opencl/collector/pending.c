/* Launches that have not been recorded yet. A callback and a harvest race to record each. */
#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

#include "backends/opencl/collector/layer.h"

/* A harvest gives up after this many launches in a row that are still running. */
#define HARVEST_BATCH 32

struct pending {
	struct pending *prev, *next;
	cl_event event;
	const struct gt_collect_shape *shape;
	int64_t sequence, queue;
	int holders;
	bool recorded;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pending *oldest;
static int64_t launch_count;

static void let_go(struct pending *pending)
{
	if (__atomic_sub_fetch(&pending->holders, 1, __ATOMIC_ACQ_REL))
		return;
	gt_next.clReleaseEvent(pending->event);
	free(pending);
}

static bool read_time(cl_event event, cl_profiling_info query, cl_ulong *ns)
{
	return gt_next.clGetEventProfilingInfo(event, query, sizeof(*ns), ns, NULL) == CL_SUCCESS;
}

/* The caller is a holder. */
static void record(struct pending *pending, cl_int status)
{
	struct gt_record_launch launch = {.shape = pending->shape->id,
					  .sequence = pending->sequence,
					  .queue = pending->queue,
					  .start_ns = GT_UNKNOWN,
					  .duration_ns = GT_UNKNOWN};
	cl_ulong start, end;

	if (read_time(pending->event, CL_PROFILING_COMMAND_START, &start) &&
	    read_time(pending->event, CL_PROFILING_COMMAND_END, &end) && end && end >= start) {
		launch.start_ns = (int64_t)start;
		launch.duration_ns = (int64_t)(end - start);
	}
	pthread_mutex_lock(&lock);
	if (!pending->recorded) {
		pending->recorded = true;
		if (status == CL_COMPLETE) {
			gt_collect_launch(&launch, NULL);
		} else {
			gt_collect_expect(-1);
			gt_collect_notice(GT_WARNING, "launch-failed",
					  "a launch ended with OpenCL error %d, and is left out",
					  status);
		}
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list. */
		DL_DELETE(oldest, pending);
		gt_collect_watch(oldest ? oldest->shape : NULL);
	}
	pthread_mutex_unlock(&lock);
}

static void on_complete(cl_event event, cl_int status, void *pending)
{
	(void)event;
	record(pending, status);
	let_go(pending);
}

void gt_pending_add(cl_event event, const struct gt_collect_shape *shape, int64_t queue)
{
	struct pending *pending = malloc(sizeof(*pending));

	gt_collect_expect(1);
	if (!pending) {
		gt_next.clReleaseEvent(event);
		return;
	}
	*pending = (struct pending){.event = event, .shape = shape, .queue = queue, .holders = 1};
	pthread_mutex_lock(&lock);
	pending->sequence = launch_count++;
	if (!oldest)
		gt_collect_watch(shape);
	DL_APPEND(oldest, pending);
	pthread_mutex_unlock(&lock);
	/* Should this fail, a harvest still finds the launch. */
	gt_next.clSetEventCallback(event, CL_COMPLETE, on_complete, pending);
}

/* Says whether it found any that had ended. */
static bool harvest_batch(void)
{
	struct pending *batch[HARVEST_BATCH];
	size_t count = 0;
	bool found = false;

	pthread_mutex_lock(&lock);
	for (struct pending *each = oldest; each && count < HARVEST_BATCH; each = each->next) {
		__atomic_add_fetch(&each->holders, 1, __ATOMIC_RELAXED);
		batch[count++] = each;
	}
	pthread_mutex_unlock(&lock);
	for (size_t i = 0; i < count; i++) {
		cl_int status = CL_QUEUED;

		gt_next.clGetEventInfo(batch[i]->event, CL_EVENT_COMMAND_EXECUTION_STATUS,
				       sizeof(status), &status, NULL);
		if (status <= CL_COMPLETE) {
			record(batch[i], status);
			found = true;
		}
		let_go(batch[i]);
	}
	return found && count == HARVEST_BATCH;
}

void gt_pending_harvest(void)
{
	while (gt_collect_is_attached() && harvest_batch())
		;
}
