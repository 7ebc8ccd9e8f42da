/* From metrics to passes: sets of counters that the hardware can take at once. */
#ifndef GT_METRICS_PLAN_PLAN_H
#define GT_METRICS_PLAN_PLAN_H

#include "base/text.h"
#include "metrics/catalog.h"

struct gt_machine;

/* The counters of one metric, which should share a pass. */
struct gt_need {
	char *metric;
	struct gt_strings counters;
	bool ratio;
};

struct gt_pass {
	struct gt_strings counters;
	int replays; /* how often the launch must run: 1, unless the counters cannot be parted */
};

/* Zeroed memory is an empty plan. */
struct gt_plan {
	GT_ARRAY(struct gt_need) needs;
	struct gt_pairs unsupported; /* metrics that the chip cannot give, and why */
	GT_ARRAY(struct gt_pass) passes;
	bool fewest; /* set before packing: a metric's counters may be parted to save a pass */
	/* The same, or NULL: lists of metrics, by lines, each kept in one pass if that costs none.
	 */
	const struct gt_strings *sets;
	size_t lower_bound; /* no plan has fewer passes */
	bool unproven;      /* the search ended before it could rule out a shorter plan */
};

/* The hardware's limits: how many runs of a launch these counters take, or -1 on a failure. */
struct gt_limits {
	int (*runs_needed)(void *context, const struct gt_strings *counters);
	void *context;
};

/* Fills `needs` and `unsupported`. */
int gt_plan_resolve(struct gt_plan *plan, struct gt_catalog *catalog,
		    const struct gt_strings *metrics);
/* Fills `passes` from `needs`. The metrics that were asked for first come in the first pass. */
int gt_plan_pack(struct gt_plan *plan, const struct gt_limits *limits, enum gt_passes how);
/*
 * A back end's `plan`, for a chip whose catalog has the slots of its blocks. It finds the fewest
 * passes in which every metric that can has all its counters in one. No pass is replayed.
 */
int gt_plan_by_blocks(struct gt_plan *plan, struct gt_catalog *catalog,
		      const struct gt_machine *machine, enum gt_passes how);
/* The slots of `block` that these counters take. */
int gt_plan_slots_taken(struct gt_catalog *catalog, const struct gt_strings *counters,
			const struct gt_block *block);
/* What calls for a pass, which the caller frees; NULL for a plain first one. Adds the blocks. */
char *gt_plan_why_pass(const struct gt_plan *plan, struct gt_catalog *catalog, size_t position,
		       struct gt_strings *blocks);
/* How often a launch must run for all the passes. */
size_t gt_plan_runs(const struct gt_plan *plan);
bool gt_pass_holds(const struct gt_pass *pass, const struct gt_need *need);
/* Whether no one pass holds all the counters of `need`. */
bool gt_plan_splits(const struct gt_plan *plan, const struct gt_need *need);
void gt_plan_free(struct gt_plan *plan);

#endif
