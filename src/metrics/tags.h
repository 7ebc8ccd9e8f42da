/*
 * rocprof's "XML", which is not: it has no root, its values need no quotes, and # starts a comment
 * even inside a tag.
 */
#ifndef GT_METRICS_TAGS_H
#define GT_METRICS_TAGS_H

#include "base/pairs.h"

#define GT_MOST_ATTRIBUTES 64

/* Start with {.at = text, .path = ..., .line = 1}. */
struct gt_tags {
	const char *at, *path;
	size_t line;
	/* Of the last tag. A closing one starts with '/'. #include "x" has the key "file". */
	char *name;
	size_t tag_line;
	struct gt_pairs attributes;
};

/* 1 for a tag, 0 at the end, or -1. */
int gt_tags_next(struct gt_tags *tags);
void gt_tags_free(struct gt_tags *tags);
/* Whether the first thing in the text that is no comment is a tag. */
bool gt_tags_start(const char *text);

#endif
