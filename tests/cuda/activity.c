/* CUPTI's activity API. Records wait in a list, and go out in the tool's buffers at a flush. */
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
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static _Atomic bool enabled[CUPTI_ACTIVITY_KIND_COUNT];
static union record waiting[MOST_WAITING];
static size_t waiting_count, made;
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
	enabled[kind] = false;
	return CUPTI_SUCCESS;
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
	start = start > busy_until[device] ? start : busy_until[device];
	busy_until[device] = start + ns;
	pthread_mutex_unlock(&lock);
	return start;
}

static void add(const union record *record)
{
	if (!enabled[record->any.kind])
		return;
	pthread_mutex_lock(&lock);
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
				       .end = start + launch->function->ns,
				       .deviceId = launch->device,
				       .streamId = launch->stream,
				       .correlationId = launch->correlation,
				       .graphId = launch->graph,
				       .registersPerThread = STANDIN_REGISTERS,
				       .gridX = (int32_t)launch->grid,
				       .gridY = 1,
				       .gridZ = 1,
				       .blockX = (int32_t)launch->block,
				       .blockY = 1,
				       .blockZ = 1}});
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
	for (size_t sent = 0; sent < waiting_count;) {
		uint8_t *buffer;
		size_t size, most;

		request(&buffer, &size, &most);

		size_t room = size / sizeof(union record);
		size_t count = waiting_count - sent < room ? waiting_count - sent : room;

		if (!count)
			standin_violation("the tool lent no buffer");
		memcpy(buffer, waiting + sent, count * sizeof(union record));
		complete(NULL, 0, buffer, size, count * sizeof(union record));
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
