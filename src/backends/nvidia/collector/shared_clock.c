/*
 * A client may give CUPTI its own clock, as Kineto gives the TSC. A change of clocks would spoil
 * our records in flight, so CUPTI keeps its own, and we convert the client's copies.
 */
#include <pthread.h>
#include <string.h>

#include "backends/nvidia/collector/sharing.h"
#include "guest/collect.h"

#define MOST_TIMES 5
#define READINGS 4

#define SPAN(type) offsetof(type, start), offsetof(type, end)
#define KERNEL_TIMES(type)                                                                         \
	SPAN(type), offsetof(type, completed), offsetof(type, queued), offsetof(type, submitted)
#define KIND(name) CUPTI_ACTIVITY_KIND_##name

/* Where records have their times. Later versions of each only add fields. */
static const struct layout {
	CUpti_ActivityKind kind;
	size_t offsets[MOST_TIMES];
} layouts[] = {
	{KIND(CONCURRENT_KERNEL), {KERNEL_TIMES(CUpti_ActivityKernel9)}},
	{KIND(RUNTIME), {SPAN(CUpti_ActivityAPI)}},
	{KIND(DRIVER), {SPAN(CUpti_ActivityAPI)}},
	{KIND(EXTERNAL_CORRELATION), {0}},
	{KIND(MEMCPY), {SPAN(CUpti_ActivityMemcpy5)}},
	{KIND(MEMCPY2), {SPAN(CUpti_ActivityMemcpyPtoP4)}},
	{KIND(MEMSET), {SPAN(CUpti_ActivityMemset4)}},
	{KIND(SYNCHRONIZATION), {SPAN(CUpti_ActivitySynchronization)}},
	{KIND(OVERHEAD), {SPAN(CUpti_ActivityOverhead3)}},
	{KIND(INTERNAL_LAUNCH_API), {SPAN(CUpti_ActivityAPI)}},
	{KIND(CDP_KERNEL), {KERNEL_TIMES(CUpti_ActivityCdpKernel)}},
	{KIND(GRAPH_TRACE), {SPAN(CUpti_ActivityGraphTrace2)}},
	{KIND(MARKER), {offsetof(CUpti_ActivityMarker2, timestamp)}},
	{KIND(MEMORY2), {offsetof(CUpti_ActivityMemory3, timestamp)}},
#if CUPTI_API_VERSION >= 26
	{KIND(CUDA_EVENT), {offsetof(CUpti_ActivityCudaEvent2, deviceTimestamp)}},
#else
	{KIND(CUDA_EVENT), {0}},
#endif
	{KIND(MARKER_DATA), {0}},
	{KIND(NAME), {0}},
	{KIND(DEVICE), {0}},
	{KIND(CONTEXT), {0}},
	{KIND(STREAM), {0}},
};

/* One moment on both clocks. */
struct moment {
	uint64_t ours, theirs;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(CUpti_TimestampCallbackFunc) their_clock;
static struct moment first, latest;

/* The tightest of a few readings, since the thread may be put off between two. */
static struct moment read_both(CUpti_TimestampCallbackFunc clock)
{
	struct moment best = {0};
	uint64_t tightest = UINT64_MAX;

	for (int i = 0; i < READINGS; i++) {
		uint64_t before = 0, after = 0;

		gt_cupti.cuptiGetTimestamp(&before);

		uint64_t theirs = clock();

		gt_cupti.cuptiGetTimestamp(&after);
		if (after - before <= tightest) {
			tightest = after - before;
			best = (struct moment){before + tightest / 2, theirs};
		}
	}
	return best;
}

void gt_shared_read_clocks(void)
{
	pthread_mutex_lock(&lock);
	if (their_clock)
		latest = read_both(their_clock);
	pthread_mutex_unlock(&lock);
}

/* 0 stands for a time that is not known. */
static uint64_t convert(uint64_t ns)
{
	double rate = (double)(int64_t)(latest.theirs - first.theirs) /
		      (double)(int64_t)(latest.ours - first.ours);

	return ns && latest.ours != first.ours
		       ? latest.theirs +
				 (uint64_t)(int64_t)(rate * (double)(int64_t)(ns - latest.ours))
		       : 0;
}

void gt_shared_convert(uint8_t *record, CUpti_ActivityKind kind, size_t size)
{
	static bool has_told;
	const struct layout *layout = layouts, *end = layouts + sizeof(layouts) / sizeof(*layouts);

	if (!their_clock)
		return;
	while (layout < end && layout->kind != kind)
		layout++;
	pthread_mutex_lock(&lock);
	for (int i = 0; layout < end && i < MOST_TIMES; i++) {
		size_t offset = layout->offsets[i];
		uint64_t time;

		if (!offset || offset + sizeof(time) > size)
			break;
		memcpy(&time, record + offset, sizeof(time));
		time = convert(time);
		memcpy(record + offset, &time, sizeof(time));
	}
	if (layout == end && !has_told)
		gt_collect_notice(
			GT_WARNING, "cupti-shared",
			"a profiler in the program has its own clock, and its records of "
			"kind %d came with CUPTI's; run it without gputally for their times",
			(int)kind);
	has_told |= layout == end;
	pthread_mutex_unlock(&lock);
}

CUptiResult gt_theirs_cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock)
{
	if (!clock)
		return CUPTI_ERROR_INVALID_PARAMETER;
	pthread_mutex_lock(&lock);
	/* Afresh for each trace, since CUPTI's clock may have been set in between. */
	first = latest = read_both(clock);
	their_clock = clock;
	pthread_mutex_unlock(&lock);
	return CUPTI_SUCCESS;
}

CUptiResult gt_theirs_cuptiGetTimestamp(uint64_t *timestamp)
{
	CUpti_TimestampCallbackFunc clock = their_clock;

	if (!clock || !timestamp)
		return gt_cupti.cuptiGetTimestamp(timestamp);
	*timestamp = clock();
	return CUPTI_SUCCESS;
}

void gt_shared_forget_clock(void)
{
	pthread_mutex_lock(&lock);
	their_clock = NULL;
	pthread_mutex_unlock(&lock);
}
