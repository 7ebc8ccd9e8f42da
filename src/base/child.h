/* Child processes that work for us, and end when we do. */
#ifndef GT_BASE_CHILD_H
#define GT_BASE_CHILD_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/*
 * fork(), with gt_error() set on failure. The child gets `death_signal` when we end, and leaves no
 * core file. Its output goes nowhere, so that one stuck in a driver keeps no pipe of ours open.
 */
pid_t gt_child_fork(const char *what, int death_signal);
/* For a child that may outlive us: closes all but these, which end with -1. */
void gt_close_descriptors(const int *but);
/* True, with its wait status, if it ends by a time of gt_now_ns(). */
bool gt_child_wait(pid_t child, int64_t deadline_ns, int *status);
/* Kills it and gives its wait status, or 0 if it outlasts that. */
int gt_child_reap(pid_t child);
/* Sets gt_error() to how it ended, and gives -1. */
int gt_child_fail(const char *what, int status);

#endif
