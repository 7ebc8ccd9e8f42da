/* A run as rows: its launches grouped, with their times and the values of some metrics. */
#ifndef GT_ANALYSIS_SUMMARY_H
#define GT_ANALYSIS_SUMMARY_H

#include "analysis/grouping.h"
#include "analysis/origins.h"
#include "analysis/value.h"
#include "base/device.h"
#include "run/runfile.h"

/* Zeroed memory is the default view. */
struct gt_view {
	enum gt_grouping by;
	unsigned also; /* the set of further groupings */
	bool as_tree;  /* by module alone: a row also has the launches of the modules inside it */
	struct gt_strings metrics;  /* names and groups; none means those that the run asked for */
	struct gt_strings unlisted; /* metrics whose values follow those of a row's columns */
	const char *kernel;         /* only kernels that match this, or NULL */
	struct gt_strings devices;  /* only these numbers, as text; none means all */
	bool per_occurrence;        /* a table divides its totals by the row's occurrences */
	const char *range;          /* only launches inside one of this name, or NULL */
	int64_t skip;               /* so many of each process are left out */
};

/* What is unknown or merged away is NULL, GT_UNKNOWN or a size of 0. */
struct gt_row {
	const char *name, *symbol, *code, *range;
	enum gt_kind kind;
	size_t source;
	size_t kernel; /* the first of those in the row */
	const struct gt_device *device;
	uint64_t work_items[3], group_size[3];
	int64_t registers, shared_bytes, scratch_bytes;
	int64_t pid, rank, launch, queue, start_ns;
	int64_t launches, launches_in_graphs;
	int64_t occurrences; /* of its range, or else of those that --range names */
	struct gt_origin caller;
	const struct gt_origin *main_caller; /* whose line made most of its time, or NULL */
	int depth;                           /* in a tree */
	struct gt_times time;
	struct gt_value *values; /* one for each column */
	/* Its launches by the work that they did, with the most time first. None if all are alike.
	 */
	const struct gt_row *variants;
	size_t variant_count;
};

struct gt_column {
	const char *name;
	const char *heading; /* short, for a table */
	bool portable;
	bool chosen; /* asked for, as opposed to being part of the default group */
};

struct gt_summary {
	struct gt_runfile *file;
	const struct gt_run *run;
	const struct gt_view *view;
	enum gt_grouping by;
	unsigned groupings; /* that one and the view's others */
	GT_ARRAY(struct gt_column) columns;
	/* Graphs are left out of the last two, since their kernels are in. */
	int64_t row_count, launches;
	gt_number total_ns;
	struct gt_summary_state *state;
};

/* The file and the view must outlive the summary. */
struct gt_summary *gt_summary_open(struct gt_runfile *file, const struct gt_view *view);
/* Starts again from the first row. Rows come longest first, and launches as submitted. */
int gt_summary_rewind(struct gt_summary *summary);
/* 1 for a row, whose values hold until the next; 0 at the end; or -1. */
int gt_summary_next(struct gt_summary *summary, struct gt_row *row);
/* Until this is called, before the first row, a variant has its mean for a median. */
int gt_summary_find_variant_medians(struct gt_summary *summary);
/* Of a sampled run: a column over all launches on the device of a source, if that one has it. */
bool gt_summary_total(const struct gt_summary *summary, size_t source, size_t column,
		      struct gt_value *value);
/* Accepts NULL. */
void gt_summary_close(struct gt_summary *summary);

/* Fails, naming the first, if a value is missing or suspect, or if there is no row. */
int gt_summary_check_complete(struct gt_summary *summary);

#endif
