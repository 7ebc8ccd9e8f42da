/*
 * Numbers as any locale writes them. Most show by themselves what their marks mean. One such as
 * 1,234 does not: it is read by `decimal`, and the rest of the file then says if that was right.
 */
#ifndef GT_FORMATS_IN_NUMBERS_H
#define GT_FORMATS_IN_NUMBERS_H

#include <stdbool.h>

#include "base/units.h"

/* One for each file. Zeroed memory takes the point for the decimal mark, as a guess. */
struct gt_notation {
	char decimal;
	bool shows_point, shows_comma;
	/* The first ambiguous number. The reader of the file fills in its line. */
	char doubtful[16], doubtful_mark;
	int64_t doubtful_line;
};

enum gt_cell_kind {
	GT_CELL_TEXT,
	GT_CELL_MISSING, /* empty, nan, n/a, None and the like */
	GT_CELL_NUMBER,
};

/* The value is multiplied by 10 to the `shift`, with no rounding if the result is whole. */
enum gt_cell_kind gt_read_number(struct gt_notation *notation, const char *text, int shift,
				 gt_number *value);
/* For an id or a size: GT_UNKNOWN unless it is a whole number from 0 to INT64_MAX. */
int64_t gt_read_whole(const char *text);
/* Reads "(32, 4, 1)", "{ 256 1 1 }" or "256". All are 0 for anything else. */
void gt_read_size(const char *text, uint64_t size[3]);

#endif
