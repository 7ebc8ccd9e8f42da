/* What the commands that run a program share. */
#ifndef GT_CLI_PROFILE_H
#define GT_CLI_PROFILE_H

#include "cli/presentation.h"
#include "record/request.h"

/* The key of the tag that the runs of one --repeat share. */
#define GT_TAG_REPEAT "repeat_id"

/*
 * Runs the program through a session. Gives the status to exit with, or -1. `*file` stays NULL if
 * the program never started. `announce` is for users who expect to hear how often it will run.
 */
int gt_run_program(const struct gt_request *request, bool announce, struct gt_runfile **file);
/* The same, with the report. */
int gt_profile(struct gt_request *request, struct gt_presentation *presentation);

#endif
