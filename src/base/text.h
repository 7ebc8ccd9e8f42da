/* Strings: building, lists, and making users' text safe to show. */
#ifndef GT_BASE_TEXT_H
#define GT_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

/* A growing string. Zeroed memory is an empty one. */
struct gt_text {
	char *data;
	size_t length, capacity;
};

void gt_text_append(struct gt_text *text, const char *data, size_t length);
void gt_text_add(struct gt_text *text, const char *format, ...) GT_PRINTF(2);
/* Hands the string to the caller, who frees it, and leaves `text` empty. */
char *gt_text_take(struct gt_text *text) GT_NONNULL;

static inline void gt_text_free(struct gt_text *text)
{
	free(text->data);
}

#define GT_AUTO_TEXT GT_AUTO(gt_text_free)

/* Replaces an owned text with a copy of `text`, which may be NULL. */
void gt_set_text(char **field, const char *text);
/* sprintf into new memory. */
char *gt_format(const char *format, ...) GT_PRINTF(1) GT_NONNULL;

/* A list that owns its strings. Zeroed memory is an empty one. */
struct gt_strings {
	char **items;
	size_t count, capacity;
};

void gt_strings_add(struct gt_strings *list, const char *text);
/* Adds `text` unless it is there already, and gives its position. */
size_t gt_strings_intern(struct gt_strings *list, const char *text);
/* The same for each of `more`. */
void gt_strings_extend(struct gt_strings *list, const struct gt_strings *more);
struct gt_strings gt_strings_copy(const struct gt_strings *list);
/* The position of `text`, or -1. */
ptrdiff_t gt_strings_find(const struct gt_strings *list, const char *text);
/* Adds each non-empty piece of `text` between any of `separators`. */
void gt_strings_split(struct gt_strings *list, const char *text, const char *separators);
char *gt_strings_join(const struct gt_strings *list, const char *separator) GT_NONNULL;
void gt_strings_sort(struct gt_strings *list);
void gt_strings_free(struct gt_strings *list);
#define GT_AUTO_STRINGS GT_AUTO(gt_strings_free)

/* Equality in which NULL equals only NULL. */
bool gt_same(const char *a, const char *b);
bool gt_starts_with(const char *text, const char *prefix);
bool gt_ends_with(const char *text, const char *suffix);
void gt_lowercase(char *text);
/* The position of `word` among `count` words, or -1. */
int gt_word_index(const char *const *words, size_t count, const char *word);

/* The length of the UTF-8 character at `text`, or 0 when the bytes there are not one. */
size_t gt_utf8_decode(const char *text, uint32_t *code_point);
/* A copy for a terminal: control characters and bytes that are not UTF-8 become \xNN. */
char *gt_printable(const char *text) GT_NONNULL;
/* The terminal columns that printable text takes. */
size_t gt_columns(const char *text);
/* A printable copy of at most `columns` columns, cut in the middle when it is longer. */
char *gt_fit(const char *text, size_t columns) GT_NONNULL;
/* A command line as one would type it into a shell. */
char *gt_shell_line(const struct gt_strings *words) GT_NONNULL;

/* Prints "gputally: ..." on standard error, with control characters made harmless. */
void gt_say(const char *format, ...) GT_PRINTF(1);

static inline const char *gt_or(const char *text, const char *otherwise)
{
	return text ? text : otherwise;
}

#endif
