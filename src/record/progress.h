/* A line at the foot of the terminal, below which the program's own output does not scroll. */
#ifndef GT_RECORD_PROGRESS_H
#define GT_RECORD_PROGRESS_H

#include <stdint.h>

/* Does nothing unless standard error is a terminal that we are in the foreground of. */
void gt_progress_show(const char *text);
/* For work that is slow by nature. Without a terminal it writes a plain line now and then. */
void gt_progress_log(const char *text, int64_t elapsed_ns);
/* No plain lines, since standard error will hold a report for a program to read. */
void gt_progress_forbid_log(void);
/* Gives the terminal back as it was. */
void gt_progress_clear(void);

#endif
