/* Writes CSV as RFC 4180 has it, with LF line ends. */
#ifndef GT_BASE_CSV_WRITER_H
#define GT_BASE_CSV_WRITER_H

#include <stdbool.h>
#include <stdio.h>

#include "base/units.h"

/* Start with {.out = ...}. */
struct gt_csv {
	FILE *out;
	bool has_cell;
};

/* NULL is an empty cell. Text that a spreadsheet would run as a formula gets a leading '. */
void gt_csv_text(struct gt_csv *csv, const char *text);
/* NAN and GT_UNKNOWN are empty cells. */
void gt_csv_number(struct gt_csv *csv, gt_number number);
void gt_csv_integer(struct gt_csv *csv, int64_t number);
void gt_csv_end_line(struct gt_csv *csv);

/* A cell that is always in quotes, and guarded as above, with no comma before it. */
void gt_put_quoted(FILE *out, const char *text);

#endif
