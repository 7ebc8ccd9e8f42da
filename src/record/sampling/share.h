/* Shares the samples of one window out to the launches that ran in it. */
#ifndef GT_RECORD_SAMPLING_SHARE_H
#define GT_RECORD_SAMPLING_SHARE_H

#include "record/sampling/evidence.h"
#include "record/sampling/fit.h"
#include "record/sampling/window.h"

/* What other windows have shown. */
struct gt_background {
	const double *idle_rates; /* for each counter */
	const bool *seen_finely;  /* for each kernel */
};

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
/* Once the fit has learnt from the segment, and is solved.  */
struct gt_shares gt_share(const struct gt_segment *segment, struct gt_fit *fit, bool ramps,
			  const struct gt_background *known);
void gt_shares_free(struct gt_shares *shares);

#endif
