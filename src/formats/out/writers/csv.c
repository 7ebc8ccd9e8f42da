/* A line for each row and metric. A row's time is its first line, as the metric time_ns. */
#include <math.h>

#include "formats/out/csv_rows.h"
#include "formats/out/format.h"
#include "metrics/qualifiers.h"

/* The released columns keep their places, so those of the row stand on both sides of these. */
#define VALUE_COLUMNS                                                                              \
	"metric,value,min,max,counted,counted_sum,unit,state,why,raw,error,sum,mean,median,timed," \
	"serialised,qualifiers,total"

struct line {
	struct gt_csv csv;
	const struct gt_run *run;
	struct gt_row row;
	int64_t number;
};

static void write_line(struct line *line, const char *metric, const struct gt_value *value,
		       const struct gt_times *times)
{
	GT_AUTO_FREE char *qualifiers = gt_qualifiers_text(value->qualifiers);
	struct gt_csv *csv = &line->csv;

	gt_csv_key(csv, &line->row);
	gt_csv_text(csv, metric);
	gt_csv_number(csv, value->value);
	gt_csv_number(csv, value->min);
	gt_csv_number(csv, value->max);
	gt_csv_integer(csv, value->counted);
	gt_csv_number(csv, value->counted_sum);
	gt_csv_text(csv, value->unit);
	gt_csv_text(csv, gt_state_names[value->state]);
	gt_csv_text(csv, value->why);
	gt_csv_number(csv, value->raw);
	gt_csv_number(csv, value->error);
	gt_csv_number(csv, times ? times->sum : NAN);
	gt_csv_number(csv, times ? times->mean : NAN);
	gt_csv_number(csv, times ? times->median : NAN);
	gt_csv_integer(csv, times ? times->timed : GT_UNKNOWN);
	gt_csv_text(csv, !times ? NULL : times->serialised ? "true" : "false");
	gt_csv_text(csv, qualifiers);
	gt_csv_number(csv, times ? times->sum : value->total);
	gt_csv_context(csv, line->run, &line->row, line->number);
	gt_csv_end_line(csv);
}

static int write_csv(FILE *out, struct gt_summary *summary, const struct gt_style *style)
{
	struct line line = {.csv.out = out, .run = summary->run};
	const struct gt_row *row = &line.row;
	int result = 0;

	(void)style;
	fputs(GT_CSV_KEY "," VALUE_COLUMNS, out);
	gt_csv_context_headings(&line.csv, summary->run);
	gt_csv_end_line(&line.csv);
	while (!ferror(out) && (result = gt_summary_next(summary, &line.row)) > 0) {
		const struct gt_value time = {.state = row->time.state,
					      .why = row->time.why,
					      .unit = "ns",
					      .value = row->time.mean,
					      .min = row->time.min,
					      .max = row->time.max,
					      .counted = GT_UNKNOWN,
					      .counted_sum = NAN,
					      .raw = NAN,
					      .error = NAN};

		line.number++;
		write_line(&line, "time_ns", &time, &row->time);
		for (size_t i = 0; i < summary->columns.count; i++)
			if (!gt_same(summary->columns.items[i].name, "time_ns"))
				write_line(&line, summary->columns.items[i].name, &row->values[i],
					   NULL);
	}
	return result < 0 ? -1 : 0;
}

const struct gt_format gt_format_csv = {.name = "csv", .extension = ".csv", .write = write_csv};
