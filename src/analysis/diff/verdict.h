/* Tells a change from noise. For this folder. */
#ifndef GT_ANALYSIS_DIFF_VERDICT_H
#define GT_ANALYSIS_DIFF_VERDICT_H

#include "analysis/diff/diff.h"

/* Fills in a change whose figures are set. `time` is the same kernel's, for a rate; or NULL. */
void gt_judge_change(struct gt_change *change, struct gt_quantiles *quantiles,
		     const struct gt_change *time);
/* Rare slow launches are left out of a time, but they may be what changed. */
void gt_doubt_strays(struct gt_comparison *kernel);

/* Adds a metric's totals over the shapes of each kernel that has several, and over the run. */
void gt_add_totals(struct gt_diff *diff, size_t metric, struct gt_quantiles *quantiles);

#endif
