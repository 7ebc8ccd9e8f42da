/* A sweep: the kernels of some runs against one axis, such as the group size or a tag. */
#ifndef GT_ANALYSIS_PIVOT_H
#define GT_ANALYSIS_PIVOT_H

#include "analysis/diff/noise.h"
#include "analysis/summary.h"

/* The median time of a launch, where a metric's name may stand. */
#define GT_PIVOT_TIME "time"

struct gt_pivot_metric {
	char *name, *unit;
	bool highest_is_best;
	bool has_close_line; /* on which noise hides the best */
};

/* What a cell has of one metric. A value that several runs give is their mean. */
struct gt_pivot_figure {
	struct gt_value value;
	struct gt_repeats runs;
	gt_number noise; /* half of the 95% interval, in the value's unit; NAN when nothing shows it
			  */
	bool is_best;    /* on its line, and by more than noise */
};

struct gt_pivot_cell {
	size_t step;
	int64_t runs;
	struct gt_pivot_figure *figures; /* one for each metric */
};

/* The shape is 0, and the code NULL, unless needed to tell the lines of one kernel apart. */
struct gt_pivot_line {
	const char *name, *code, *device;
	int64_t device_index;
	uint64_t work_items[3], group_size[3];
	GT_ARRAY(struct gt_pivot_cell) cells; /* in order of step */
};

/* Start with {.axis = ...}: group_size, work_items or the key of a tag. */
struct gt_pivot {
	const char *axis;
	bool keeps_shapes;       /* each shape has its own line, even where one would do */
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

#endif
