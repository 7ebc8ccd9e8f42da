#include "backends/vulkan/collector/flights.h"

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

static const struct gt_vk_blocks *blocks_of(const struct gt_vk_flight *flight)
{
	return flight->courier ? &flight->courier->blocks : &flight->buffer->blocks;
}

static uint32_t *flag_of(const struct gt_vk_flight *flight)
{
	return &gt_vk_block_of(blocks_of(flight), 0)->page->done;
}

static bool has_landed(const struct gt_vk_flight *flight)
{
	return !flight->buffer->now.flushed ||
	       __atomic_load_n(flag_of(flight), __ATOMIC_ACQUIRE) == flight->buffer->now.flushed;
}

static void discard(struct gt_vk_flight *flight)
{
	if (flight->courier)
		flight->courier->busy = false;
	flight->buffer->flight_count--;
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list. */
	DL_DELETE(flight->queue->flights, flight);
	free(flight);
}

static void record(struct gt_vk_flight *flight)
{
	const struct gt_vk_buffer *buffer = flight->buffer;

	for (uint32_t row = 0; row < buffer->marks.count; row++)
		if (flight->tickets[row].sequence != GT_UNKNOWN)
			gt_vk_record_launch(flight, row,
					    row < buffer->now.flushed && !flight->overrun
						    ? gt_vk_block_of(blocks_of(flight), row)->page
						    : NULL);
	discard(flight);
}

static const struct gt_vk_flight *any_flight(const struct gt_vk_device *device)
{
	const struct gt_vk_queue *queue = device->queues;

	while (queue && !queue->flights)
		queue = queue->next;
	return queue ? queue->flights : NULL;
}

void gt_vk_flights_watch(const struct gt_vk_device *device)
{
	const struct gt_vk_flight *flight = any_flight(device);

	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a flight leaves the list before it is freed.
	 */
	gt_collect_watch(flight && !has_landed(flight) ? flight->first_shape : NULL);
}

static void harvest(struct gt_vk_device *device, enum gt_vk_harvester harvester)
{
	struct gt_vk_flight *flight, *following;
	bool any = false;

	for (struct gt_vk_queue *queue = device->queues; queue; queue = queue->next) {
		DL_FOREACH_SAFE(queue->flights, flight, following) {
			if (!has_landed(flight))
				break;
			any = true;
			if (flight->has_counters && harvester == GT_IN_PASSING &&
			    gt_real_now_ns() - flight->submitted_ns < COUNTERS_PATIENCE_NS)
				break;
			record(flight);
		}
	}
	if (any)
		gt_vk_flights_watch(device);
}

void gt_vk_harvest(struct gt_vk_device *device, enum gt_vk_harvester harvester)
{
	if (!gt_collect_is_attached())
		return;
	pthread_mutex_lock(&device->lock);
	harvest(device, harvester);
	pthread_mutex_unlock(&device->lock);
}

bool gt_vk_tend(void *device, bool exiting)
{
	pthread_mutex_t *lock = &((struct gt_vk_device *)device)->lock;

	pthread_mutex_lock(lock);
	harvest(device, exiting ? GT_AFTER_WAIT : GT_IN_PASSING);

	bool left = any_flight(device) != NULL;

	pthread_mutex_unlock(lock);
	return left;
}

/* One that has not landed was lost with the device, and stays promised, so that it is missed. */
void gt_vk_flights_settle(struct gt_vk_buffer *buffer)
{
	struct gt_vk_flight *flight, *following;

	/* A primary buffer's flight may hold queries of a secondary one. */
	if (buffer->is_secondary && buffer->now.pass != GT_NO_PASS)
		harvest(buffer->device, GT_AFTER_WAIT);
	if (!buffer->flight_count)
		return;
	for (struct gt_vk_queue *queue = buffer->device->queues; queue; queue = queue->next) {
		DL_FOREACH_SAFE(queue->flights, flight, following) {
			if (flight->buffer == buffer && has_landed(flight))
				record(flight);
			else if (flight->buffer == buffer)
				discard(flight);
		}
	}
	gt_vk_flights_watch(buffer->device);
}

