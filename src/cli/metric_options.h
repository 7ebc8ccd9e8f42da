/* The options that say what to count beyond -e: counter files and users' own metrics. */
#ifndef GT_CLI_METRIC_OPTIONS_H
#define GT_CLI_METRIC_OPTIONS_H

#include "cli/options.h"
#include "metrics/custom.h"
#include "run/model.h"

/* -i, --define and --passes-for, for a struct gt_request. */
extern const struct gt_option gt_metric_options[];
/* --define alone, for a struct gt_definitions. */
extern const struct gt_option gt_define_options[];

gt_option_reader gt_read_definitions; /* struct gt_definitions, from a file */

/* Checks the definitions against a run that was just opened, and makes them part of it. */
int gt_define_in_run(struct gt_run *run, const struct gt_definitions *definitions);

struct gt_job;
struct gt_request;

/* Asks for the counters of a job of a counter file, and that they share a pass. */
void gt_request_job(struct gt_request *request, const struct gt_job *job);

#endif
