/*
 * Where a program was when it crashed or hung. No signal handler is put into it. For a crash the
 * keeper must trace it, and does so only when asked to, since a traced program cannot be debugged.
 *
 * A stack is text, innermost frame first, with a line "FILE\tFUNCTION" for each frame.
 */
#ifndef GT_SESSION_WITNESS_H
#define GT_SESSION_WITNESS_H

#include <stdbool.h>
#include <sys/types.h>

#include "core/text.h"

/* Stands as the file of the last frame in the stack of a hung main thread. */
#define GT_MAIN_THREAD "/main"

/* Whether a program gets this signal from a fault of its own. */
bool gt_is_crash_signal(int64_t number);

/* fork(), after which the parent traces the child and its descendants, if the system allows. */
pid_t gt_witness_fork(void);
/* Lets a traced thread go on from a stop. If it is crashing, its stack goes to `path`. */
void gt_witness_resume(pid_t thread, int status, const char *path);

/* Stops a process for a moment, with no tracing, and adds each thread's stack until the deadline.
 */
void gt_witness_stacks(pid_t process, int64_t deadline_ns, struct gt_strings *stacks);

#endif
