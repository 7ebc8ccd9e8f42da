/*
 * A device's clock state. Some chips stop the clocks of their counters unless it is a stable one,
 * and times in one state do not compare with times in another.
 */
#ifndef GT_BACKENDS_CLOCKS_H
#define GT_BACKENDS_CLOCKS_H

#include <stdbool.h>

#include "core/vocabulary.h"

#define GT_PROPERTY_CLOCK_STATE "clock_state"
/* Set in the machine by a command that has called `settle_clocks`, and heeds `gated`. */
#define GT_FACT_CLOCKS_SETTLED "clocks-settled"

/*
 * The session holds the state, since it outlives every process of the program, and does so only on
 * devices that the program uses. So with this order, a collector that has announced a device waits
 * until the session's folder has a file named by the prefix and the device's key.
 */
#define GT_ORDER_AWAIT_CLOCKS "await-clocks"
#define GT_CLOCKS_READY_PREFIX "clocks-"

enum gt_clock_policy {
	GT_CLOCKS_AUTO,
	GT_CLOCKS_STABLE,
	GT_CLOCKS_LEAVE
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

#endif
