/* What the launches of one row have added up to, for one metric, and the value that follows. */
#ifndef GT_ANALYSIS_TALLY_H
#define GT_ANALYSIS_TALLY_H

#include "analysis/bound_metric.h"
#include "analysis/value.h"

struct gt_tally;

/* A NULL tally is an empty one, and is made when a launch first has something for it. */
void gt_tally_add(struct gt_tally **own, const struct gt_bound_metric *metric,
		  const struct gt_kernel *kernel, const struct gt_launch *launch);
/* False when the launches gave no value. Leaves the run's caveats to the caller. */
bool gt_tally_value(const struct gt_tally *tally, const struct gt_bound_metric *metric,
		    struct gt_value *value);
/* The same for the launches that it left out because a reading of theirs is doubted. */
bool gt_tally_doubted(const struct gt_tally *tally, const struct gt_bound_metric *metric,
		      struct gt_value *value);
/* The mean time of the launches behind its value, or NAN. */
double gt_tally_ns(const struct gt_tally *tally);
void gt_tally_free(struct gt_tally *tally);

/* Adds what another tally of the same metric holds. That may be NULL. */
void gt_tally_merge(struct gt_tally **into, const struct gt_tally *other);
/* Adds the means of its inputs, `weight` times. The result is for gt_tally_blended() alone. */
void gt_tally_blend(struct gt_tally **into, const struct gt_tally *other, gt_number weight);
/* The formula's value for the weighted means. `weight` is the sum of all. */
gt_number gt_tally_blended(struct gt_tally *blend, const struct gt_bound_metric *metric,
			   gt_number weight);

#endif
