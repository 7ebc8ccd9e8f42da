/* The program and all its descendants, of which we are the reaper. */
#ifndef GT_SESSION_FAMILY_H
#define GT_SESSION_FAMILY_H

#include <signal.h>
#include <sys/types.h>

#include "core/run.h"

struct gt_pids {
	pid_t *items;
	size_t count, capacity;
};

/*
 * Starts the program as a shell would, in our process group, with the signal mask `mask`. On a
 * failure it gives -1 and sets `*status` to what a shell would exit with.
 */
pid_t gt_family_start(const struct gt_strings *command, const struct gt_pairs *environment,
		      const sigset_t *mask, int *status);
/* The living descendants. The caller frees `items`. */
struct gt_pids gt_family_list(void);
/* Signals each of them, and gives their number. */
size_t gt_family_signal(int signal_number);

#endif
