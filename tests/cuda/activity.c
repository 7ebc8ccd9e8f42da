/* CUPTI's activity API. The first record takes a buffer. All wait in a list until a flush. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "standin.h"

#define MOST_WAITING 65536
#define KEPT_WHEN_DROPPING 10

union record {
	CUpti_Activity any;
	CUpti_ActivityKernel9 kernel;
	CUpti_ActivityMemcpy5 copy;
	CUpti_ActivityAPI call;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static _Atomic bool enabled[CUPTI_ACTIVITY_KIND_COUNT];
static union record waiting[MOST_WAITING];
static size_t waiting_count, made;
static uint8_t *lent;
static size_t lent_size;
static _Atomic size_t dropped_count;
static uint64_t busy_until[STANDIN_GPUS];

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
					   CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
	request = funcBufferRequested;
	complete = funcBufferCompleted;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
	bool is_kernel =
		kind == CUPTI_ACTIVITY_KIND_KERNEL || kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;

	if (is_kernel && !enabled[kind] &&
	    (enabled[CUPTI_ACTIVITY_KIND_KERNEL] || standin_traces_concurrently()))
		return CUPTI_ERROR_NOT_COMPATIBLE;
	enabled[kind] = true;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
	if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && standin_misbehaves("13.0.48"))
		standin_violation("this CUPTI can hang when the tracing of kernels is disabled");
	enabled[kind] = false;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attr, size_t *valueSize, void *value)
{
	if (attr == CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER && standin_traces_concurrently())
		standin_violation("the kind of buffer was changed during a trace");
	return CUPTI_SUCCESS;
}

void standin_reset_activity(void)
{
	for (size_t kind = 0; kind < CUPTI_ACTIVITY_KIND_COUNT; kind++)
		enabled[kind] = false;
	waiting_count = 0;
	lent = NULL;
}

static void borrow(void)
{
	size_t most;

	if (!lent)
		request(&lent, &lent_size, &most);
}

bool standin_traces_concurrently(void)
{
	return enabled[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL];
}

/* Gives its start. A device does one thing at a time. */
static uint64_t occupy(uint32_t device, uint64_t ns)
{
	uint64_t start;

	cuptiGetTimestamp(&start);
	pthread_mutex_lock(&lock);
	/* After a change of clocks, the old time is far off. */
	if (busy_until[device] > start && busy_until[device] - start < (uint64_t)1 << 50)
		start = busy_until[device];
	busy_until[device] = start + standin_ticks(ns);
	pthread_mutex_unlock(&lock);
	return start;
}

static void add(const union record *record)
{
	if (!enabled[record->any.kind])
		return;
	pthread_mutex_lock(&lock);
	borrow();
	if (waiting_count == MOST_WAITING ||
	    (standin_misbehaves("dropping") && made++ >= KEPT_WHEN_DROPPING))
		dropped_count++;
	else
		waiting[waiting_count++] = *record;
	pthread_mutex_unlock(&lock);
}

void standin_trace(const struct standin_launch *launch)
{
	uint64_t start = occupy(launch->device, launch->function->ns);

	add(&(union record){.kernel = {.kind = standin_traces_concurrently()
						       ? CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL
						       : CUPTI_ACTIVITY_KIND_KERNEL,
				       .name = launch->function->name,
				       .start = start,
				       .end = start + standin_ticks(launch->function->ns),
				       .deviceId = launch->device,
				       .streamId = launch->stream,
				       .correlationId = launch->correlation,
				       .graphId = launch->graph,
				       .registersPerThread = launch->function->registers,
				       .gridX = (int32_t)launch->grid,
				       .gridY = 1,
				       .gridZ = 1,
				       .blockX = (int32_t)launch->block,
				       .blockY = 1,
				       .blockZ = 1}});
}

void standin_trace_call(CUpti_CallbackId id, uint32_t correlation)
{
	uint64_t now;

	cuptiGetTimestamp(&now);
	add(&(union record){.call = {.kind = CUPTI_ACTIVITY_KIND_DRIVER,
				     .cbid = id,
				     .start = now,
				     .end = now,
				     .correlationId = correlation}});
}

void standin_trace_copy(uint32_t device, size_t bytes, uint32_t correlation)
{
	uint64_t start = occupy(device, bytes);

	add(&(union record){.copy = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
				     .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH,
				     .bytes = bytes,
				     .start = start,
				     .end = start + bytes,
				     .deviceId = device,
				     .correlationId = correlation}});
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
	if (standin_misbehaves("late") && !(flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED))
		return CUPTI_SUCCESS;
	pthread_mutex_lock(&lock);
	for (size_t sent = 0; sent < waiting_count || lent;) {
		borrow();

		size_t room = lent_size / sizeof(union record);
		size_t count = waiting_count - sent < room ? waiting_count - sent : room;

		if (!room)
			standin_violation("the tool lent no buffer");
		memcpy(lent, waiting + sent, count * sizeof(union record));
		complete(NULL, 0, lent, lent_size, count * sizeof(union record));
		lent = NULL;
		sent += count;
	}
	waiting_count = 0;
	pthread_mutex_unlock(&lock);
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
				       CUpti_Activity **record)
{
	uint8_t *next = *record ? (uint8_t *)*record + sizeof(union record) : buffer;

	if (next >= buffer + validBufferSizeBytes)
		return CUPTI_ERROR_MAX_LIMIT_REACHED;
	*record = (CUpti_Activity *)next;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped)
{
	*dropped = dropped_count;
	dropped_count -= *dropped;
	return CUPTI_SUCCESS;
}
