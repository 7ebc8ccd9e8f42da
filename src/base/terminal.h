/* Text for people: colour, wrapping, and aligned columns. */
#ifndef GT_BASE_TERMINAL_H
#define GT_BASE_TERMINAL_H

#include <stdio.h>

#include "run/model.h"

#define GT_DEFAULT_TOP 20
#define GT_DEFAULT_ADVICE 3
#define GT_DEFAULT_WIDTH 100

/* For formats that people read. */
struct gt_style {
	int64_t top;    /* the most rows to show, or GT_EVERY_LAUNCH */
	int64_t advice; /* the same, for the rows that get advice */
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

/* The width of the terminal, or 100 for a file. Colour is for a terminal, unless NO_COLOR is set.
 */
struct gt_style gt_style_for(FILE *out);

/* Text that is printable already, padded to `width` columns; on the right when that is negative. */
void gt_put(FILE *out, const struct gt_style *style, enum gt_tint tint, const char *text,
	    int width);
/* Any text as a paragraph after `lead`, with its later lines indented to match. */
void gt_put_paragraph(FILE *out, const struct gt_style *style, enum gt_tint tint, const char *lead,
		      const char *text);
void gt_put_notices(FILE *out, const struct gt_style *style, const struct gt_run *run);

/* "256", "16x16". Empty when the size is unknown. */
struct gt_size_label {
	char text[64];
} gt_size_label(const uint64_t size[3]);

#endif
