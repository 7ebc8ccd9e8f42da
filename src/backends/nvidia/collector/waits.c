/*
 * Stream capture, and the calls after which a program knows that its kernels have ended. It may
 * then crash, so we write out what we have, as often as that stays cheap.
 */
#include "backends/nvidia/api.h"
#include "backends/nvidia/collector/collector.h"
#include "guest/allowance.h"
#include "guest/trace.h"

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name

enum role {
	WAIT,
	CAPTURE_BEGINS,
	CAPTURE_ENDS
};

static const struct {
	CUpti_CallbackId id;
	enum role role;
} hooks[] = {
	{CALL(cuCtxSynchronize), WAIT},
#if CUDA_VERSION >= 13000
	{CALL(cuCtxSynchronize_v2), WAIT},
#endif
	{CALL(cuStreamSynchronize), WAIT},
	{CALL(cuStreamSynchronize_ptsz), WAIT},
	{CALL(cuEventSynchronize), WAIT},
	{CALL(cuMemcpyDtoH_v2), WAIT},
	{CALL(cuMemcpyDtoH_v2_ptds), WAIT},
	{CALL(cuStreamBeginCapture), CAPTURE_BEGINS},
	{CALL(cuStreamBeginCapture_ptsz), CAPTURE_BEGINS},
	{CALL(cuStreamBeginCapture_v2), CAPTURE_BEGINS},
	{CALL(cuStreamBeginCapture_v2_ptsz), CAPTURE_BEGINS},
	{CALL(cuStreamBeginCaptureToGraph), CAPTURE_BEGINS},
	{CALL(cuStreamBeginCaptureToGraph_ptsz), CAPTURE_BEGINS},
	{CALL(cuStreamEndCapture), CAPTURE_ENDS},
	{CALL(cuStreamEndCapture_ptsz), CAPTURE_ENDS},
	/* From 13.2: cuStreamBeginCaptureToCig and cuStreamEndCaptureToCig, each with _ptsz. */
	{783, CAPTURE_BEGINS},
	{814, CAPTURE_BEGINS},
	{815, CAPTURE_ENDS},
	{816, CAPTURE_ENDS},
};

/*
 * The device idles during a flush, which takes 30 us and 2 us a record. Flushes get 20 ms at first
 * and then 0.25% of the time. A trace would show them as gaps, so it has fewer.
 */
#define FLUSH_TIME_DIVISOR 400
static struct gt_allowance flushes = {.burst = 8000, .every_ns = GT_NS_PER_MS};
static struct gt_allowance traced_flushes = {.burst = 16, .every_ns = 1000 * GT_NS_PER_MS};
static struct gt_allowance flushes_aside = {.burst = 64, .every_ns = 100 * GT_NS_PER_MS};
/* Closing a window and opening the next takes 20 ms. */
static struct gt_allowance closings = {.burst = 16, .every_ns = 4000 * GT_NS_PER_MS};

static void after_wait(void)
{
	struct gt_allowance *allowance = gt_trace_is_on() ? &traced_flushes : &flushes;

	gt_clock_note_wait();
	if (gt_window_is_open() && gt_allowance_take(&closings))
		gt_window_close(0, 0);
	/* A timer that is about to be stopped would show the flush. */
	if (gt_clock_is_watched() && gt_clock_may_time()) {
		if (gt_allowance_take(&flushes_aside))
			gt_flush_soon();
		return;
	}
	if (gt_window_is_open() || !gt_allowance_take(allowance))
		return;

	int64_t start = gt_now_ns();

	gt_activity_flush(false);
	gt_allowance_charge(allowance, (gt_now_ns() - start) * FLUSH_TIME_DIVISOR);
}

/* These end a capture too, one that had gone wrong. */
static bool ended_capture(CUresult result)
{
	return result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
	       result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
}

void gt_waits_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
	bool entering = call->callbackSite == CUPTI_API_ENTER;
	CUresult result = entering ? CUDA_SUCCESS : *(const CUresult *)call->functionReturnValue;

	for (size_t i = 0; i < sizeof(hooks) / sizeof(*hooks); i++) {
		if (hooks[i].id != id)
			continue;
		if (hooks[i].role == WAIT && !entering)
			after_wait();
		else if (hooks[i].role == CAPTURE_BEGINS && entering)
			gt_window_capture_begins();
		else if (hooks[i].role == CAPTURE_BEGINS
				 ? result != CUDA_SUCCESS
				 : hooks[i].role == CAPTURE_ENDS && !entering &&
					   ended_capture(result))
			gt_window_capture_ends();
	}
}

void gt_waits_subscribe(CUpti_SubscriberHandle subscriber)
{
	for (size_t i = 0; i < sizeof(hooks) / sizeof(*hooks); i++)
		gt_nv.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, hooks[i].id);
}
