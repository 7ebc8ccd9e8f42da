/* Where a command's result goes, and in which format. */
#ifndef GT_CLI_OUTPUT_H
#define GT_CLI_OUTPUT_H

#include <stdbool.h>

#include "cli/options.h"

/* Zeroed memory is the default stream. */
struct gt_output {
	const char *path, *format;
	FILE *stream;
	bool created, started;
	char *own_path; /* made by gt_output_personalise() */
};

/* Puts this process's rank, host and pid for %r, %h and %p in the path. False if it has none. */
bool gt_output_personalise(struct gt_output *output);
/* Opens the file early, to fail before any work, and leaves what it holds until the start. */
int gt_output_open(struct gt_output *output, FILE *by_default);
/* Empties the file, and gives the stream. */
FILE *gt_output_start(struct gt_output *output);
/* Fails if anything could not be written. A file that we made and never started is removed. */
int gt_output_close(struct gt_output *output);
/* The position of the chosen one of a command's own formats, by default 0; or -1. */
int gt_output_choose(const struct gt_output *output, const char *const *formats, size_t count);

/* -o alone, for a struct gt_output. Commands add a -f that lists their formats. */
extern const struct gt_option gt_output_options[];
/* -f and -o for a command with just these two formats, and its choice: 1, 0 or -1. */
extern const struct gt_option gt_table_or_json_options[];
int gt_output_wants_json(const struct gt_output *output);

#endif
