#include "backends/vulkan/collector/submissions.h"

#include <stdlib.h>
#include <utlist.h>

#include "base/shared/clock.h"
#include "guest/budget.h"

/* The validation layer takes a query for unfinished until the program has waited for it. */
#define COUNTERS_PATIENCE_NS 1000000000

struct gt_vk_queue *gt_vk_queue_of(struct gt_vk_device *device, VkQueue handle)
{
	static int64_t queue_count;
	struct gt_vk_queue *queue = gt_vk_find(VK_OBJECT_TYPE_QUEUE, device, (uintptr_t)handle);

	if (queue)
		return queue;
	queue = gt_vk_add(VK_OBJECT_TYPE_QUEUE, device, (uintptr_t)handle, sizeof(*queue));
	if (queue) {
		queue->number = __atomic_fetch_add(&queue_count, 1, __ATOMIC_RELAXED);
		pthread_mutex_lock(&device->lock);
		LL_PREPEND(device->queues, queue);
		pthread_mutex_unlock(&device->lock);
	}
	return queue;
}

static const struct gt_vk_blocks *blocks_of(const struct gt_vk_submission *submission)
{
	return submission->readback ? &submission->readback->blocks : &submission->buffer->blocks;
}

static uint32_t *flag_of(const struct gt_vk_submission *submission)
{
	return &gt_vk_block_of(blocks_of(submission), 0)->page->done;
}

static bool has_ended(const struct gt_vk_submission *submission)
{
	return !submission->buffer->now.flushed ||
	       __atomic_load_n(flag_of(submission), __ATOMIC_ACQUIRE) ==
		       submission->buffer->now.flushed;
}

static void discard(struct gt_vk_submission *submission)
{
	if (submission->readback)
		submission->readback->busy = false;
	submission->buffer->submission_count--;
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list. */
	DL_DELETE(submission->queue->submissions, submission);
	free(submission);
}

static void record(struct gt_vk_submission *submission)
{
	const struct gt_vk_buffer *buffer = submission->buffer;

	for (uint32_t row = 0; row < buffer->marks.count; row++)
		if (submission->tickets[row].sequence != GT_UNKNOWN)
			gt_vk_record_launch(
				submission, row,
				row < buffer->now.flushed && !submission->overrun
					? gt_vk_block_of(blocks_of(submission), row)->page
					: NULL);
	discard(submission);
}

static const struct gt_vk_submission *any_submission(const struct gt_vk_device *device)
{
	const struct gt_vk_queue *queue = device->queues;

	while (queue && !queue->submissions)
		queue = queue->next;
	return queue ? queue->submissions : NULL;
}

void gt_vk_submissions_watch(const struct gt_vk_device *device)
{
	const struct gt_vk_submission *submission = any_submission(device);

	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a submission leaves the list before it is
	 * freed.
	 */
	gt_collect_watch(submission && !has_ended(submission) ? submission->first_shape : NULL);
}

static void harvest(struct gt_vk_device *device, enum gt_vk_harvester harvester)
{
	struct gt_vk_submission *submission, *following;
	bool any = false;

	for (struct gt_vk_queue *queue = device->queues; queue; queue = queue->next) {
		DL_FOREACH_SAFE(queue->submissions, submission, following) {
			if (!has_ended(submission))
				break;
			any = true;
			if (submission->has_counters && harvester == GT_IN_PASSING &&
			    gt_real_now_ns() - submission->submitted_ns < COUNTERS_PATIENCE_NS)
				break;
			record(submission);
		}
	}
	if (any)
		gt_vk_submissions_watch(device);
}

void gt_vk_harvest(struct gt_vk_device *device, enum gt_vk_harvester harvester)
{
	if (!gt_collect_is_attached())
		return;
	pthread_mutex_lock(&device->lock);
	harvest(device, harvester);
	pthread_mutex_unlock(&device->lock);
}

bool gt_vk_flush(void *device, bool exiting)
{
	pthread_mutex_t *lock = &((struct gt_vk_device *)device)->lock;

	pthread_mutex_lock(lock);
	harvest(device, exiting ? GT_AFTER_WAIT : GT_IN_PASSING);

	bool left = any_submission(device) != NULL;

	pthread_mutex_unlock(lock);
	return left;
}

/* One that has not ended was lost with the device, and stays promised, so that it is missed. */
void gt_vk_submissions_settle(struct gt_vk_buffer *buffer)
{
	struct gt_vk_submission *submission, *following;

	/* A primary buffer's submission may hold queries of a secondary one. */
	if (buffer->is_secondary && buffer->now.pass != GT_NO_PASS)
		harvest(buffer->device, GT_AFTER_WAIT);
	if (!buffer->submission_count)
		return;
	for (struct gt_vk_queue *queue = buffer->device->queues; queue; queue = queue->next) {
		DL_FOREACH_SAFE(queue->submissions, submission, following) {
			if (submission->buffer == buffer && has_ended(submission))
				record(submission);
			else if (submission->buffer == buffer)
				discard(submission);
		}
	}
	gt_vk_submissions_watch(buffer->device);
}

