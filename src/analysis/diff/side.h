/* One side of a comparison: a run, or several repeats of it, by kernel. */
#ifndef GT_ANALYSIS_DIFF_SIDE_H
#define GT_ANALYSIS_DIFF_SIDE_H

#include <math.h>

#include "analysis/diff/noise.h"
#include "analysis/summary.h"
#include "run/model.h"

/* The first of a comparison's metrics. */
#define GT_DIFF_TIME "time"

/* One metric of one kernel. The estimate's value is NAN when no run has one. */
struct gt_figure {
	struct gt_repeats runs;
	struct gt_uncertain estimate;
	enum gt_state state;
	const char *why, *unit;
	unsigned qualifiers;
	int64_t counted;         /* the launches behind it, in runs that did not count them all */
	struct gt_figure *total; /* over all the launches of a run; NULL for a ratio */
};

struct gt_subject {
	const char *name, *chip;
	const char *brief;        /* unlike that of any other name in the comparison */
	const char *alias;        /* the name by which it is matched, if it was paired on request */
	struct gt_key key;        /* with the side's own numbers for the source and the name */
	const struct gt_run *run; /* the first that has it */
	size_t source;
	const struct gt_device *device;

	int64_t runs, launches;  /* over all runs */
	gt_number total_ns;      /* the same */
	gt_number plain_mean_ns; /* the sum of each run's, with the stray launches in it */
	int64_t strays;
	bool in_graphs;
	/* How it was timed. NULL when that is unknown; `mixed` when the runs differ. */
	const char *clock_state;
	enum gt_mode mode;
	bool serialised, mixed;
	struct gt_figure *figures; /* one for each metric */
	const struct gt_subject *partner;
};

static inline bool gt_has_total(const struct gt_subject *subject, size_t metric)
{
	const struct gt_figure *total = subject->figures[metric].total;

	return total && !isnan(total->estimate.value);
}

/* In one of the runs that have it. */
static inline gt_number gt_launches_of(const struct gt_subject *subject)
{
	return roundl((gt_number)subject->launches / (gt_number)subject->runs);
}

/* Start with its label and files, which it then owns. */
struct gt_side {
	const char *label;
	GT_ARRAY(struct gt_runfile *) files;
	GT_ARRAY(struct gt_subject) subjects;
	size_t metric_count;
	struct gt_map *positions;
	struct gt_interner texts;
};

/* `metrics` starts with the time. One that a run has never heard of is missing there. */
int gt_side_measure(struct gt_side *side, const struct gt_view *view,
		    const struct gt_strings *metrics);
/* That of a row of one of its files, under the view with which it was measured. */
const struct gt_subject *gt_side_subject(struct gt_side *side, struct gt_runfile *file,
					 const struct gt_view *view, const struct gt_row *row);
void gt_side_free(struct gt_side *side);

#endif
