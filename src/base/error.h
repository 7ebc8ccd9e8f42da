/* Failures: a function returns -1 or NULL and leaves a message for the user here. */
#ifndef GT_BASE_ERROR_H
#define GT_BASE_ERROR_H

#define GT_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* The exit status for a failure of our own while a program is being profiled. */
#define GT_EXIT_OURS 125

#define GT_LONGEST_MESSAGE 2048

/* Sets the message, which should name the cause and the remedy. It may quote gt_error(). */
void gt_error_set(const char *format, ...) GT_PRINTF(1);
const char *gt_error(void);

/* Sets the message and is worth -1. A macro, so that analysers see the value. */
#define gt_fail(...) (gt_error_set(__VA_ARGS__), -1)

#endif
