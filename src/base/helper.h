/*
 * The helper: a child process in which vendor libraries run, so that their crashes and hangs are
 * not ours. It answers in rows of text fields.
 */
#ifndef GT_BASE_HELPER_H
#define GT_BASE_HELPER_H

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#define GT_ROW_FIELDS 8

/* Runs in the child. On failure it returns -1 with gt_error() set. */
typedef int gt_helper_job(void *context, FILE *answer);

/*
 * `what` names the job in errors. `*answer`, which the caller frees, holds the whole rows that the
 * job wrote, even when it then failed, crashed or ran out of time.
 */
int gt_helper_run(const char *what, gt_helper_job *job, void *context, int64_t limit_ns,
		  char **answer);

/* The same in two steps, for helpers that work side by side. The limit counts from the start. */
struct gt_helper {
	char what[96];
	pid_t pid;
	int answer, error; /* the last is errno, if it could not be started */
	int64_t started_ns;
} gt_helper_start(const char *what, gt_helper_job *job, void *context);
int gt_helper_finish(const struct gt_helper *helper, int64_t limit_ns, char **answer);

/* Writes a row of up to GT_ROW_FIELDS texts. Tabs and line ends in them become spaces. */
#define GT_HELPER_ROW(answer, ...)                                                                 \
	gt_helper_write_row(answer, (const char *const[]){__VA_ARGS__},                            \
			    sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))
void gt_helper_write_row(FILE *answer, const char *const *fields, size_t count);

/* Cuts the next row out of `*cursor`. Fields that it lacks are empty. 0 at the end. */
int gt_helper_next_row(char **cursor, const char *fields[GT_ROW_FIELDS]);

#endif
