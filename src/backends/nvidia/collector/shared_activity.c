/*
 * CUPTI's activity API, for two clients. A kind of record is on while either wants it. CUPTI fills
 * our buffers alone, so that we can flush when we like, and the other client gets copies.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "backends/nvidia/collector/collector.h"
#include "backends/nvidia/collector/sharing.h"

#define MOST_KINDS 256
#define REMEMBERED_CALLS ((size_t)1 << 18)
#define KERNELS CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL

static pthread_mutex_t kinds_lock = PTHREAD_MUTEX_INITIALIZER;
/* CUPTI lets one flush return on the end of another. An exit may come from inside one. */
static pthread_mutex_t flush_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static CUpti_BuffersCallbackRequestFunc our_request;
static CUpti_BuffersCallbackCompleteFunc our_complete;
static _Atomic uint8_t wanted_by[MOST_KINDS];
/* Records come late. These are the clients that have wanted a kind, the other until it flushes. */
static _Atomic uint8_t owed_to[MOST_KINDS];
static _Atomic int their_kind_count;
/* The numbers of the calls that were made while the other client did not trace. */
static _Atomic uint32_t untraced[REMEMBERED_CALLS];
static _Atomic bool standing_back, holds_window, wants_serial, is_periodic, is_flushing, is_exiting;
static const void *_Atomic their_code;

void gt_shared_note_call(uint32_t correlation)
{
	if (!their_kind_count)
		atomic_store_explicit(&untraced[correlation % REMEMBERED_CALLS], correlation,
				      memory_order_relaxed);
}

bool gt_shared_traces_kernels(void)
{
	return wanted_by[KERNELS] != 0;
}

/* For the kinds that we enable. */
static uint32_t correlation_of(const CUpti_Activity *record)
{
	switch (record->kind) {
	case CUPTI_ACTIVITY_KIND_KERNEL:
	case KERNELS:
		return ((const CUpti_ActivityKernel9 *)record)->correlationId;
	case CUPTI_ACTIVITY_KIND_MEMCPY:
		return ((const CUpti_ActivityMemcpy5 *)record)->correlationId;
	case CUPTI_ACTIVITY_KIND_MEMCPY2:
		return ((const CUpti_ActivityMemcpyPtoP4 *)record)->correlationId;
	case CUPTI_ACTIVITY_KIND_MEMSET:
		return ((const CUpti_ActivityMemset4 *)record)->correlationId;
	default:
		return 0;
	}
}

static bool is_theirs(const CUpti_Activity *record)
{
	uint8_t clients = owed_to[record->kind % MOST_KINDS];
	uint32_t correlation = correlation_of(record);

	/* Some kinds come with others, unasked. */
	if (!(clients & GT_OURS))
		return true;
	return (clients & GT_THEIRS) &&
	       !(correlation && untraced[correlation % REMEMBERED_CALLS] == correlation);
}

static void pass_on(uint8_t *buffer, size_t used)
{
	CUpti_Activity *record = NULL;

	gt_shared_read_clocks();
	while (!gt_nv.cuptiActivityGetNextRecord(buffer, used, &record))
		if (is_theirs(record))
			gt_shared_copy(record, record->kind == KERNELS && wants_serial
						       ? CUPTI_ACTIVITY_KIND_KERNEL
						       : record->kind);
	if (is_periodic)
		gt_shared_give_back(!their_kind_count);
}

static void request(uint8_t **buffer, size_t *size, size_t *most_records)
{
	our_request(buffer, size, most_records);
	gt_takeover_lent(*buffer, *size);
}

static void complete(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
	if (!gt_takeover_returned(buffer))
		return;
	if (their_code && (!is_exiting || is_flushing))
		pass_on(buffer, used);
	our_complete(context, stream, buffer, size, used);
}

void gt_shared_stand_back(void)
{
	standing_back = true;
}

CUptiResult gt_ours_cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc on_request,
						   CUpti_BuffersCallbackCompleteFunc on_complete)
{
	our_request = on_request;
	our_complete = on_complete;
	return standing_back ? CUPTI_SUCCESS
			     : gt_cupti.cuptiActivityRegisterCallbacks(request, complete);
}

/* `enable` is CUPTI's function for that, or NULL to disable. */
static CUptiResult want(enum gt_client client, CUpti_ActivityKind kind,
			__typeof__(cuptiActivityEnable) *enable)
{
	CUptiResult result = CUPTI_SUCCESS;

	if (kind >= MOST_KINDS)
		return CUPTI_ERROR_INVALID_KIND;
	pthread_mutex_lock(&kinds_lock);

	uint8_t before = wanted_by[kind],
		after = (uint8_t)(enable ? before | client : before & ~client);

	if (enable)
		owed_to[kind] |= client;
	if (standing_back ? client == GT_THEIRS : !(before & ~client))
		result = enable ? enable(kind) : gt_cupti.cuptiActivityDisable(kind);
	if (!result) {
		wanted_by[kind] = after;
		their_kind_count += !!(after & GT_THEIRS) - !!(before & GT_THEIRS);
	}
	pthread_mutex_unlock(&kinds_lock);
	return result;
}

CUptiResult gt_ours_cuptiActivityEnable(CUpti_ActivityKind kind)
{
	return want(GT_OURS, kind, gt_cupti.cuptiActivityEnable);
}

CUptiResult gt_ours_cuptiActivityDisable(CUpti_ActivityKind kind)
{
	return want(GT_OURS, kind, NULL);
}

