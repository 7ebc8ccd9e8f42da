/*
 * What is known of the devices before the program starts, as a run with no launches. It lies in the
 * session's folder, and a device that a collector announces is copied from it. So a recovery, which
 * has no probe and no plan, takes in the same run as the session would have.
 */
#ifndef GT_RECORD_EXPECTED_H
#define GT_RECORD_EXPECTED_H

#include "backends/backend.h"
#include "base/device.h"
#include "record/targets.h"
#include "run/runfile.h"

/* Facts of a source, beside those that the judge goes by. */
#define GT_SOURCE_PASSES "passes"
#define GT_SOURCE_SETS "sets"       /* of counters, of which one may need several passes */
#define GT_SOURCE_REPLAYS "replays" /* the most passes over one launch */
#define GT_SOURCE_NO_PLAN "no_plan" /* why */
#define GT_SOURCE_SAMPLED "sampled"

int gt_expected_write(const struct gt_targets *targets, const char *folder);
struct gt_runfile *gt_expected_open(const char *folder);
/* Adds a device and its source to the run, with what was expected. `chip` may be NULL. */
size_t gt_expected_source(const struct gt_run *expected, struct gt_run *run,
			  const struct gt_device *device, const struct gt_backend *backend,
			  const char *chip);
/* Adds a counter of that source, with its unit. */
size_t gt_expected_counter(const struct gt_run *expected, struct gt_run *run,
			   struct gt_counter counter);

#endif
