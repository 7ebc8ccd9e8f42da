/* What limits a kernel and what to try, by the rules of data/advice.yaml. */
#ifndef GT_ANALYSIS_ADVICE_H
#define GT_ANALYSIS_ADVICE_H

#include "analysis/summary.h"
#include "base/yaml.h"
#include "metrics/facts.h"

struct gt_advice_item {
	const char *rule, *title, *remedy;
	bool is_limit; /* else it names a cause */
	char *because;
	enum gt_state state;  /* the gravest of the values behind it */
	gt_number gain;       /* the most of the kernel's time that could go, in percent; or NAN */
	const char *short_of; /* what would gain more than that, or NULL */
};

struct gt_advice {
	GT_ARRAY(struct gt_advice_item) verdicts;
	bool has_limit;
	/* Rules that values the run lacks would decide, and the metrics that would bring those. */
	struct gt_strings undecided, wanted;
};

struct gt_advisor {
	const struct gt_summary *summary;
	const struct gt_yaml *data;
	struct gt_facts facts;
	struct gt_evaluator evaluator;
	const struct gt_row *row; /* that was last advised on */
	struct gt_advice advice;
};

/* Makes a view carry the metrics that the rules read, unless its rows are not kernels. */
void gt_advice_prepare(struct gt_view *view);

/* NULL when the summary's view was not prepared. */
struct gt_advisor *gt_advisor_open(const struct gt_summary *summary);
/* The advice holds until the next call. */
const struct gt_advice *gt_advise(struct gt_advisor *advisor, const struct gt_row *row);
/* A quantity of the row last advised on, such as peak_bandwidth. NAN unless it is known. */
gt_number gt_advisor_quantity(struct gt_advisor *advisor, const char *name);
/* Accepts NULL. */
void gt_advisor_close(struct gt_advisor *advisor);

#endif
