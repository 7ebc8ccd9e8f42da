/*
 * The stand-in's queues, which behave as ROCr's intercept queues do. A doorbell hands all new
 * packets to the interceptors at once, and what they write goes to the hardware's ring. A write
 * that does not fit is put aside, and a barrier in the ring has the handlers' thread ring again.
 */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <utlist.h>

#include "inside.h"

#define RETRY 0x7e /* no type of HSA's */

struct queue {
	uint64_t hsa[8]; /* as a tool sees it */
	uint64_t size;
	struct standin_queue_wish granted;
	interceptor *tool;
	void *tool_data;

	pthread_mutex_t writing; /* among the program's threads */
	struct packet *written;
	_Atomic uint64_t written_count, taken_count;

	pthread_mutex_t ringing; /* held while the interceptors run */
	struct packet *overflow;
	uint64_t overflow_count, after_retry;

	pthread_cond_t filled;
	struct packet *ring;
	_Atomic uint64_t read, write;
	uint64_t launched, executed;
};

/* Work for the one thread that runs all of HSA's asynchronous handlers. */
struct task {
	handler *function;
	void *data;
	struct task *prev, *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_task = PTHREAD_COND_INITIALIZER, is_idle = PTHREAD_COND_INITIALIZER;
static struct task *tasks;
static uint64_t unfinished;
static _Thread_local struct queue *rung;

static void start_thread(void *(*run)(void *), void *data)
{
	pthread_t thread;

	pthread_create(&thread, NULL, run, data);
	pthread_detach(thread);
}

static void *run_tasks(void *unused)
{
	for (;;) {
		pthread_mutex_lock(&lock);
		while (!tasks)
			pthread_cond_wait(&has_task, &lock);

		struct task *task = tasks;

		DL_DELETE(tasks, task);
		pthread_mutex_unlock(&lock);
		task->function(0, task->data);
		free(task);
	}
	return unused;
}

void queue_start_handlers(void)
{
	start_thread(run_tasks, NULL);
}

void queue_add_task(handler *function, void *data)
{
	struct task *task = calloc(1, sizeof(*task));

	*task = (struct task){.function = function, .data = data};
	pthread_mutex_lock(&lock);
	DL_APPEND(tasks, task);
	pthread_cond_signal(&has_task);
	pthread_mutex_unlock(&lock);
}

static void put_in_ring(struct queue *queue, const struct packet *packets, uint64_t count)
{
	for (uint64_t i = 0; i < count; i++)
		queue->ring[(queue->write + i) % queue->size] = packets[i];
	pthread_mutex_lock(&lock);
	queue->write += count;
	pthread_cond_signal(&queue->filled);
	pthread_mutex_unlock(&lock);
}

/* Takes all or none, unless they were put aside or are more than a ring. Says how many. */
static uint64_t submit(struct queue *queue, const struct packet *packets, uint64_t count)
{
	uint64_t read = queue->read;
	bool has_retry = queue->after_retry > read;
	uint64_t room = queue->size - (queue->write - read) - !has_retry, taken = count;

	if (count > room)
		taken = count >= queue->size || (queue->overflow_count && room > 1) ? room : 0;
	if (taken < count && !has_retry) {
		queue->after_retry = queue->write + 1;
		put_in_ring(queue, &(struct packet){.type = RETRY}, 1);
	}
	put_in_ring(queue, packets, taken);
	return taken;
}

static void write_to_hardware(const void *packets, uint64_t count)
{
	const struct packet *all = packets;

	if (rung->overflow_count)
		standin_die("a write while another is put aside, which overtakes it or hangs");

	uint64_t taken = submit(rung, all, count);

	if (taken == count)
		return;
	rung->overflow_count = count - taken;
	free(rung->overflow);
	rung->overflow = malloc(rung->overflow_count * sizeof(*all));
	memcpy(rung->overflow, all + taken, rung->overflow_count * sizeof(*all));
}

/* The SDK's interceptor: it puts packets of its own around a kernel, and writes once. */
static void write_through_sdk(const void *packets, uint64_t count)
{
	const struct packet *given = packets;
	struct packet *out = malloc(7 * count * sizeof(*out));
	uint64_t made = 0;

	for (uint64_t i = 0; i < count; i++) {
		struct dispatch *dispatch = given[i].dispatch;

		if (dispatch && standin_sdk)
			standin_sdk->enqueue(dispatch);
		for (int own = dispatch && dispatch->serialised ? 2 + !!dispatch->config : 0;
		     own--;)
			out[made++] = (struct packet){.type = PACKET_BARRIER};
		out[made++] = given[i];
		for (int own = dispatch && dispatch->config ? 3 : 0; own--;)
			out[made++] = (struct packet){.type = PACKET_BARRIER};
	}
	write_to_hardware(out, made);
	free(out);
}

static void intercept(struct queue *queue, uint64_t count)
{
	struct packet *batch = malloc(count * sizeof(*batch));

	for (uint64_t i = 0; i < count; i++)
		batch[i] = queue->written[(queue->taken_count + i) % queue->size];
	if (queue->tool)
		queue->tool(batch, count, queue->taken_count, queue->tool_data, write_through_sdk);
	else
		write_through_sdk(batch, count);
	queue->taken_count += count;
	free(batch);
}

/* Before ROCm 7.2 the interceptors get one packet at a time. */
static bool ring_doorbell(int64_t value, void *data)
{
	struct queue *queue = rung = data;

	(void)value;
	pthread_mutex_lock(&queue->ringing);
	if (queue->overflow_count) {
		uint64_t taken = submit(queue, queue->overflow, queue->overflow_count);

		queue->overflow_count -= taken;
		memmove(queue->overflow, queue->overflow + taken,
			queue->overflow_count * sizeof(*queue->overflow));
	}
	for (uint64_t count;
	     !queue->overflow_count && (count = queue->written_count - queue->taken_count);)
		intercept(queue, standin_version() >= 10100 ? count : 1);
	pthread_mutex_unlock(&queue->ringing);
	return true;
}

static bool complete(int64_t value, void *dispatch)
{
	(void)value;
	if (standin_sdk)
		standin_sdk->complete(dispatch);
	free(dispatch);
	pthread_mutex_lock(&lock);
	if (!--unfinished)
		pthread_cond_broadcast(&is_idle);
	pthread_mutex_unlock(&lock);
	return false;
}

static void *process_packets(void *data)
{
	struct queue *queue = data;

	for (;;) {
		pthread_mutex_lock(&lock);
		while (queue->read == queue->write)
			pthread_cond_wait(&queue->filled, &lock);
		pthread_mutex_unlock(&lock);

		struct packet packet = queue->ring[queue->read % queue->size];

		if (packet.dispatch && packet.dispatch->place != queue->executed++)
			standin_die("kernels ran out of order");
		if (packet.dispatch)
			standin_execute(packet.dispatch);
		queue->read++;
		if (packet.dispatch)
			queue_add_task(complete, packet.dispatch);
		else if (packet.type == RETRY)
			queue_add_task(ring_doorbell, queue);
	}
	return NULL;
}

struct queue *queue_make(uint32_t size)
{
	struct queue *queue = calloc(1, sizeof(*queue));

