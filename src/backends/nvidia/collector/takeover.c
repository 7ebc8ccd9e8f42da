/*
 * A client that we cannot reach can register its buffers in the place of ours, and CUPTI tells
 * nobody. It shows as more launches than our buffers can hold, with no word from CUPTI about them.
 */
#include <pthread.h>
#include <stdatomic.h>

#include "backends/nvidia/collector/collector.h"
#include "backends/nvidia/collector/sharing.h"
#include "guest/hash.h"

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_hash *sizes; /* of the buffers that CUPTI has */
static _Atomic size_t room, unanswered;
static _Atomic bool lost_track, was_answered, is_suspected;

static void note_answer(void)
{
	unanswered = 0;
	was_answered = true;
}

void gt_takeover_lent(const uint8_t *buffer, size_t size)
{
	pthread_mutex_lock(&lock);

	size_t *kept = buffer ? gt_hash_add(&sizes, &buffer, sizeof(buffer), sizeof(size)) : NULL;

	if (kept)
		room += *kept = size;
	else
		lost_track = true;
	pthread_mutex_unlock(&lock);
	note_answer();
}

bool gt_takeover_returned(const uint8_t *buffer)
{
	pthread_mutex_lock(&lock);

	size_t *kept = gt_hash_find(sizes, &buffer, sizeof(buffer));
	bool is_ours = kept || lost_track;

	if (kept) {
		room -= *kept;
		gt_hash_remove(&sizes, kept);
	}
	pthread_mutex_unlock(&lock);
	note_answer();
	if (!is_ours && buffer)
		gt_collect_notice(
			GT_WARNING, "profiler-shut-out",
			"a profiler in the program was tracing before CUDA started, and has "
			"lost its records to gputally; start CUDA before it");
	return is_ours;
}

/* Counted on entry, since the answer may come before the call has returned. */
void gt_takeover_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
	if (id != CALL(cuLaunchKernel) && id != CALL(cuLaunchKernel_ptsz) &&
	    id != CALL(cuLaunchKernelEx) && id != CALL(cuLaunchKernelEx_ptsz))
		return;
	if (call->callbackSite == CUPTI_API_ENTER)
		unanswered += !gt_window_any_capture();
	else if (*(const CUresult *)call->functionReturnValue != CUDA_SUCCESS)
		unanswered = 0;
}

/* One launch may be slow to reach CUPTI, so it takes two looks. A word from CUPTI clears it. */
void gt_takeover_look(void)
{
	static bool seemed_so;
	bool seems_so = !atomic_exchange(&was_answered, false) &&
			unanswered * sizeof(CUpti_ActivityKernel9) > room;

	if (seems_so && seemed_so && !is_suspected) {
		is_suspected = true;
		gt_window_hold();
	} else if (!seems_so && is_suspected) {
		is_suspected = false;
		gt_window_release();
	}
	seemed_so = seems_so;
}

bool gt_takeover_is_suspected(void)
{
	return is_suspected;
}

void gt_takeover_report(void)
{
	if (unanswered)
		gt_collect_notice(
			GT_WARNING, "records-taken",
			"CUPTI stopped reporting launches, so the later ones are missing. "
			"Most likely a profiler in the program that gputally cannot reach "
			"took them; run without it");
}
