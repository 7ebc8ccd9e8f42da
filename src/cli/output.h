/* Where a command's result goes, and in which format. */
#ifndef GT_CLI_OUTPUT_H
#define GT_CLI_OUTPUT_H

#include <stdbool.h>

#include "base/draft.h"
#include "cli/options.h"

/* Zeroed memory is the default stream. */
struct gt_output {
	const char *path, *format;
	FILE *stream;
	char *own_path; /* the same, where it is ours to free */
	/* The rest is its own. */
	struct gt_draft draft;
	bool is_replaced, started;
	char *failure;
};

/* As opposed to a stream, a pipe or a device. It need not exist. */
bool gt_output_is_plain_file(const struct gt_output *output);
/* Fails if a file of this name would replace an input or a part of the ledger. */
int gt_output_check(const char *path);
/* Call it early, to fail before any work. A file is left as it is until the output is closed. */
int gt_output_open(struct gt_output *output, FILE *by_default);
/* Gives the stream. */
FILE *gt_output_start(struct gt_output *output);
/* Puts the file in place with what it has so far, for an output that is read while it grows. */
int gt_output_flush(struct gt_output *output);
/* Puts the file in place, or fails and leaves the old one if anything could not be written. */
int gt_output_close(struct gt_output *output);
/* Leaves the old one. It does nothing to an output that is closed. */
void gt_output_discard(struct gt_output *output);
/* For an extension that chose no format: fails if it promises another than plain text. */
int gt_output_check_extension(const struct gt_output *output, const char *formats);
/* The position of the chosen one of a command's own formats, by default 0; or -1. */
int gt_output_choose(const struct gt_output *output, const char *const *formats, size_t count);

/* -o alone, for a struct gt_output. Commands add a -f that lists their formats. */
extern const struct gt_option gt_output_options[];
/* -f and -o for a command with just these two formats, and its choice: 1, 0 or -1. */
extern const struct gt_option gt_table_or_json_options[];
int gt_output_wants_json(const struct gt_output *output);

#endif
