/* Two sides compared, kernel by kernel and metric by metric. */
#ifndef GT_ANALYSIS_DIFF_DIFF_H
#define GT_ANALYSIS_DIFF_DIFF_H

#include "analysis/diff/side.h"

enum gt_change_verdict {
	GT_HIGHER,
	GT_LOWER,
	GT_SAME,
	GT_UNSURE,
	GT_NOT_COMPARABLE,
	GT_CHANGE_VERDICTS
};

extern const char *const gt_change_verdict_names[GT_CHANGE_VERDICTS];

struct gt_change {
	const struct gt_figure *before, *after;
	/* Of `before`. NAN when there is none; the change is infinite from zero. */
	gt_number percent, noise_percent;
	enum gt_change_verdict verdict;
	bool listed, gated, fails;
	bool is_open;    /* it is beyond a gate, and too thinly measured for that to be sure */
	const char *why; /* for the last two verdicts; else NULL */
	struct gt_change *total; /* over all the launches of a run; NULL for a ratio */
};

struct gt_comparison {
	const struct gt_subject *before, *after;
	struct gt_change *changes; /* one for each metric */
	bool stops_a_gate;
};

/* One metric, summed over the shapes of a kernel or over all kernels. */
struct gt_total {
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

/* Start with the sides' labels and files, and the gates. */
struct gt_diff {
	struct gt_side before, after;
	struct gt_gates gates;
	struct gt_strings metrics;
	bool metrics_chosen;
	GT_ARRAY(struct gt_comparison) kernels; /* the longest first */
	GT_ARRAY(struct gt_total *) totals;     /* of the time and of the gated metrics */
	struct gt_run remarks;                  /* holds only notices */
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

/* Whether the total says anything that the value for one launch does not. */
bool gt_total_differs(const struct gt_change *change);

/* Why the two figures of this metric do not compare, or NULL. The caller frees it. */
char *gt_why_not_comparable(const struct gt_subject *before, const struct gt_subject *after,
			    size_t metric, const char *name);

#endif
