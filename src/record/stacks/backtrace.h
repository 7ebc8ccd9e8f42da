/*
 * Where a program was when it crashed or hung. No signal handler is put into it. For a crash the
 * keeper must trace it, and does so only when asked to, since a traced program cannot be debugged.
 *
 * A stack is text, innermost frame first, with a line "FILE\tFUNCTION" for each frame.
 */
#ifndef GT_RECORD_STACKS_BACKTRACE_H
#define GT_RECORD_STACKS_BACKTRACE_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/text.h"

/* Stands as the file of the last frame in the stack of a hung main thread. */
#define GT_MAIN_THREAD "/main"

/* fork(), after which the parent traces the child and its descendants, if the system allows. */
pid_t gt_backtrace_fork(void);
/* Lets a traced thread go on from a stop. If it is crashing, its stack goes to `path`. */
void gt_backtrace_resume(pid_t thread, int status, const char *path);

/* Stops a process for a moment, with no tracing, and adds each thread's stack. */
void gt_backtrace_stacks(pid_t process, int64_t deadline_ns, struct gt_strings *stacks);

#endif