static CUptiResult flush(uint32_t flag, bool for_them)
{
	pthread_mutex_lock(&flush_lock);
	is_flushing = for_them;

	CUptiResult result = gt_cupti.cuptiActivityFlushAll(flag);

	is_flushing = false;
	pthread_mutex_unlock(&flush_lock);
	return result;
}

CUptiResult gt_ours_cuptiActivityFlushAll(uint32_t flag)
{
	return standing_back || (!flag && gt_takeover_is_suspected()) ? CUPTI_SUCCESS
								      : flush(flag, false);
}

/* It runs before the client's destructors, after which its buffer may be gone. */
static void at_exit(void)
{
	if (gt_collect_is_attached() && their_kind_count)
		flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED, false);
	is_exiting = true;
}

static void step_forward(void)
{
	pthread_mutex_lock(&kinds_lock);
	if (atomic_exchange(&standing_back, false) &&
	    !gt_cupti.cuptiActivityRegisterCallbacks(request, complete))
		for (int kind = 0; kind < MOST_KINDS; kind++)
			if (wanted_by[kind])
				gt_cupti.cuptiActivityEnable((CUpti_ActivityKind)kind);
	pthread_mutex_unlock(&kinds_lock);
}

CUptiResult gt_theirs_cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc on_request,
						     CUpti_BuffersCallbackCompleteFunc on_complete)
{
	if (!on_request || !on_complete)
		return CUPTI_ERROR_INVALID_PARAMETER;
	gt_shared_set_buffers(on_request, on_complete);
	if (!atomic_exchange(&their_code, (const void *)on_request))
		atexit(at_exit);
	step_forward();
	if (their_kind_count)
		gt_shared_borrow();
	return CUPTI_SUCCESS;
}

/* A launch in a window has no record. The two kinds for kernels exclude each other. */
static CUpti_ActivityKind begin_tracing(CUpti_ActivityKind kind)
{
	if (kind != KERNELS && kind != CUPTI_ACTIVITY_KIND_KERNEL)
		return kind;
	wants_serial = kind != KERNELS;
	if (!atomic_exchange(&holds_window, true)) {
		gt_window_hold();
		gt_collect_notice(
			GT_INFO, "cupti-shared",
			"a profiler in %s traced kernels too, and got them. They have their "
			"times here as well, but none was run alone to be counted meanwhile",
			gt_sharing_file_of(their_code));
	}
	return KERNELS;
}

static CUptiResult enable_for_them(CUpti_ActivityKind kind, __typeof__(cuptiActivityEnable) *enable)
{
	CUptiResult result = want(GT_THEIRS, begin_tracing(kind), enable);

	/* Kineto up to PyTorch 2.11 reads no records at all unless it has a buffer out. */
	if (!result)
		gt_shared_borrow();
	return result;
}

CUptiResult gt_theirs_cuptiActivityEnable(CUpti_ActivityKind kind)
{
	return enable_for_them(kind, gt_cupti.cuptiActivityEnable);
}

CUptiResult gt_theirs_cuptiActivityEnableAndDump(CUpti_ActivityKind kind)
{
	return enable_for_them(kind, gt_cupti.cuptiActivityEnableAndDump);
}

CUptiResult gt_theirs_cuptiActivityDisable(CUpti_ActivityKind kind)
{
	bool of_kernels = kind == KERNELS || kind == CUPTI_ACTIVITY_KIND_KERNEL;
	CUptiResult result = want(GT_THEIRS, of_kernels ? KERNELS : kind, NULL);

	if (of_kernels && atomic_exchange(&holds_window, false))
		gt_window_release();
	return result;
}

CUptiResult gt_theirs_cuptiActivityFlushAll(uint32_t flag)
{
	bool is_owed = false;

	for (int kind = 0; kind < MOST_KINDS; kind++)
		is_owed |= owed_to[kind] & GT_THEIRS;

	/* Force costs us the times of launches in flight, so it needs a reason. */
	CUptiResult result = flush(is_owed || standing_back ? flag : 0, true);

	pthread_mutex_lock(&kinds_lock);
	for (int kind = 0; (flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) && kind < MOST_KINDS; kind++)
		owed_to[kind] &= wanted_by[kind] | GT_OURS;
	pthread_mutex_unlock(&kinds_lock);
	gt_shared_give_back(!their_kind_count || is_exiting);
	return result;
}

CUptiResult gt_theirs_cuptiActivityFlushPeriod(uint32_t milliseconds)
{
	is_periodic = milliseconds != 0;
	return gt_cupti.cuptiActivityFlushPeriod(milliseconds);
}

/* Kineto sets this one after each trace, and CUPTI allows no change of it while we trace on. */
CUptiResult gt_theirs_cuptiActivitySetAttribute(CUpti_ActivityAttribute attribute, size_t *size,
						void *value)
{
	return attribute == CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER && !standing_back
		       ? CUPTI_SUCCESS
		       : gt_cupti.cuptiActivitySetAttribute(attribute, size, value);
}

/* It ends the other client's use of CUPTI, and not ours. */
CUptiResult gt_theirs_cuptiFinalize(void)
{
	if (standing_back)
		return gt_cupti.cuptiFinalize();
	for (int kind = 0; kind < MOST_KINDS; kind++)
		if (wanted_by[kind] & GT_THEIRS)
			gt_theirs_cuptiActivityDisable((CUpti_ActivityKind)kind);
	gt_theirs_cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
	gt_shared_set_buffers(NULL, NULL);
	gt_shared_forget_clock();
	gt_shared_forget_subscriber();
	return CUPTI_SUCCESS;
}
