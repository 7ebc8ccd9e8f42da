/* Shares the samples of one window out to the launches that ran in it. */
#ifndef GT_SAMPLING_SHARE_H
#define GT_SAMPLING_SHARE_H

#include "sampling/evidence.h"
#include "sampling/fit.h"
#include "sampling/window.h"

struct gt_shares {
	struct gt_piece *pieces; /* one for each stay; that of one outside the window is empty */
	double *outside;         /* each counter's sum that went to no launch */
	double outside_ns;
};

/*
 * `stays` are in order of their starts, on the window's clock. `fit` holds each kernel's rates, and
 * learns from this window first. A launch's first and last `rim_ns` have rates of their own.
 */
struct gt_shares gt_share(const struct gt_window *window, const struct gt_stays *stays,
			  struct gt_fit *fit, int64_t rim_ns);
void gt_shares_free(struct gt_shares *shares);

#endif
