/* Whose fault: where a run crashed or hung, and whether any program would have. */
#ifndef GT_DOCTOR_FAULT_H
#define GT_DOCTOR_FAULT_H

#include "doctor/trial.h"
#include "record/session.h"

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

#endif