/* The buffer goes again. What earlier flights of it have not yet given is read now, or lost. */
static void overtake(struct gt_vk_buffer *buffer, bool has_courier)
{
	struct gt_vk_flight *flight, *following;

	if (!buffer->flight_count || (has_courier && !buffer->herald))
		return;
	for (struct gt_vk_queue *queue = buffer->device->queues; queue; queue = queue->next) {
		DL_FOREACH_SAFE(queue->flights, flight, following) {
			if (flight->buffer != buffer)
				continue;
			if (has_landed(flight)) {
				record(flight);
				continue;
			}
			flight->has_counters = false;
			flight->overrun |= !flight->courier;
		}
	}
}

static void take_step(struct gt_vk_queue *queue, const struct gt_vk_step *step)
{
	if (step->name && queue->carried_depth < GT_DEEPEST_LABEL)
		queue->carried[queue->carried_depth] = step->name;
	if (step->name)
		queue->carried_depth++;
	else if (queue->carried_depth)
		queue->carried_depth--;
}

static const struct gt_trace_label *range_of(const struct gt_vk_queue *queue)
{
	const struct gt_trace_label *range = gt_vk_innermost(&queue->labels);

	for (uint32_t i = 0; i < queue->carried_depth && i < GT_DEEPEST_LABEL; i++)
		range = gt_trace_label(range, queue->carried[i]);
	return range;
}

/* Plays the buffer's labels, and asks the filters about each mark. `flight` may be NULL. */
static void issue_tickets(struct gt_vk_queue *queue, const struct gt_vk_buffer *buffer,
			  struct gt_vk_flight *flight)
{
	static int64_t launch_count;
	const struct gt_trace_label *range = NULL;
	uint32_t step = 0;

	for (uint32_t row = 0; flight && row < buffer->marks.count; row++) {
		struct gt_collect_shape *shape = buffer->marks.items[row].shape;
		uint32_t first_step = step;

		while (step < buffer->steps.count && buffer->steps.items[step].row <= row)
			take_step(queue, &buffer->steps.items[step++]);
		if (!row || step != first_step)
			range = range_of(queue);
		flight->tickets[row] = (struct gt_vk_ticket){GT_UNKNOWN, range};
		if (!gt_range_admits(range) || !gt_collect_admit(shape))
			continue;
		flight->tickets[row].sequence =
			__atomic_fetch_add(&launch_count, 1, __ATOMIC_RELAXED);
		if (!flight->launch_count++)
			flight->first_shape = shape;
	}
	while (step < buffer->steps.count)
		take_step(queue, &buffer->steps.items[step++]);
}

struct gt_vk_flight *gt_vk_flight_start(struct gt_vk_queue *queue, struct gt_vk_buffer *buffer,
					uint64_t call, bool may_follow)
{
	struct gt_vk_flight *flight =
		buffer->marks.count ? calloc(1, sizeof(*flight) + buffer->marks.count *
									  sizeof(*flight->tickets))
				    : NULL;

	issue_tickets(queue, buffer, flight);
	if (!flight) {
		gt_collect_expect((int)buffer->marks.count);
		return NULL;
	}
	if (buffer->now.simultaneous && may_follow && !buffer->now.suspended)
		flight->courier = gt_vk_courier_take(buffer);
	overtake(buffer, flight->courier != NULL);
	flight->queue = queue;
	flight->buffer = buffer;
	flight->call = call;
	flight->submitted_ns = gt_real_now_ns();
	gt_vk_calibrate(buffer->device, flight->submitted_ns);
	flight->calibration = buffer->device->calibration;
	flight->has_counters = buffer->herald != NULL;
	/* With no courier, an earlier run that is still going would raise the flag for this one. */
	flight->overrun = !flight->courier && buffer->flight_count;
	*flag_of(flight) = 0;
	buffer->flight_count++;
	gt_collect_expect(flight->launch_count);
	DL_APPEND(queue->flights, flight);
	if (queue->flights == flight)
		gt_collect_watch(flight->first_shape);
	return flight;
}

void gt_vk_flights_cancel(struct gt_vk_queue *queue, uint64_t call)
{
	struct gt_vk_flight *flight, *following;

	DL_FOREACH_SAFE(queue->flights, flight, following) {
		/* cppcheck-suppress uninitvar ; the loop's macro sets it */
		if (flight->call != call)
			continue;
		gt_collect_expect(-flight->launch_count);
		discard(flight);
	}
}
