/*
 * A trial is a session that gputally runs for its own purposes: in a child process, with no output,
 * outside the ledger, and with no recall or diagnosis of its own.
 */
#ifndef GT_DOCTOR_TRIAL_H
#define GT_DOCTOR_TRIAL_H

#include <signal.h>

#include "record/request.h"
#include "run/runfile.h"

/* Start with the first three fields, or zeroed. */
struct gt_trial {
	bool bare;            /* no collector is put into the program */
	bool locate;          /* as --locate does */
	const sigset_t *mask; /* for the program; NULL for ours */

	struct gt_runfile *file;
	char *last_words; /* the last line on the program's standard error, or empty */
	char *folder;
	pid_t child;
};

int gt_trial_start(struct gt_trial *trial, const struct gt_request *request);
/* Waits for it. Fails when it gave no run: it was refused, or we were told to end. */
int gt_trial_finish(struct gt_trial *trial);
void gt_trial_free(struct gt_trial *trial);

#endif
