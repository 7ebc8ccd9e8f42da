#include "formats/in/csv_reader.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define MOST_LINES_IN_CELL 64
#define LONGEST_UNQUOTED 16384
#define TIMESTAMP_DIGITS 12
#define PRINTF_DECIMALS 6

static bool is_blank(char c, char separator)
{
	return c == ' ' || (c == '\t' && separator != '\t');
}

/*
 * Unquotes in place, and gives where the cell ends, or NULL if it does not. rocprofv3 does not
 * escape quotes, so only one before a separator closes the cell.
 */
static char *end_quoted(char *cell, char separator)
{
	for (char *in = cell, *out = cell, *quote; (quote = strchr(in, '"'));) {
		char *after = quote + 1;

		if (out != in)
			memmove(out, in, (size_t)(quote - in));
		out += quote - in;
		while (is_blank(*after, separator))
			after++;
		if (!*after || *after == separator) {
			*out = '\0';
			return after;
		}
		*out++ = '"';
		in = quote + 1 + (quote[1] == '"');
	}
	return NULL;
}

/* Some tools do not quote a name or a size, though it has commas inside its brackets. */
static char *end_bracketed(char *cell, char separator)
{
	int depth = 0;

	for (char *at = cell; *at && at - cell < LONGEST_UNQUOTED; at++) {
		depth += (*at == '(' || *at == '<' || *at == '{') -
			 (*at == ')' || *at == '>' || *at == '}');
		if (*at == separator && depth <= 0)
			return at;
	}
	return strchrnul(cell, depth > 0 ? separator : '\0');
}

static void make_room(struct gt_csv_reader *table, size_t cells)
{
	if (cells > table->capacity)
		table->cells = gt_realloc(table->cells, table->capacity = 2 * cells,
					  sizeof(*table->cells));
}

/* Splits `copy` into cells. False when it ends inside quotes. Stops one past the most columns. */
static bool split(struct gt_csv_reader *table)
{
	const char separator = table->separator;
	char *at = table->copy.data;
	size_t count = 0;
	bool closed = true;

	for (bool more = true; more && count <= GT_MOST_COLUMNS; at++) {
		while (is_blank(*at, separator))
			at++;
		at += at[0] == '=' && at[1] == '"';

		char *cell = at;

		if (*at == '"') {
			closed = (at = end_quoted(++cell, separator)) != NULL;
			at = closed ? at : strchr(cell, '\0');
			while (*cell == ' ')
				cell++;
		} else if (count == table->name_column || *at == '{' || *at == '(') {
			at = end_bracketed(cell, separator);
		} else {
			at = strchrnul(at, separator);
		}
		more = *at != '\0';
		*at = '\0';
		for (char *end = at; end > cell && (!end[-1] || is_blank(end[-1], separator));)
			*--end = '\0';
		make_room(table, count + 1);
		table->cells[count++] = cell;
	}
	table->cell_count = count;
	return closed;
}

static bool split_text(struct gt_csv_reader *table, const char *text, size_t length)
{
	table->copy.length = 0;
	gt_text_append(&table->copy, text, length);
	return split(table);
}

static char *key_of(const char *name)
{
	char *key = gt_strndup(name, strlen(name)), *out = key;

	for (; *name; name++)
		if (isalnum((unsigned char)*name))
			*out++ = (char)tolower((unsigned char)*name);
	*out = '\0';
	return key;
}

bool gt_csv_start(struct gt_csv_reader *table, const char *line)
{
	size_t most = 1;
	char best = '\0';

	gt_strings_free(&table->header);
	gt_strings_free(&table->keys);
	table->name_column = GT_NO_COLUMN;
	for (const char *separator = ",;\t|"; *separator; separator++) {
		table->separator = *separator;
		if (strchr(line, *separator) && split_text(table, line, strlen(line)) &&
		    table->cell_count > most) {
			most = table->cell_count;
			best = *separator;
		}
	}
	if (!best)
		return false;
	table->separator = best;
	split_text(table, line, strlen(line));
	while (table->cell_count && !*table->cells[table->cell_count - 1])
		table->cell_count--;
	for (size_t i = 0; i < table->cell_count; i++) {
		gt_strings_add(&table->header, table->cells[i]);
		*GT_PUSH(table->keys) = key_of(table->cells[i]);
	}
	table->fewest_cells = table->header.count;
	table->last_digits = table->last_decimals = 0;
	table->drops_extra_cells = false;
	return table->header.count > 1;
}

size_t gt_csv_column(const struct gt_csv_reader *table, const char *keys)
{
	for (size_t length; (length = strcspn(keys, " ")); keys += length + (keys[length] != '\0'))
		for (size_t i = 0; i < table->keys.count; i++)
			if (!strncmp(table->keys.items[i], keys, length) &&
			    !table->keys.items[i][length])
				return i;
	return GT_NO_COLUMN;
}

void gt_warn_cut_off(struct gt_run *run, const struct gt_lines *lines)
{
	gt_run_notice(run, GT_WARNING, "file-cut-off",
		      "%s is cut off in line %" PRId64 "; what comes before that is imported",
		      lines->name, lines->number);
}

