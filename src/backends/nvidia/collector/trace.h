/* CUDA's part of the timeline: calls, copies, and the range in which each launch was made. */
#ifndef GT_BACKENDS_NVIDIA_COLLECTOR_TRACE_H
#define GT_BACKENDS_NVIDIA_COLLECTOR_TRACE_H

#include "backends/nvidia/api.h"
#include "guest/trace.h"

/* calls.c and copies.c. These do nothing unless the command is `trace`. */

void gt_calls_subscribe(CUpti_SubscriberHandle subscriber);
void gt_calls_on_call(CUpti_CallbackDomain domain, CUpti_CallbackId id,
		      const CUpti_CallbackData *call);
void gt_copies_start(void);
void gt_copies_start_for_sampler(void);
/* Ignores a record that is of no copy. */
void gt_copies_take(const CUpti_Activity *record);

/* nvtx.c */

/* Keeps this thread's range and caller for the launch, and says whether --range takes it. */
bool gt_nvtx_note_launch(uint32_t correlation);
const struct gt_trace_label *gt_nvtx_range_of(uint32_t correlation);
uint32_t gt_nvtx_caller_of(uint32_t correlation);

#endif
