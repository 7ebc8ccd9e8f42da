/* Tells a change from noise. */
#ifndef GT_ANALYSIS_DIFF_VERDICT_H
#define GT_ANALYSIS_DIFF_VERDICT_H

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
	gt_number margin; /* the noise in the metric's unit; for a change that was judged */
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

static inline bool gt_change_is_in_points(const struct gt_change *change)
{
	return change->verdict != GT_NOT_COMPARABLE && gt_same(change->before->unit, "percent");
}

/* Fills in a change whose figures are set. `time` is the same kernel's, for a rate; or NULL. */
void gt_judge_change(struct gt_change *change, struct gt_quantiles *quantiles,
		     const struct gt_change *time);
/* Rare slow launches are left out of a time, but they may be what changed. */
void gt_doubt_strays(struct gt_comparison *kernel);

/* Whether the total says anything that the value for one launch does not. */
bool gt_total_differs(const struct gt_change *change);

#endif