/* A quoted cell may hold line ends. 1 when the row is whole, 0 when it never is, or -1. */
static int read_row(struct gt_csv_reader *table)
{
	struct gt_lines *lines = table->lines;
	struct gt_text whole = {0};
	int result = split_text(table, lines->text, lines->length);
	bool is_in_name = table->cell_count - 1 == table->name_column &&
			  (!table->name_column || isdigit((unsigned char)*table->cells[0]));

	if (result || (2 * table->cell_count <= table->fewest_cells && !is_in_name))
		return result;
	gt_text_append(&whole, lines->text, lines->length);
	for (int i = 0; !result && i < MOST_LINES_IN_CELL && whole.length < GT_LONGEST_LINE; i++) {
		if ((result = gt_lines_next(lines)) <= 0)
			break;
		gt_text_append(&whole, " ", 1);
		gt_text_append(&whole, lines->text, lines->length);
		result = split_text(table, whole.data, whole.length);
	}
	free(whole.data);
	return result;
}

static bool has_number(const struct gt_csv_reader *table)
{
	for (size_t i = 0; i < table->cell_count; i++)
		if (isdigit((unsigned char)*table->cells[i]))
			return true;
	return false;
}

static size_t filled_cells(const struct gt_csv_reader *table)
{
	size_t count = table->cell_count;

	while (count && !*table->cells[count - 1])
		count--;
	return count;
}

/* A file may stop inside its last number, or merely lack its last line end. */
static bool is_last_cell_short(struct gt_csv_reader *table)
{
	const struct gt_lines *lines = table->lines;
	const char *cell = table->cells[table->cell_count - 1];
	size_t digits = 0, decimals = 0;

	while (isdigit((unsigned char)cell[digits]))
		digits++;
	if (cell[digits] == '.')
		decimals = strlen(cell + digits + 1);

	bool is_short = (table->last_digits >= TIMESTAMP_DIGITS && digits < table->last_digits) ||
			(table->last_decimals >= PRINTF_DECIMALS && decimals < PRINTF_DECIMALS);

	table->last_digits = digits;
	table->last_decimals = decimals;
	if (!lines->unended || lines->text[lines->length - 1] == '"')
		return false;
	if (!is_short && digits)
		gt_run_notice(table->run, GT_INFO, "no-line-end",
			      "%s has no line end; if it was cut off, its last value may be short",
			      lines->name);
	return is_short;
}

/* A damaged row at the very end is a file that was cut off. Anywhere else it is an error. */
static int reject_row(struct gt_csv_reader *table, bool closed)
{
	struct gt_lines *lines = table->lines, at_row = *lines;
	size_t count = table->cell_count, columns = table->header.count;
	int result;

	if (closed && count > columns)
		return gt_lines_fail(lines,
				     "the row has %zu cells and the header %zu; put quotes around "
				     "cells that hold the separator",
				     count, columns);
	while ((result = gt_lines_next(lines)) > 0 && !lines->length)
		continue;
	if (!result)
		gt_warn_cut_off(table->run, &at_row);
	if (result <= 0)
		return result;
	if (!closed)
		return gt_lines_fail(&at_row, "a quote is never closed; mend or remove the row");
	return gt_lines_fail(&at_row, "the row has %zu cells and the header %zu; mend or remove it",
			     count, columns);
}

int gt_csv_next(struct gt_csv_reader *table)
{
	struct gt_lines *lines = table->lines;
	size_t columns = table->header.count;
	int result;

	while ((result = gt_lines_next(lines)) > 0) {
		int closed = read_row(table);

		if (closed < 0)
			return -1;
		if (closed && !has_number(table) && table->is_header(lines->text)) {
			lines->again = true;
			return 0;
		}

		size_t filled = filled_cells(table);
		bool fits = closed && table->cell_count >= table->fewest_cells &&
			    (filled <= columns || table->drops_extra_cells);

		if (fits && filled && !is_last_cell_short(table)) {
			make_room(table, columns);
			for (size_t i = table->cell_count; i < columns; i++)
				table->cells[i] = table->copy.data + table->copy.length;
			return 1;
		}
		/* The rest is blank, or the output of the program or the profiler. */
		if (filled && *lines->text != '=' &&
		    (lines->unended
			     ? table->cell_count > 1 || !closed || has_number(table)
			     : 2 * table->cell_count > table->fewest_cells && has_number(table)))
			return reject_row(table, closed);
		table->hear(table->listener, lines->text);
	}
	return result;
}

bool gt_csv_is_record(const struct gt_csv_reader *table, size_t column, size_t other_column)
{
	if (*table->cells[column] && (other_column == GT_NO_COLUMN || *table->cells[other_column]))
		return true;
	gt_run_notice(table->run, GT_INFO, "rows-left-out",
		      "%s has rows that name no launch, which are left out", table->lines->name);
	return false;
}

void gt_csv_reader_free(struct gt_csv_reader *table)
{
	gt_strings_free(&table->header);
	gt_strings_free(&table->keys);
	free(table->cells);
	free(table->copy.data);
}
