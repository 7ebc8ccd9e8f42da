/* The values of a sampled run. They are kept for each kernel, and a row weighs those of its own. */
#ifndef GT_ANALYSIS_ESTIMATES_H
#define GT_ANALYSIS_ESTIMATES_H

#include "analysis/gauge.h"
#include "analysis/summary.h"

struct gt_estimates;
/* How many launches of each kernel a row has. */
struct gt_members;

/* `*estimates` is NULL for a run that has none. */
int gt_estimates_open(struct gt_estimates **estimates, struct gt_runfile *file);
void gt_estimates_close(struct gt_estimates *estimates);

/* NULL is no members, and is made by the first. */
void gt_members_add(struct gt_members **members, const struct gt_launch *launch);
void gt_members_free(struct gt_members *members);

/* For one launch of the row. False when none of its kernels has all that the gauge needs. */
bool gt_estimate_value(const struct gt_estimates *estimates, const struct gt_members *members,
		       const struct gt_gauge *gauge, struct gt_value *value);
/* The same for all launches on the gauge's device together. Only one of its sources has that. */
bool gt_estimate_total(const struct gt_estimates *estimates, const struct gt_gauge *gauge,
		       struct gt_value *value);

#endif
