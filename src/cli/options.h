/* Options as tables, from which both the parser and --help are made. */
#ifndef GT_CLI_OPTIONS_H
#define GT_CLI_OPTIONS_H

#include <stddef.h>
#include <stdio.h>

/* Stores `text`, which outlives the command, in `field`. */
typedef int gt_option_reader(void *field, const char *text);

struct gt_option {
	const char *name; /* NULL ends a table */
	char letter;
	const char *argument; /* its placeholder; NULL for an option that takes none */
	gt_option_reader *read;
	size_t offset; /* of its field */
	const char *help;
};

/* A table whose fields lie at `offset` in a command's settings. */
struct gt_option_set {
	const char *title; /* NULL continues the last one */
	const struct gt_option *options;
	size_t offset;
};

gt_option_reader gt_read_flag;         /* bool */
gt_option_reader gt_read_text;         /* const char * */
gt_option_reader gt_read_texts;        /* struct gt_strings; may be repeated */
gt_option_reader gt_read_list;         /* the same, split at commas outside brackets */
gt_option_reader gt_read_numbers;      /* the same, of whole numbers */
gt_option_reader gt_read_count;        /* int64_t */
gt_option_reader gt_read_count_or_all; /* int64_t, where "all" is GT_EVERY_LAUNCH */
gt_option_reader gt_read_limit;        /* the same, as a struct gt_limit */
gt_option_reader gt_read_duration;     /* int64_t, in ns */
gt_option_reader gt_read_pair;         /* struct gt_pairs, from KEY=VALUE */

/* The position of `text` among `words`, or -1 with a message that lists them. */
int gt_choose_word(const char *const *words, size_t count, const char *text);

#endif
