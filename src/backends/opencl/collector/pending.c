/*
 * Commands that have not been recorded yet. Their events are asked after each wait and on a timer,
 * since a callback for each would double the cost of a launch on NVIDIA's driver.
 */
#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

#include "backends/opencl/collector/layer.h"
#include "base/shared/clock.h"
#include "guest/flush_thread.h"
#include "guest/trace.h"

#define HARVEST_BATCH 32
/* A harvest looks past this many running commands of a queue that is out of order. */
#define MOST_PASSED_OVER 4096
/* To harvest this many keeps the device idle no longer than one more wait would. */
#define MOST_LEFT_FOR_THE_END 8

struct gt_pending {
	struct gt_pending *prev, *next;     /* in its queue */
	struct gt_pending *earlier, *later; /* among the launches of all queues */
	struct gt_queued_command command;
	int64_t sequence, queue_number;
	int holders; /* its queue's list, and each harvest that looks at it */
	bool recorded;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_pending *oldest_launch;
static struct gt_queue *used_queues;
static int64_t command_count;

cl_event *gt_command_begin(struct gt_queued_command *command, cl_command_queue queue,
			   cl_event *event)
{
	*command = (struct gt_queued_command){.programs_event = event};
	command->queue = queue && gt_collect_is_attached() ? gt_queue_of(queue) : NULL;
	command->before_ns = gt_real_now_ns();
	return event || !command->queue ? event : &command->event;
}

bool gt_command_end(struct gt_queued_command *command, const char *function, cl_int error)
{
	command->after_ns = gt_real_now_ns();
	if (gt_trace_is_on()) {
		command->call = gt_trace_next_call();
		gt_trace_call(GT_SPAN_CALL, function, command->before_ns, command->call);
	}
	if (error || !command->queue)
		return false;
	if (command->programs_event)
		command->event = *command->programs_event;
	return command->event != NULL;
}

void gt_command_drop(const struct gt_queued_command *command)
{
	if (!command->programs_event)
		GT_BELOW(clReleaseEvent, command->event);
	if (command->opening)
		GT_BELOW(clReleaseEvent, command->opening);
}

static void let_go(struct gt_pending *pending)
{
	if (__atomic_sub_fetch(&pending->holders, 1, __ATOMIC_ACQ_REL))
		return;
	GT_BELOW(clReleaseEvent, pending->command.event);
	if (pending->command.opening)
		GT_BELOW(clReleaseEvent, pending->command.opening);
	gt_untimed_free(pending->command.untimed);
	free(pending);
}

struct times {
	cl_ulong queued, start, end;
};

static bool read_time(cl_event event, cl_profiling_info query, cl_ulong *ns)
{
	return GT_BELOW(clGetEventProfilingInfo, event, query, sizeof(*ns), ns, NULL) == CL_SUCCESS;
}

static bool read_times(const struct gt_queued_command *command, struct times *times)
{
	cl_event event = command->event, opening = command->opening;

	return read_time(event, CL_PROFILING_COMMAND_QUEUED, &times->queued) &&
	       read_time(opening ? opening : event,
			 opening ? CL_PROFILING_COMMAND_END : CL_PROFILING_COMMAND_START,
			 &times->start) &&
	       read_time(event, CL_PROFILING_COMMAND_END, &times->end) && times->end &&
	       times->end >= times->start;
}

static void record_launch(struct gt_pending *pending, cl_int status, int64_t start_ns,
			  int64_t duration_ns)
{
	if (status == CL_COMPLETE) {
		gt_collect_launch(&(struct gt_record_launch){.shape = pending->command.shape->id,
							     .sequence = pending->sequence,
							     .queue = pending->queue_number,
							     .start_ns = start_ns,
							     .duration_ns = duration_ns,
							     .call = pending->command.call,
							     .caller = pending->command.caller},
				  NULL);
		if (duration_ns != GT_UNKNOWN)
			gt_untimed_learn(&pending->command, duration_ns);
	} else {
		gt_collect_expect(-1);
		gt_collect_notice(GT_WARNING, "launch-failed",
				  "a launch ended with OpenCL error %d, and is left out", status);
	}
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list. */
	DL_DELETE2(oldest_launch, pending, earlier, later);
	gt_collect_watch(oldest_launch ? oldest_launch->command.shape : NULL);
}

/* The caller is a holder. */
static void record(struct gt_pending *pending, cl_int status)
{
	const struct gt_queued_command *command = &pending->command;
	struct times times;
	bool timed = read_times(command, &times);

	pthread_mutex_lock(&lock);
	if (!pending->recorded) {
		int64_t start_ns =
			timed ? gt_clock_to_host(command, times.queued, times.start) : GT_UNKNOWN;
		int64_t duration_ns = timed ? (int64_t)(times.end - times.start) : GT_UNKNOWN;

		__atomic_store_n(&pending->recorded, true, __ATOMIC_RELAXED);
		if (command->untimed && status == CL_COMPLETE)
			gt_untimed_record(command->untimed, start_ns);
		if (start_ns != GT_UNKNOWN)
			__atomic_store_n(&command->queue->last_end_ns, start_ns + duration_ns,
					 __ATOMIC_RELAXED);
		if (command->shape)
			record_launch(pending, status, start_ns, duration_ns);
		else if (command->transfer && status == CL_COMPLETE && start_ns != GT_UNKNOWN)
			gt_trace_copy(&(struct gt_trace_copy){
				command->transfer, command->queue->device, pending->queue_number,
				command->bytes, start_ns, start_ns + duration_ns, command->call});
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list. */
		DL_DELETE(command->queue->oldest, pending);
		__atomic_sub_fetch(&pending->holders, 1, __ATOMIC_ACQ_REL);
	}
	pthread_mutex_unlock(&lock);
}

static bool harvest_in_background(void *unused, bool exiting)
{
	(void)unused;
	(void)exiting;
	gt_pending_harvest();

	bool left = gt_untimed_close_all();

	pthread_mutex_lock(&lock);
	left = left || oldest_launch;
	pthread_mutex_unlock(&lock);
	return left;
}

int64_t gt_pending_take_sequence(void)
{
	return __atomic_fetch_add(&command_count, 1, __ATOMIC_RELAXED);
}

void gt_pending_add(const struct gt_queued_command *command)
{
	static struct gt_flushable flushable = {.harvest = harvest_in_background};
	static bool is_flushed;
	struct gt_pending *pending = malloc(sizeof(*pending));
	struct gt_queue *queue = command->queue;

	gt_collect_expect(command->shape != NULL);
	gt_clock_note_call(command);
	if (!pending) {
		gt_untimed_free(command->untimed);
		gt_command_drop(command);
		return;
	}
	if (command->programs_event)
		GT_BELOW(clRetainEvent, command->event);
	*pending = (struct gt_pending){
		.command = *command, .queue_number = queue->number, .holders = 1};
	if (!command->untimed)
		pending->command.untimed = gt_untimed_take(queue);
	pthread_mutex_lock(&lock);
	pending->sequence = gt_pending_take_sequence();
	if (command->shape && !oldest_launch)
		gt_collect_watch(command->shape);
	if (command->shape)
		DL_APPEND2(oldest_launch, pending, earlier, later);
	DL_APPEND(queue->oldest, pending);
	if (!queue->is_used)
		LL_PREPEND2(used_queues, queue, next_used);
	queue->is_used = true;
	pthread_mutex_unlock(&lock);
	if (!__atomic_exchange_n(&is_flushed, true, __ATOMIC_RELAXED))
		gt_flush_thread_add(&flushable);
}

/* Holds the queue's next commands, from the sequence number `first` on. */
static size_t hold_batch(const struct gt_queue *queue, int64_t first, struct gt_pending **batch)
{
	size_t count = 0;

	pthread_mutex_lock(&lock);
	for (struct gt_pending *each = queue->oldest; each && count < HARVEST_BATCH;
	     each = each->next) {
		if (each->sequence < first)
			continue;
		__atomic_add_fetch(&each->holders, 1, __ATOMIC_RELAXED);
		batch[count++] = each;
	}
	pthread_mutex_unlock(&lock);
	return count;
}

static bool record_if_ended(struct gt_pending *pending)
{
	cl_int status = CL_QUEUED;

	GT_BELOW(clGetEventInfo, pending->command.event, CL_EVENT_COMMAND_EXECUTION_STATUS,
		 sizeof(status), &status, NULL);
	if (status <= CL_COMPLETE)
		record(pending, status);
	return status <= CL_COMPLETE;
}

static void harvest_queue(const struct gt_queue *queue)
{
	struct gt_pending *batch[HARVEST_BATCH];
	size_t patience = queue->out_of_order ? MOST_PASSED_OVER : 1, count = HARVEST_BATCH;
	int64_t first = 0;

	while (patience && count == HARVEST_BATCH) {
		count = hold_batch(queue, first, batch);
		for (size_t i = 0; i < count; i++) {
			if (patience && !record_if_ended(batch[i]))
				patience--;
			first = batch[i]->sequence + 1;
			let_go(batch[i]);
		}
	}
}

void gt_pending_harvest(void)
{
	if (!gt_collect_is_attached())
		return;
	pthread_mutex_lock(&lock);
	/* The list only grows, and at its head. */
	for (const struct gt_queue *queue = used_queues; queue; queue = queue->next_used) {
		if (!queue->oldest)
			continue;
		pthread_mutex_unlock(&lock);
		harvest_queue(queue);
		pthread_mutex_lock(&lock);
	}
	pthread_mutex_unlock(&lock);
}

/* Holds the middle one of the queue's commands below that sequence number, unless they are few. */
static struct gt_pending *hold_middle(const struct gt_queue *queue, int64_t limit)
{
	size_t count = 0;

	pthread_mutex_lock(&lock);

	struct gt_pending *middle = queue->oldest;

	for (const struct gt_pending *each = middle; each && each->sequence < limit;
	     each = each->next)
		if (count++ % 2)
			middle = middle->next;
	if (count > MOST_LEFT_FOR_THE_END && middle)
		__atomic_add_fetch(&middle->holders, 1, __ATOMIC_RELAXED);
	else
		middle = NULL;
	pthread_mutex_unlock(&lock);
	return middle;
}

void gt_pending_follow(cl_command_queue handle)
{
	const struct gt_queue *queue = gt_collect_is_attached() ? gt_queue_of(handle) : NULL;
	int64_t limit = __atomic_load_n(&command_count, __ATOMIC_RELAXED);
	bool going = queue && !queue->out_of_order;

	for (struct gt_pending *middle; going && (middle = hold_middle(queue, limit));) {
		going = !GT_BELOW(clFlush, handle) &&
			!gt_tables_below(handle)->clWaitForEvents(1, &middle->command.event);
		harvest_queue(queue);
		going = going && __atomic_load_n(&middle->recorded, __ATOMIC_RELAXED);
		let_go(middle);
	}
}
