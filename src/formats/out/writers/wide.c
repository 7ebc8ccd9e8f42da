/* CSV with a line for each row, and a column for each metric. The states come after all the values.
 */
#include <string.h>

#include "formats/out/csv_rows.h"
#include "formats/out/format.h"

#define TIMES "time_ns,time_ns.sum,time_ns.median,time_ns.min,time_ns.max"

static bool has_column(const struct gt_column *column)
{
	return !gt_same(column->name, "time_ns");
}

static void write_headings(struct gt_csv *csv, const struct gt_summary *summary)
{
	GT_AUTO_STRINGS struct gt_strings taken = {0};

	gt_strings_split(&taken, GT_CSV_KEY "," GT_CSV_CONTEXT, ",");
	fputs(GT_CSV_KEY, csv->out);
	gt_csv_context_headings(csv, summary->run);
	fputs("," TIMES, csv->out);
	GT_EACH(column, summary->columns) {
		/* work_items is both a shape and a metric. */
		GT_AUTO_FREE char *heading =
			gt_format("%s%s", column->name,
				  gt_strings_find(&taken, column->name) < 0 ? "" : ".value");

		if (has_column(column))
			gt_csv_text(csv, heading);
	}
	gt_csv_text(csv, "time_ns.state");
	GT_EACH(column, summary->columns) {
		GT_AUTO_FREE char *heading = gt_format("%s.state", column->name);

		if (has_column(column))
			gt_csv_text(csv, heading);
	}
	gt_csv_end_line(csv);
}

static void write_row(struct gt_csv *csv, const struct gt_summary *summary,
		      const struct gt_row *row, int64_t number)
{
	const gt_number times[] = {row->time.mean, row->time.sum, row->time.median, row->time.min,
				   row->time.max};

	gt_csv_key(csv, row);
	gt_csv_context(csv, summary->run, row, number);
	for (size_t i = 0; i < GT_COUNT(times); i++)
		gt_csv_number(csv, times[i]);
	for (size_t i = 0; i < summary->columns.count; i++)
		if (has_column(&summary->columns.items[i]))
			gt_csv_number(csv, row->values[i].value);
	gt_csv_text(csv, gt_state_names[row->time.state]);
	for (size_t i = 0; i < summary->columns.count; i++)
		if (has_column(&summary->columns.items[i]))
			gt_csv_text(csv, gt_state_names[row->values[i].state]);
	gt_csv_end_line(csv);
}

static int write_wide(FILE *out, struct gt_summary *summary, const struct gt_style *style)
{
	struct gt_csv csv = {.out = out};
	struct gt_row row;
	int64_t number = 0;
	int result = 0;

	(void)style;
	write_headings(&csv, summary);
	while (!ferror(out) && (result = gt_summary_next(summary, &row)) > 0)
		write_row(&csv, summary, &row, ++number);
	return result < 0 ? -1 : 0;
}

const struct gt_format gt_format_wide = {.name = "wide", .write = write_wide};
