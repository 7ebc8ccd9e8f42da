/* Shares the samples of one window out to the launches that ran in it. */
#ifndef GT_RECORD_SAMPLING_SHARE_H
#define GT_RECORD_SAMPLING_SHARE_H

#include "record/sampling/evidence.h"
#include "record/sampling/fit.h"
#include "record/sampling/window.h"

struct gt_shares {
	struct gt_piece
		*pieces; /* one for each interval; that of one outside the window is empty */
	double *outside; /* each counter's sum that went to no launch */
	double outside_ns;
};

/*
 * `fit` holds each kernel's rates. With `ramps`, a launch's first and last microseconds have rates
 * of their own. Each launch is widened into idle time by as much as its times may be off.
 */
void gt_share_learn(const struct gt_segment *segment, struct gt_fit *fit, bool ramps);
/* Once the fit has learnt from the segment, and is solved. The last has one for each counter. */
struct gt_shares gt_share(const struct gt_segment *segment, struct gt_fit *fit, bool ramps,
			  const double *idle_rates);
void gt_shares_free(struct gt_shares *shares);

#endif
