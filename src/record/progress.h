/* A line at the foot of the terminal, below which the program's own output does not scroll. */
#ifndef GT_RECORD_PROGRESS_H
#define GT_RECORD_PROGRESS_H

/* Does nothing unless standard error is a terminal that we are in the foreground of. */
void gt_progress_show(const char *text);
/* Gives the terminal back as it was. */
void gt_progress_clear(void);

#endif
