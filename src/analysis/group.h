/* The launches behind one row. For this room alone. */
#ifndef GT_ANALYSIS_GROUP_H
#define GT_ANALYSIS_GROUP_H

#include "analysis/estimates.h"
#include "analysis/tally.h"

struct gt_durations {
	int64_t count, min, max;
	gt_number sum;
};

/* Zeroed memory is an empty group. */
struct gt_group {
	size_t number;
	size_t kernel, process; /* of its first launch */
	int64_t range;
	bool started, several_kernels, several_names;
	int64_t launches, in_graphs, counted;
	struct gt_durations free_running, serialised, spared;
	struct gt_tally **tallies;       /* one for each gauge, or NULL until one is needed */
	const struct gt_caveat **doubts; /* the same, on kernels other than the first */
	struct gt_members *members;      /* in a sampled run */
};

/* The metrics of a summary on one source. */
struct gt_gauges {
	struct gt_catalog *catalog;
	struct gt_gauge *items;
	size_t count;
	const struct gt_estimates *estimates; /* or NULL */
	bool any_without_counters;
};

void gt_group_add(struct gt_group *group, const struct gt_run *run, const struct gt_gauges *gauges,
		  const struct gt_launch *launch);
/* All but the median. */
struct gt_times gt_group_times(const struct gt_group *group);
/* The value of gauge number `position`, with its state and the reason for it. */
struct gt_value gt_group_value(const struct gt_group *group, const struct gt_run *run,
			       const struct gt_gauges *gauges, size_t position);
void gt_group_clear(struct gt_group *group, const struct gt_gauges *gauges);

#endif
