/* A row's launches, sorted by kernel and by how long they took. For this room alone. */
#ifndef GT_ANALYSIS_STRATA_H
#define GT_ANALYSIS_STRATA_H

#include "analysis/bound_metric.h"
#include "analysis/slowdown.h"
#include "analysis/value.h"
#include "base/shared/time_class.h"

/* The class of a launch of which nothing says how much work it did. */
#define GT_NO_CLASS GT_TIME_CLASS_COUNT

struct gt_durations {
	int64_t count, min, max;
	double sum;
};

struct gt_stratum {
	size_t kernel;
	int class;
	bool cold; /* the kernel's first launch, which finds the caches unlike any later one does */
	bool has_readings;
	int64_t launches, in_graphs, counted;
	struct gt_durations free_running, serialised, untimed_by_choice;
	struct gt_slowdown slowdown;
	struct gt_tally **tallies; /* one for each metric, or NULL until one is needed */
};

/* Zeroed memory is none. */
struct gt_strata {
	struct gt_stratum *items;
	size_t count, capacity;
	struct gt_map *positions;
};

/* The metrics of a summary on one source. */
struct gt_bound_metrics {
	struct gt_catalog *catalog;
	struct gt_bound_metric *items;
	size_t count;
	const struct gt_estimates *estimates; /* or NULL */
	const struct gt_slowdown *slowdowns;  /* by kernel, or NULL */
	bool any_without_counters;
	/* A counter that stands for a launch's work where it has no time, or SIZE_MAX. */
	size_t work_counter;
};

int gt_class_of(const struct gt_bound_metrics *metrics, const struct gt_launch *launch);
void gt_strata_add(struct gt_strata *strata, const struct gt_run *run,
		   const struct gt_bound_metrics *metrics, const struct gt_launch *launch,
		   bool cold);
/* By kernel and class. Nothing can be added afterwards. */
void gt_strata_sort(struct gt_strata *strata);
/* Those of one kernel, once they are sorted. They are borrowed. */
struct gt_strata gt_strata_of_kernel(const struct gt_strata *strata, size_t kernel);
/* All as one, without tallies. */
struct gt_stratum gt_strata_sum(const struct gt_strata *strata);
/* The mean time of the launches that ran free, or else of the rest if they had. NAN if none has
 * one. */
double gt_stratum_ns(const struct gt_stratum *stratum);
/* All but the median. */
struct gt_times gt_strata_times(const struct gt_strata *strata);
void gt_strata_free(struct gt_strata *strata, size_t metric_count);

#endif
