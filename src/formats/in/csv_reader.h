/*
 * A table in a text file, with whatever else was printed around it and into it. A CSV library is of
 * no use here: one stray quote in a program's output would swallow the rows after it.
 */
#ifndef GT_FORMATS_IN_CSV_READER_H
#define GT_FORMATS_IN_CSV_READER_H

#include "formats/in/lines.h"
#include "run/model.h"

#define GT_MOST_COLUMNS 32768
#define GT_NO_COLUMN SIZE_MAX

/* Start with {.lines = ..., .run = ...}. */
struct gt_csv_reader {
	struct gt_lines *lines;
	struct gt_run *run; /* takes the warnings */
	char separator;
	struct gt_strings header;
	struct gt_strings keys; /* the header in lower case, letters and digits only */
	/* The reader may set these: rows need this many cells, and this column holds a C++ name. */
	size_t fewest_cells, name_column;
	bool drops_extra_cells; /* and this, for a tool that writes more cells than headings */
	/* Tells a line that starts another table. */
	bool (*is_header)(const char *line);
	/* Sees the lines that are no rows. */
	void (*hear)(void *listener, const char *line);
	void *listener;
	/* The current row. It has a cell for each column, trimmed and unquoted. */
	char **cells;
	size_t cell_count, capacity;
	struct gt_text copy;
	size_t last_digits, last_decimals; /* of the last cell of the row before */
};

/* Takes `line` for the header, with the separator that parts it most. False if there is none. */
bool gt_csv_start(struct gt_csv_reader *table, const char *line);
/* The column of the first of the keys, which are parted by blanks, or GT_NO_COLUMN. */
size_t gt_csv_column(const struct gt_csv_reader *table, const char *keys);
/* 1 for a row; 0 at the end of the file or before another header; or -1. */
int gt_csv_next(struct gt_csv_reader *table);
void gt_csv_reader_free(struct gt_csv_reader *table);

static inline bool gt_csv_has(const struct gt_csv_reader *table, const char *keys)
{
	return gt_csv_column(table, keys) != GT_NO_COLUMN;
}

static inline const char *gt_csv_cell(const struct gt_csv_reader *table, size_t column)
{
	return column == GT_NO_COLUMN ? "" : table->cells[column];
}

/* Whether both cells are filled. If not, the row is a total or a remark, and a notice says so. */
bool gt_csv_is_record(const struct gt_csv_reader *table, size_t column, size_t other_column);
/* Warns that the file stops in the current line, which is left out. */
void gt_warn_cut_off(struct gt_run *run, const struct gt_lines *lines);

#endif
