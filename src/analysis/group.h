/* The launches behind one row. For this room alone. */
#ifndef GT_ANALYSIS_GROUP_H
#define GT_ANALYSIS_GROUP_H

#include "analysis/bound_metric.h"
#include "analysis/members.h"
#include "analysis/value.h"

struct gt_durations {
	int64_t count, min, max;
	gt_number sum;
};

/* Zeroed memory is an empty group. */
struct gt_group {
	size_t number;
	size_t kernel, process; /* of its first launch */
	int64_t range;
	bool started, several_names;
	int64_t launches, in_graphs, counted;
	struct gt_durations free_running, serialised, untimed_by_choice;
	struct gt_tally **tallies; /* one for each metric, or NULL until one is needed */
	struct gt_members members;
};

/* The metrics of a summary on one source. */
struct gt_bound_metrics {
	struct gt_catalog *catalog;
	struct gt_bound_metric *items;
	size_t count;
	const struct gt_estimates *estimates; /* or NULL */
	bool any_without_counters;
};

void gt_group_add(struct gt_group *group, const struct gt_run *run,
		  const struct gt_bound_metrics *metrics, const struct gt_launch *launch);
/* All but the median. */
struct gt_times gt_group_times(const struct gt_group *group);
/* The value of metric number `position`, with its state and the reason for it. */
struct gt_value gt_group_value(const struct gt_group *group, const struct gt_run *run,
			       const struct gt_bound_metrics *metrics, size_t position);
void gt_group_clear(struct gt_group *group, const struct gt_bound_metrics *metrics);

#endif
