/* A row's value from counted launches: each stratum weighs as much as it has launches. */
#ifndef GT_ANALYSIS_WEIGHING_H
#define GT_ANALYSIS_WEIGHING_H

#include "analysis/strata.h"

/* A value is not given where launches with more than this share of the time would be a guess. */
#define GT_MOST_GUESSED 0.5

enum gt_weighed {
	GT_NOTHING_COUNTED,
	GT_UNLIKE_COUNTED, /* most of the time is in launches unlike any that was counted */
	GT_WEIGHED,
};

/*
 * The value of metric number `position` for one launch of `strata`. Launches that were not counted
 * are taken to be like counted ones of `basis`, which holds them too. Both must be sorted. Where
 * it is not weighed, `value` is that of the counted launches alone.
 */
enum gt_weighed gt_weigh(const struct gt_strata *strata, const struct gt_strata *basis,
			 const struct gt_run *run, const struct gt_bound_metric *metric,
			 size_t position, struct gt_value *value);

#endif
