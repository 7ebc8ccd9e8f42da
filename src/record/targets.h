/* What a run will count on: its back ends and devices, and the passes for each chip. */
#ifndef GT_RECORD_TARGETS_H
#define GT_RECORD_TARGETS_H

#include "backends/backend.h"
#include "base/device.h"
#include "record/request.h"
#include "run/model.h"

/* A chip that a back end can count on, and the plan for it. Like devices share one. */
struct gt_target {
	const struct gt_backend *backend;
	char *chip;
	struct gt_catalog *catalog; /* NULL when it could not be had */
	struct gt_plan plan;
	char *failure; /* why there is no plan, or NULL */
	bool sampled;  /* so the collector gets no passes */
};

/* Zeroed memory is none. */
struct gt_targets {
	struct gt_machine machine;
	GT_ARRAY(const struct gt_backend *) backends; /* those in use */
	struct gt_strings device_keys;                /* from -d */
	GT_ARRAY(struct gt_target) chips;
};

/* Probes the machine, and opens the chips' catalogs with the user's definitions in them. */
int gt_targets_find(struct gt_targets *targets, const struct gt_request *request);
/* Checks the run's metrics and plans them. The run gets the formulas that do not ship with us. */
int gt_targets_plan(struct gt_targets *targets, const struct gt_counting *counting,
		    struct gt_run *run);
void gt_targets_free(struct gt_targets *targets);

/* For a source of the machine or of the run. NULL if it has none. */
struct gt_target *gt_target_of(const struct gt_targets *targets, const struct gt_source *source);
/* Whether -d and --backend leave this source of the machine in. */
bool gt_targets_use(const struct gt_targets *targets, const struct gt_source *source);

#endif
