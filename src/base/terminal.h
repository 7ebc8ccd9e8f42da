/* Text for people: colour and wrapping. */
#ifndef GT_BASE_TERMINAL_H
#define GT_BASE_TERMINAL_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define GT_DEFAULT_TOP 20
#define GT_DEFAULT_WIDTH 100
#define GT_ALL_ROWS SIZE_MAX

/* A number of rows that the user may have given. Each table has its own default. */
struct gt_limit {
	bool given;
	size_t rows;
};

static inline size_t gt_limit_or(struct gt_limit limit, size_t by_default)
{
	return limit.given ? limit.rows : by_default;
}

/* For formats that people read. */
struct gt_style {
	struct gt_limit top;    /* the most rows to show */
	struct gt_limit advice; /* the same, for the rows that get advice */
	size_t width;
	bool colour;
};

enum gt_tint {
	GT_PLAIN,
	GT_BOLD,
	GT_DIM,
	GT_YELLOW,
	GT_RED,
	GT_GREEN
};

/* $COLUMNS, else the terminal's width, or 100 for a file. Colour is for a terminal, unless NO_COLOR
 * is set. */
struct gt_style gt_style_for(FILE *out);

/* Text that is printable already. */
void gt_put(FILE *out, const struct gt_style *style, enum gt_tint tint, const char *text);
/* Any text and a line end, wrapped, on a line of which `indent` columns are taken. */
void gt_put_wrapped(FILE *out, const struct gt_style *style, size_t indent, const char *text);
/* Any text as a paragraph after `lead`, with its later lines indented to match. */
void gt_put_paragraph(FILE *out, const struct gt_style *style, enum gt_tint tint, const char *lead,
		      const char *text);

/* "256", "16x16". Empty when the size is unknown. */
struct gt_size_label {
	char text[64];
} gt_size_label(const uint64_t size[3]);

#endif
