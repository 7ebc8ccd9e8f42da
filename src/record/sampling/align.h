/* The clock of the launches against that of the samples, found from what both saw. */
#ifndef GT_RECORD_SAMPLING_ALIGN_H
#define GT_RECORD_SAMPLING_ALIGN_H

#include "record/sampling/window.h"

/*
 * What to add to the intervals' times so that they explain the window best: within `near_ns` of
 * `*shift_ns`, or if that is clearly better, within `far_ns` of 0. False, with no change, when the
 * window does not tell.
 */
bool gt_align(const struct gt_window *window, const struct gt_intervals *intervals, int64_t near_ns,
	      int64_t far_ns, int64_t *shift_ns);

#endif
