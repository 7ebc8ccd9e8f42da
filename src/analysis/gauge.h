/* A gauge is one metric on one source of a run: its formula, tied to what that run recorded. */
#ifndef GT_ANALYSIS_GAUGE_H
#define GT_ANALYSIS_GAUGE_H

#include "catalog/formula.h"

enum gt_feed_kind {
	GT_FEED_COUNTER,
	GT_FEED_ABSENT, /* a counter or constant that the run does not have */
	GT_FEED_CONSTANT,
	GT_FEED_TIME,
	GT_FEED_WORK_ITEMS,
	GT_FEED_GROUP_SIZE,
};

/* Where one input of the formula comes from. */
struct gt_feed {
	enum gt_feed_kind kind;
	size_t counter;
	gt_number constant;
};

struct gt_gauge {
	const char *name, *unit;
	size_t source;
	struct gt_formula formula;
	struct gt_feed *feeds; /* one for each input */
	size_t counter_count;  /* of the inputs that must be counted, recorded or not */
	size_t time_counter;   /* of GT_TIME_COUNTER, or SIZE_MAX */
	char *why_absent;      /* an input was never recorded; else NULL */
};

/* The catalog of a source: what data/ says of its chip, and the counters that the run has. */
struct gt_catalog *gt_source_catalog(const struct gt_run *run, size_t source);

/* `name` and `catalog` must outlive the gauge. Release it also after a failure. */
int gt_gauge_init(struct gt_gauge *gauge, const struct gt_run *run, size_t source,
		  struct gt_catalog *catalog, const char *name);
void gt_gauge_free(struct gt_gauge *gauge);

#endif
