/*
 * A device's clock state. Some chips stop the clocks of their counters unless it is a stable one,
 * and times in one state do not compare with times in another.
 */
#ifndef GT_BACKENDS_CLOCKS_H
#define GT_BACKENDS_CLOCKS_H

#include <stdbool.h>

#include "base/shared/vocabulary.h"

/* Set in the machine by a command that has called `settle_clocks`, and heeds `gated`. */
#define GT_FACT_CLOCKS_SETTLED "clocks-settled"

enum gt_clock_policy {
	GT_CLOCKS_AUTO,
	GT_CLOCKS_STABLE,
	GT_CLOCKS_LEAVE,
	GT_CLOCK_POLICY_COUNT
};

/* Start with the first two fields. A back end's `settle_clocks` fills in the rest. */
struct gt_clocks {
	enum gt_clock_policy policy;
	bool will_count;

	char *state; /* NULL when unknown */
	bool gated;  /* in this state, counters may read 0 for want of a clock */
	bool held;   /* until `descriptor` is closed, as it is at any death of the process */
	int descriptor;
	/* What the user should know, or NULL. */
	char *text;
	const char *code;
	enum gt_level level;
};

void gt_clocks_release(struct gt_clocks *clocks);

extern const char *const gt_clock_policy_names[GT_CLOCK_POLICY_COUNT];

#endif
