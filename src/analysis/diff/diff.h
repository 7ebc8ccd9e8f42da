/* Two sides compared, kernel by kernel and metric by metric. */
#ifndef GT_ANALYSIS_DIFF_DIFF_H
#define GT_ANALYSIS_DIFF_DIFF_H

#include "analysis/diff/verdict.h"

/* One metric, summed over the shapes of a kernel or over all kernels. */
struct gt_diff_total {
	const struct gt_subject *kernel; /* one of its rows, or NULL for all kernels */
	size_t metric;
	struct gt_figure before, after;
	struct gt_change change;
	int64_t rows, lone_rows; /* the second came or went */
	gt_number launches;      /* in one run of the later side */
};

/* "time>5%": fails when the metric rose by more than that. With <, when it fell. */
struct gt_gate {
	char *text, *metric;
	bool on_rise;
	gt_number percent;
};

struct gt_gates {
	struct gt_gate *items;
	size_t count, capacity;
};

/* Start with the sides' labels and files, the gates and the renamed kernels. */
struct gt_diff {
	struct gt_side before, after;
	struct gt_gates gates;
	struct gt_pairs renamed; /* from the earlier name to the later */
	struct gt_strings metrics;
	bool metrics_chosen;
	GT_ARRAY(struct gt_comparison) kernels;  /* the longest first */
	GT_ARRAY(struct gt_diff_total *) totals; /* of the time and of the gated metrics */
	struct gt_run remarks;                   /* holds only notices */
	/* A sentence for each kernel and gate that failed, or that could not be judged. */
	struct gt_strings failures, unjudged;
	const char *remedy; /* what to run instead, or NULL */
};

int gt_diff_compare(struct gt_diff *diff, const struct gt_view *view);
void gt_diff_free(struct gt_diff *diff);

/* Adds the gates of "time>5%,l2_hit_rate<10%". */
int gt_gates_parse(struct gt_gates *gates, const char *text);
/* Marks the changes that fail, and says why. */
void gt_gates_apply(struct gt_diff *diff);

/* That the program failed or that launches are missing, or NULL. The caller frees it. */
char *gt_why_not_whole(const struct gt_run *run);

/* Adds a metric's totals over the shapes of each kernel that has several, and over the run. */
void gt_add_totals(struct gt_diff *diff, size_t metric, struct gt_quantiles *quantiles);

/* Why the two figures of this metric do not compare, or NULL. The caller frees it. */
char *gt_why_not_comparable(const struct gt_subject *before, const struct gt_subject *after,
			    size_t metric, const char *name);

#endif
