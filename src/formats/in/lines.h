/* A text file of any size, line by line, whichever way its lines end. */
#ifndef GT_FORMATS_IN_LINES_H
#define GT_FORMATS_IN_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define GT_LONGEST_LINE (4 << 20)

struct gt_lines {
	int descriptor;
	const char *name; /* for messages */
	char *buffer;
	size_t capacity, start, end;
	char line_end;
	bool drained, again;
	/* The current line, without its end. It may be changed, and holds until the next. */
	char *text;
	size_t length;
	int64_t number;
	bool unended; /* the file stops in it */
};

/* Release with gt_lines_close(), also after a failure. The buffer then has the file's start. */
int gt_lines_open(struct gt_lines *lines, const char *path, const char *name);
/* 1 for a line, 0 at the end, or -1. After setting `again`, it gives the same line. */
int gt_lines_next(struct gt_lines *lines);
void gt_lines_close(struct gt_lines *lines);

/* Puts the file and line before gt_error(), and gives -1. */
int gt_lines_locate(const struct gt_lines *lines);
#define gt_lines_fail(lines, ...) (gt_error_set(__VA_ARGS__), gt_lines_locate(lines), -1)

/*
 * A path from which the content can be read, and not as UTF-16: `path` itself, or `spare` filled
 * with a copy. The caller frees it. NULL on a failure.
 */
char *gt_plain_file(const char *path, const char *spare);

/* Whether what has been read ahead is no text. */
bool gt_lines_are_binary(const struct gt_lines *lines);

/* Cuts the blanks off both ends, in place. */
char *gt_trim(char *text);

#endif
