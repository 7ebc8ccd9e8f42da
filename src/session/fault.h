/* Whose fault: where a run crashed or hung, and whether any program would have. */
#ifndef GT_SESSION_FAULT_H
#define GT_SESSION_FAULT_H

#include "session/internal.h"
#include "session/trial.h"

/* The setting of a run that says where: "in a vendor library (cuInit in libcuda.so.1)". */
#define GT_SETTING_PLACE "place"

/* Such words for the most telling of these stacks, or NULL. The caller frees them. */
char *gt_place_of(const struct gt_strings *stacks);

/* By a signal of its own, or under a shell that reported one. */
bool gt_run_has_crashed(const struct gt_run *run);
/* It crashed, stalled or ran out of time. */
bool gt_run_has_broken_down(const struct gt_run *run);
/* What like failures share, or NULL when nothing went wrong. The caller frees it. */
char *gt_run_signature(const struct gt_run *run);
/* How a trial ended, where, and with which words. The caller frees it. */
char *gt_trial_ending(const struct gt_trial *trial);

/*
 * Runs the known kernel with the request's recipe, on the device where `failed` was at work. The
 * session knows the machine.
 */
int gt_try_known_kernel(struct gt_trial *trial, struct gt_session *session,
			const struct gt_request *request, const struct gt_run *failed);
/* What that trial, or gt_error() if it gave no run, says of the program. The caller frees it. */
char *gt_known_kernel_meaning(const struct gt_trial *trial);

/* After a breakdown: says where it was, and runs the known kernel with the same recipe. */
void gt_session_diagnose(struct gt_session *session);

/* The options of the request that bear on counting, as one would type them. The caller frees it. */
char *gt_recipe_of(const struct gt_request *request);

#endif