	*queue = (struct queue){.size = size,
				.granted = {.priority = NORMAL_PRIORITY},
				.writing = PTHREAD_MUTEX_INITIALIZER,
				.ringing = PTHREAD_MUTEX_INITIALIZER,
				.filled = PTHREAD_COND_INITIALIZER,
				.written = calloc(size, sizeof(struct packet)),
				.ring = calloc(size, sizeof(struct packet))};
	PUT(queue->hsa, 24, uint32_t, size);
	start_thread(process_packets, queue);
	return queue;
}

struct standin_queue_wish *queue_granted(struct queue *queue)
{
	return &queue->granted;
}

int queue_add_interceptor(struct queue *queue, interceptor *function, void *data)
{
	queue->tool = function;
	queue->tool_data = data;
	return 0;
}

void queue_write(struct queue *queue, const struct packet *packets, uint64_t count)
{
	uint64_t kernels = 0;

	pthread_mutex_lock(&queue->writing);
	while (queue->written_count + count - queue->taken_count > queue->size)
		sched_yield();
	for (uint64_t i = 0; i < count; i++) {
		if (packets[i].dispatch)
			packets[i].dispatch->place = queue->launched + kernels++;
		queue->written[(queue->written_count + i) % queue->size] = packets[i];
	}
	pthread_mutex_lock(&lock);
	unfinished += kernels;
	pthread_mutex_unlock(&lock);
	queue->launched += kernels;
	queue->written_count += count;
	pthread_mutex_unlock(&queue->writing);
	ring_doorbell(0, queue);
}

void queue_wait_until_idle(void)
{
	pthread_mutex_lock(&lock);
	while (unfinished)
		pthread_cond_wait(&is_idle, &lock);
	pthread_mutex_unlock(&lock);
}
