#include "base/table.h"

#include "base/text.h"

#define LEAST_ROOM 12

void gt_table_add_column(struct gt_table *table, char alignment, size_t width)
{
	*GT_PUSH(table->columns) = (struct gt_table_column){width, alignment == '<'};
}

struct gt_table gt_table_make(FILE *out, const struct gt_style *style, const char *alignments)
{
	struct gt_table table = {.out = out, .style = style};

	for (; *alignments; alignments++)
		gt_table_add_column(&table, *alignments, 0);
	return table;
}

void gt_table_free(struct gt_table *table)
{
	free(table->columns.items);
}

bool gt_table_pass(struct gt_table *table)
{
	if (++table->pass <= 2)
		return true;
	gt_table_free(table);
	return false;
}

static void put_text(struct gt_table *table, enum gt_tint tint, const char *printable)
{
	if (!*printable)
		return;
	fprintf(table->out, "%*s", (int)table->blanks, "");
	gt_put(table->out, table->style, tint, printable);
	table->blanks = 0;
}

void gt_table_marked_cell(struct gt_table *table, enum gt_tint tint, const char *text, char mark)
{
	if (table->column == table->columns.count)
		gt_table_add_column(table, '>', 0);

	GT_AUTO_FREE char *printable = gt_printable(text);
	struct gt_table_column *column = &table->columns.items[table->column++];
	size_t needed = gt_columns(printable);
	size_t padding = column->width > needed ? column->width - needed : 0;

	if (gt_table_is_printing(table)) {
		table->blanks += column->left ? 0 : padding;
		put_text(table, tint, printable);
		if (mark != ' ')
			put_text(table, GT_PLAIN, (const char[]){mark, '\0'});
		table->blanks += (column->left ? padding : 0) + GT_TABLE_GAP - (mark != ' ');
	} else {
		column->width = needed + padding;
	}
	table->used += needed + padding + GT_TABLE_GAP;
}

void gt_table_cell(struct gt_table *table, enum gt_tint tint, const char *text)
{
	gt_table_marked_cell(table, tint, text, ' ');
}

size_t gt_table_room(const struct gt_table *table)
{
	size_t width = table->style->width;

	return width > table->used + LEAST_ROOM ? width - table->used : LEAST_ROOM;
}

void gt_table_end_row(struct gt_table *table, enum gt_tint tint, const char *text)
{
	if (gt_table_is_printing(table)) {
		GT_AUTO_FREE char *fitted = gt_fit(text, gt_table_room(table));

		put_text(table, tint, fitted);
		fputc('\n', table->out);
	}
	table->column = table->used = table->blanks = 0;
}

void gt_table_end_paragraph(struct gt_table *table, const char *text)
{
	if (gt_table_is_printing(table)) {
		fprintf(table->out, "%*s", (int)table->blanks, "");
		gt_put_wrapped(table->out, table->style, table->used, text);
	}
	table->column = table->used = table->blanks = 0;
}

void gt_table_row(struct gt_table *table, enum gt_tint tint, const char *const *cells)
{
	for (; cells[1]; cells++)
		gt_table_cell(table, tint, *cells);
	gt_table_end_row(table, tint, *cells);
}

size_t gt_table_fitting(const struct gt_table *table, size_t least)
{
	size_t count = 0, used = 0;

	GT_EACH(column, table->columns) {
		used += column->width + GT_TABLE_GAP;
		count += count < least || used <= table->style->width;
	}
	return count;
}
