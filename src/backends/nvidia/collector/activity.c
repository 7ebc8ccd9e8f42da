/* The times of launches that run free, from CUPTI's activity records. */
#include <stdlib.h>
#include <string.h>

#include "backends/nvidia/collector/collector.h"
#include "backends/nvidia/collector/trace.h"

/* CUPTI holds a buffer until all its launches end, so a small one loses less in a crash. */
#define BUFFER_SIZE ((size_t)256 << 10)
/* Verdicts are kept for this many API calls. A record follows its launch much sooner. */
#define VERDICT_COUNT ((size_t)1 << 21)
#define VERDICT_BITS 3

/* A shape's address or a kept time, with the decision in the low bits. */
static uintptr_t verdicts[VERDICT_COUNT];
static enum gt_activity_kind current_tracing;

void gt_activity_decide(uint32_t correlation, struct gt_collect_shape *shape,
			enum gt_count_decision verdict)
{
	verdicts[correlation % VERDICT_COUNT] = (uintptr_t)shape | verdict;
}

int64_t gt_activity_time_of(uint32_t correlation)
{
	uintptr_t ns = __atomic_exchange_n(&verdicts[correlation % VERDICT_COUNT], GT_UNDECIDED,
					   __ATOMIC_RELAXED) >>
		       2;

	return ns ? (int64_t)ns : GT_UNKNOWN;
}

static bool is_taken(const CUpti_ActivityKernel9 *kernel, struct gt_collect_shape *shape,
		     enum gt_count_decision decided)
{
	if (decided != GT_UNDECIDED)
		return decided == GT_TAKE && shape->selected;
	if (!gt_range_admits(gt_nvtx_range_of(kernel->correlationId)) || !gt_collect_admit(shape))
		return false;
	gt_collect_expect(!kernel->graphId);
	return true;
}

/* The range profiler launches it beside a range of ours, under the id of the program's launch. */
static bool is_cuptis_own(const CUpti_ActivityKernel9 *kernel)
{
	return !kernel->graphId && kernel->gridX == 1 && kernel->name &&
	       !strcmp(kernel->name, "WaitNs");
}

/* Later versions of the record only add fields. */
static void take_kernel(const CUpti_ActivityKernel9 *kernel)
{
	bool serial = kernel->kind == CUPTI_ACTIVITY_KIND_KERNEL;
	/* In a counted graph, the records give the kernels' names but not their times. */
	bool counted = serial && kernel->graphId;
	uintptr_t *verdict = &verdicts[kernel->correlationId % VERDICT_COUNT], decided = *verdict;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	struct gt_collect_shape *shape = (void *)(decided & ~(uintptr_t)VERDICT_BITS);

	if ((!counted && !kernel->end) || (serial && is_cuptis_own(kernel)))
		return;
	if ((decided & VERDICT_BITS) == GT_KEEP_TIME) {
		*verdict = (kernel->end - kernel->start) << 2 | GT_KEEP_TIME;
		return;
	}
	/* A graph's kernels share one correlation id. */
	if (!kernel->graphId)
		*verdict = GT_UNDECIDED;
	if (!shape || kernel->graphId)
		shape = gt_kernel_shape_of_record(kernel);
	if (!shape)
		return;
	if (shape->never_count && kernel->graphId)
		gt_peers_seen_in_graph();

	bool timed = !counted && kernel->start && kernel->end >= kernel->start;

	if (!is_taken(kernel, shape, (enum gt_count_decision)(decided & VERDICT_BITS))) {
		if (timed && shape->device->sampled)
			gt_collect_other_work(&(struct gt_record_other_work){
				shape->device->id, shape->id, (int64_t)kernel->start,
				(int64_t)kernel->end});
		return;
	}

	struct gt_record_launch launch = {
		.shape = shape->id,
		.flags = (kernel->graphId ? GT_LAUNCH_IN_GRAPH : 0) |
			 (counted ? GT_LAUNCH_SERIALISED : 0) |
			 (serial && !counted ? GT_LAUNCH_UNPATCHED : 0),
		.sequence = kernel->correlationId,
		.queue = kernel->streamId,
		.start_ns = timed ? (int64_t)kernel->start : GT_UNKNOWN,
		.duration_ns = timed ? (int64_t)(kernel->end - kernel->start) : GT_UNKNOWN,
		.call = kernel->correlationId,
		.caller = gt_nvtx_caller_of(kernel->correlationId),
		.range = gt_label_id(gt_nvtx_range_of(kernel->correlationId)),
	};

	gt_collect_resources(shape, kernel->registersPerThread,
			     (int64_t)kernel->staticSharedMemory + kernel->dynamicSharedMemory,
			     kernel->localMemoryPerThread);
	gt_collect_launch(&launch, NULL);
}

static void lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
	*buffer = malloc(BUFFER_SIZE);
	*size = *buffer ? BUFFER_SIZE : 0;
	*most_records = 0;
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
			size_t used)
{
	CUpti_Activity *record = NULL;
	size_t dropped = 0;

	(void)size;
	gt_own_calls++;
	while (gt_collect_is_attached() && !gt_nv.cuptiActivityGetNextRecord(buffer, used, &record))
		if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ||
		    record->kind == CUPTI_ACTIVITY_KIND_KERNEL)
			take_kernel((const CUpti_ActivityKernel9 *)record);
		else
			gt_copies_take(record);
	gt_own_calls--;
	free(buffer);
	if (!gt_nv.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) && dropped)
		gt_collect_notice(GT_WARNING, "records-dropped",
				  "CUPTI dropped the times of some launches for lack of memory");
}

CUptiResult gt_activity_start(void)
{
	CUptiResult result = gt_nv.cuptiActivityRegisterCallbacks(lend_buffer, take_buffer);

	current_tracing = GT_TRACE_CONCURRENT;
	return result ? result : gt_nv.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

void gt_activity_trace(enum gt_activity_kind tracing)
{
	static const CUpti_ActivityKind kinds[] = {
		[GT_TRACE_CONCURRENT] = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
		[GT_TRACE_SERIAL] = CUPTI_ACTIVITY_KIND_KERNEL,
	};

	if (tracing == current_tracing)
		return;
	if (current_tracing)
		gt_nv.cuptiActivityDisable(kinds[current_tracing]);
	if (tracing)
		gt_nv.cuptiActivityEnable(kinds[tracing]);
	current_tracing = tracing;
}

void gt_activity_flush(bool all)
{
	gt_nv.cuptiActivityFlushAll(all ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}
