/* The launches behind one row. For this room alone. */
#ifndef GT_ANALYSIS_GROUP_H
#define GT_ANALYSIS_GROUP_H

#include "analysis/strata.h"

/* Zeroed memory is an empty group. */
struct gt_group {
	size_t number;
	size_t kernel, process; /* of its first launch */
	int64_t range;
	uint32_t class; /* of its callers, if it goes by them */
	size_t above;   /* in a tree, 1 + the number of the group that it is part of */
	int depth;
	bool several_names;
	int64_t launches;
	double ns; /* once it is closed; -1 if it is not known */
	struct gt_strata strata;
	size_t first_series; /* of its variants' medians, once those are asked for */
};

void gt_group_add(struct gt_group *group, const struct gt_run *run,
		  const struct gt_bound_metrics *metrics, const struct gt_launch *launch,
		  bool cold);
/* Call it after the last launch. */
void gt_group_close(struct gt_group *group);
/* The value of metric number `position`, with its state and the reason for it. See gt_weigh(). */
struct gt_value gt_group_value(const struct gt_group *group, const struct gt_strata *basis,
			       const struct gt_run *run, const struct gt_bound_metrics *metrics,
			       size_t position);
void gt_group_clear(struct gt_group *group, const struct gt_bound_metrics *metrics);

#endif
