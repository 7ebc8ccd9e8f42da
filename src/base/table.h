/*
 * Aligned columns for people. The caller gives the rows twice, to measure and to print, so their
 * number costs no memory:
 *
 *	for (struct gt_table table = gt_table_make(out, style, "<>"); gt_table_pass(&table);)
 *		GT_TABLE_ROW(&table, GT_BOLD, "name", "count");
 */
#ifndef GT_BASE_TABLE_H
#define GT_BASE_TABLE_H

#include "base/memory.h"
#include "base/terminal.h"

#define GT_TABLE_GAP 2

struct gt_table_column {
	size_t width;
	bool left;
};

struct gt_table {
	FILE *out;
	const struct gt_style *style;
	GT_ARRAY(struct gt_table_column) columns;
	int pass;
	size_t column, used, blanks; /* of the current line; blanks wait for text to follow */
};

/* `alignments` has < or > for each column. Further columns are aligned to the right. */
struct gt_table gt_table_make(FILE *out, const struct gt_style *style, const char *alignments);
/* True before each of the two passes. Then it releases the table. */
bool gt_table_pass(struct gt_table *table);

/* A caller that knows the widths sets them so, gives the rows once, and releases the table. */
void gt_table_add_column(struct gt_table *table, char alignment, size_t width);
void gt_table_free(struct gt_table *table);

static inline bool gt_table_is_printing(const struct gt_table *table)
{
	return table->pass != 1;
}

/* Takes any text. */
void gt_table_cell(struct gt_table *table, enum gt_tint tint, const char *text);
/* `mark` stands in the gap after the cell, so that digits stay aligned. */
void gt_table_marked_cell(struct gt_table *table, enum gt_tint tint, const char *text, char mark);
/* Ends the row with text that belongs to no column, cut to the rest of the line. */
void gt_table_end_row(struct gt_table *table, enum gt_tint tint, const char *text);
/* Ends the row with a paragraph, whose later lines are indented to match. */
void gt_table_end_paragraph(struct gt_table *table, const char *text);
/* The columns that are left on the current line, or a least number that a name needs. */
size_t gt_table_room(const struct gt_table *table);

/* How many of the measured columns fit across, and at least `least`. */
size_t gt_table_fitting(const struct gt_table *table, size_t least);

/* A whole row, whose last text is that of gt_table_end_row(). */
#define GT_TABLE_ROW(table, tint, ...)                                                             \
	gt_table_row(table, tint, (const char *const[]){__VA_ARGS__, NULL})
void gt_table_row(struct gt_table *table, enum gt_tint tint, const char *const *cells);

#endif
