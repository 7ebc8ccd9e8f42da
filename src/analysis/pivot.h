/* A sweep: the kernels of some runs against one axis, such as the group size or a tag. */
#ifndef GT_ANALYSIS_PIVOT_H
#define GT_ANALYSIS_PIVOT_H

#include "analysis/summary.h"

/* The median time of a launch, where a metric's name may stand. */
#define GT_PIVOT_TIME "time"

struct gt_pivot_metric {
	char *name, *unit;
	bool highest_is_best;
};

/* A value that several runs give is their mean. */
struct gt_pivot_cell {
	size_t step;
	int64_t runs;
	struct gt_value *values; /* one for each metric */
};

/* The shape is 0 unless it is needed to tell the lines of one kernel apart. */
struct gt_pivot_line {
	const char *name, *device;
	uint64_t work_items[3], group_size[3];
	GT_ARRAY(struct gt_pivot_cell) cells; /* in order of step */
};

/* Start with {.axis = ...}: group_size, work_items or the key of a tag. */
struct gt_pivot {
	const char *axis;
	struct gt_strings steps; /* the axis's values; numbers are in rising order */
	GT_ARRAY(struct gt_pivot_metric) metrics;
	GT_ARRAY(struct gt_pivot_line) lines;
	bool several_devices;
	struct gt_pivot_state *state;
};

/* The metrics are those of the view, else the time, else those of a first run that has no times. */
int gt_pivot_add(struct gt_pivot *pivot, struct gt_runfile *file, const struct gt_view *view);
/* Makes the steps and the lines, after the last run. */
int gt_pivot_finish(struct gt_pivot *pivot);
void gt_pivot_free(struct gt_pivot *pivot);

/* The best value on a line. NAN when fewer than two values differ. */
gt_number gt_pivot_best(const struct gt_pivot *pivot, const struct gt_pivot_line *line,
			size_t metric);

#endif
