/*
 * Launches that were made with no event. A queue runs in order, so they are known to have ended
 * with its next command that has one, or with a wait for the whole queue.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "backends/opencl/collector/layer.h"
#include "base/shared/clock.h"
#include "base/shared/config.h"

/* Then one is timed, which keeps the guesses of their starts close. */
#define MOST_IN_A_ROW 31
/* On an H100. No other collector sees this driver's launches, so none has a duplicate to find. */
#define NVIDIA_PLATFORM "NVIDIA CUDA"
#define NVIDIA_STAMP_NS 3000

struct gt_untimed {
	struct gt_untimed *prev, *next; /* among the open ones */
	struct gt_queue *queue;
	cl_command_queue handle; /* retained, since a marker may have to follow */
	size_t count;
	struct gt_record_launch launches[MOST_IN_A_ROW];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_untimed *open_rows;
static int64_t row_count;

int64_t gt_untimed_stamp_ns(cl_device_id device)
{
	cl_platform_id platform = NULL;
	char name[sizeof(NVIDIA_PLATFORM)] = "";

	if (gt_collect_config(GT_CONFIG_SKIP_TIMING) &&
	    !GT_BELOW(clGetDeviceInfo, device, CL_DEVICE_PLATFORM, sizeof(platform), &platform,
		      NULL))
		GT_BELOW(clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof(name), name, NULL);
	return memcmp(name, NVIDIA_PLATFORM, sizeof(name)) == 0 ? NVIDIA_STAMP_NS : 0;
}

void gt_untimed_learn(const struct gt_queued_command *command, int64_t duration_ns)
{
	if (!command->queue->cycle)
		return;
	pthread_mutex_lock(&lock);
	gt_recent_times_add(&command->shape->recent, duration_ns);
	pthread_mutex_unlock(&lock);
}

bool gt_untimed_choose(const struct gt_queued_command *command)
{
	const struct gt_queue *queue = command->queue;

	if (!queue->cycle)
		return false;
	pthread_mutex_lock(&lock);

	bool untimed =
		gt_duty_cycle_skips(queue->cycle, &command->shape->recent, command->before_ns) &&
		(!queue->untimed || queue->untimed->count < MOST_IN_A_ROW);

	pthread_mutex_unlock(&lock);
	return untimed;
}

static struct gt_untimed *open_row(struct gt_queue *queue, cl_command_queue handle)
{
	struct gt_untimed *row = malloc(sizeof(*row));

	if (!row)
		return NULL;
	row->queue = queue;
	row->handle = handle;
	row->count = 0;
	GT_BELOW(clRetainCommandQueue, handle);
	__atomic_add_fetch(&row_count, 1, __ATOMIC_RELAXED);
	return row;
}

/* With the lock. */
static struct gt_untimed *detach(struct gt_queue *queue)
{
	struct gt_untimed *row = queue->untimed;

	if (row)
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list. */
		DL_DELETE(open_rows, row);
	queue->untimed = NULL;
	return row;
}

/* Puts a marker behind the row, to say when it has ended. */
static void close_row(struct gt_untimed *row)
{
	cl_command_queue handle = row->handle;
	struct gt_queued_command marker = {
		.queue = row->queue, .untimed = row, .before_ns = gt_real_now_ns()};
	cl_int error = GT_BELOW(clEnqueueMarkerWithWaitList, handle, 0, NULL, &marker.event);

	marker.after_ns = gt_real_now_ns();
	GT_BELOW(clFlush, handle);
	if (error)
		gt_untimed_free(row);
	else
		gt_pending_add(&marker);
}

void gt_untimed_add(const struct gt_queued_command *command, cl_command_queue handle)
{
	struct gt_queue *queue = command->queue;
	struct gt_untimed *fresh = NULL, *displaced = NULL;

	gt_collect_expect(1);
	pthread_mutex_lock(&lock);
	if (!queue->untimed || queue->untimed->count == MOST_IN_A_ROW) {
		pthread_mutex_unlock(&lock);
		if (!(fresh = open_row(queue, handle)))
			return;
		pthread_mutex_lock(&lock);
		/* Another thread may have launched into this queue meanwhile. */
		displaced = detach(queue);
		queue->untimed = fresh;
		DL_APPEND(open_rows, fresh);
	}
	queue->untimed->launches[queue->untimed->count++] =
		(struct gt_record_launch){.shape = command->shape->id,
					  .flags = GT_LAUNCH_UNTIMED,
					  .caller = command->caller,
					  .sequence = gt_pending_take_sequence(),
					  .queue = queue->number,
					  .start_ns = command->after_ns,
					  .duration_ns = (int64_t)command->shape->recent.mean_ns};
	pthread_mutex_unlock(&lock);
	if (displaced)
		close_row(displaced);
}

struct gt_untimed *gt_untimed_take(struct gt_queue *queue)
{
	if (!queue || !queue->cycle)
		return NULL;
	pthread_mutex_lock(&lock);

	struct gt_untimed *row = detach(queue);

	pthread_mutex_unlock(&lock);
	return row;
}

void gt_untimed_record(struct gt_untimed *row, int64_t ended_ns)
{
	gt_place_untimed(row->launches, row->count,
			 __atomic_load_n(&row->queue->last_end_ns, __ATOMIC_RELAXED), ended_ns);
	for (size_t i = 0; i < row->count; i++)
		gt_collect_launch(&row->launches[i], NULL);
}

void gt_untimed_free(struct gt_untimed *row)
{
	if (!row)
		return;
	GT_BELOW(clReleaseCommandQueue, row->handle);
	free(row);
	__atomic_sub_fetch(&row_count, 1, __ATOMIC_RELAXED);
}

void gt_untimed_after_wait(struct gt_untimed *row, cl_int error)
{
	if (row && error) {
		close_row(row);
	} else if (row) {
		gt_untimed_record(row, gt_real_now_ns());
		gt_untimed_free(row);
	}
}

bool gt_untimed_close_all(void)
{
	pthread_mutex_lock(&lock);

	struct gt_untimed *rows = open_rows;

	open_rows = NULL;
	for (struct gt_untimed *row = rows; row; row = row->next)
		row->queue->untimed = NULL;
	pthread_mutex_unlock(&lock);
	while (rows) {
		struct gt_untimed *row = rows;

		rows = row->next;
		close_row(row);
	}
	return __atomic_load_n(&row_count, __ATOMIC_RELAXED) > 0;
}
