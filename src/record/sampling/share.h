/* Shares the samples of one window out to the launches that ran in it. */
#ifndef GT_RECORD_SAMPLING_SHARE_H
#define GT_RECORD_SAMPLING_SHARE_H

#include "record/sampling/evidence.h"
#include "record/sampling/fit.h"
#include "record/sampling/window.h"

struct gt_shares {
	struct gt_piece *pieces; /* one for each stay; that of one outside the window is empty */
	double *outside;         /* each counter's sum that went to no launch */
	double outside_ns;
};

/*
 * `fit` holds each kernel's rates. With `rims`, a launch's first and last microseconds have rates
 * of their own. A launch also gets the scene's slack of the idle time on each side.
 */
void gt_share_learn(const struct gt_scene *scene, struct gt_fit *fit, bool rims);
/* Once the fit has learnt from the scene, and is solved. */
struct gt_shares gt_share(const struct gt_scene *scene, struct gt_fit *fit, bool rims);
void gt_shares_free(struct gt_shares *shares);

#endif
