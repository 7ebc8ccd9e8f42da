/* Settles the clock state of each device that a program uses, and records it. */
#ifndef GT_RECORD_CLOCKS_H
#define GT_RECORD_CLOCKS_H

#include "backends/backend.h"
#include "backends/clocks.h"
#include "record/targets.h"

struct gt_settled {
	const struct gt_backend *backend;
	size_t device; /* in the machine */
	struct gt_clocks clocks;
};

/* Start with the first three fields. */
struct gt_clock_control {
	struct gt_targets *targets;
	struct gt_run *run;
	enum gt_clock_policy policy;
	GT_ARRAY(struct gt_settled) devices;
	size_t sources_seen;
};

/* Settles the devices that are sampled. Says whether collectors must wait for the others. */
bool gt_clock_control_start(struct gt_clock_control *control);
/* Settles those that have come into the run since. Says whether there were any. */
bool gt_clock_control_update(struct gt_clock_control *control);
/* Says what changed meanwhile, and lets go of the clocks. */
void gt_clock_control_finish(struct gt_clock_control *control);

#endif