/* The buffer goes again. What earlier submissions of it have not yet given is read now, or lost. */
static void overtake(struct gt_vk_buffer *buffer, bool has_readback)
{
	struct gt_vk_submission *submission, *following;

	if (!buffer->submission_count || (has_readback && !buffer->reset))
		return;
	for (struct gt_vk_queue *queue = buffer->device->queues; queue; queue = queue->next) {
		DL_FOREACH_SAFE(queue->submissions, submission, following) {
			if (submission->buffer != buffer)
				continue;
			if (has_ended(submission)) {
				record(submission);
				continue;
			}
			submission->has_counters = false;
			submission->overrun |= !submission->readback;
		}
	}
}

static const struct gt_trace_label *range_of(const struct gt_vk_queue *queue)
{
	const struct gt_trace_label *range = gt_vk_innermost(&queue->labels);

	for (uint32_t i = 0; i < queue->carried_depth && i < GT_DEEPEST_LABEL; i++)
		range = gt_trace_label(range, queue->carried[i]);
	return range;
}

static void take_step(struct gt_vk_queue *queue, const struct gt_vk_step *step)
{
	if (step->name && queue->carried_depth < GT_DEEPEST_LABEL)
		queue->carried[queue->carried_depth] = step->name;
	if (step->name)
		queue->carried_depth++;
	else if (queue->carried_depth)
		queue->carried_depth--;
	if (step->name && queue->carried_depth <= GT_DEEPEST_LABEL)
		gt_range_count(range_of(queue));
}

/* Plays the buffer's labels, and asks the filters about each mark. `submission` may be NULL. */
static void issue_tickets(struct gt_vk_queue *queue, const struct gt_vk_buffer *buffer,
			  struct gt_vk_submission *submission)
{
	static int64_t launch_count;
	const struct gt_trace_label *range = NULL;
	uint32_t step = 0, caller = submission ? gt_caller_current() : 0;

	for (uint32_t row = 0; submission && row < buffer->marks.count; row++) {
		struct gt_collect_shape *shape = buffer->marks.items[row].shape;
		uint32_t first_step = step;

		while (step < buffer->steps.count && buffer->steps.items[step].row <= row)
			take_step(queue, &buffer->steps.items[step++]);
		if (!row || step != first_step)
			range = range_of(queue);
		submission->tickets[row] = (struct gt_vk_ticket){GT_UNKNOWN, range, caller};
		if (!gt_range_admits(range) || !gt_collect_admit(shape))
			continue;
		submission->tickets[row].sequence =
			__atomic_fetch_add(&launch_count, 1, __ATOMIC_RELAXED);
		if (!submission->launch_count++)
			submission->first_shape = shape;
	}
	while (step < buffer->steps.count)
		take_step(queue, &buffer->steps.items[step++]);
}

struct gt_vk_submission *gt_vk_submission_start(struct gt_vk_queue *queue,
						struct gt_vk_buffer *buffer, uint64_t call,
						bool may_follow)
{
	struct gt_vk_submission *submission =
		buffer->marks.count
			? calloc(1, sizeof(*submission) +
					    buffer->marks.count * sizeof(*submission->tickets))
			: NULL;

	issue_tickets(queue, buffer, submission);
	if (!submission) {
		gt_collect_expect((int)buffer->marks.count);
		return NULL;
	}
	if (buffer->now.simultaneous && may_follow && !buffer->now.suspended)
		submission->readback = gt_vk_readback_take(buffer);
	overtake(buffer, submission->readback != NULL);
	submission->queue = queue;
	submission->buffer = buffer;
	submission->call = call;
	submission->submitted_ns = gt_real_now_ns();
	gt_vk_calibrate(buffer->device, submission->submitted_ns);
	submission->calibration = buffer->device->calibration;
	submission->has_counters = buffer->reset != NULL;
	/* With no readback, an earlier run that still goes would raise this one's flag. */
	submission->overrun = !submission->readback && buffer->submission_count;
	*flag_of(submission) = 0;
	buffer->submission_count++;
	gt_collect_expect(submission->launch_count);
	DL_APPEND(queue->submissions, submission);
	if (queue->submissions == submission)
		gt_collect_watch(submission->first_shape);
	return submission;
}

void gt_vk_submissions_cancel(struct gt_vk_queue *queue, uint64_t call)
{
	struct gt_vk_submission *submission, *following;

	DL_FOREACH_SAFE(queue->submissions, submission, following) {
		/* cppcheck-suppress uninitvar ; the loop's macro sets it */
		if (submission->call != call)
			continue;
		gt_collect_expect(-submission->launch_count);
		discard(submission);
	}
}
