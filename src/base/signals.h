/* The signals that ask us to end, and those that mean a crash. */
#ifndef GT_BASE_SIGNALS_H
#define GT_BASE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* SIGINT, SIGTERM, SIGHUP and SIGQUIT, and those of `more`, which ends with 0. */
sigset_t gt_ending_signals(const int *more);
/* Takes out those that we inherited as ignored, as under nohup, so that they stay ignored. */
void gt_drop_ignored_signals(sigset_t *signals);

/* Whether a program gets this signal from a fault of its own. */
bool gt_is_crash_signal(int64_t number);

#endif
