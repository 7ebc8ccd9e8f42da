/* What `stat` and `trace` share: run the program, and report on it. */
#ifndef GT_CLI_PROFILE_H
#define GT_CLI_PROFILE_H

#include "cli/presentation.h"
#include "session/session.h"

/* Gives the exit status, or -1. */
int gt_profile(struct gt_request *request, struct gt_presentation *presentation);

#endif
