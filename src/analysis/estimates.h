/* The values of a sampled run. They are kept for each kernel and class, and a row weighs its own.
 */
#ifndef GT_ANALYSIS_ESTIMATES_H
#define GT_ANALYSIS_ESTIMATES_H

#include "analysis/bound_metric.h"
#include "analysis/strata.h"
#include "analysis/value.h"
#include "run/runfile.h"

struct gt_estimates;

/* `*estimates` is NULL for a run that has none. */
int gt_estimates_open(struct gt_estimates **estimates, struct gt_runfile *file);
void gt_estimates_close(struct gt_estimates *estimates);

/* For one launch of the row. False when samples show too little of it. */
bool gt_estimate_value(const struct gt_estimates *estimates, const struct gt_strata *strata,
		       bool several_names, const struct gt_bound_metric *metric,
		       struct gt_value *value);
/* The same for all launches on the metric's device together. Only one of its sources has that. */
bool gt_estimate_total(const struct gt_estimates *estimates, const struct gt_bound_metric *metric,
		       struct gt_value *value);

#endif
