/* A line for each row and metric. A row's time is its first line, as the metric time_ns. */
#include <inttypes.h>
#include <math.h>

#include "base/csv_writer.h"
#include "formats/out/format.h"
#include "metrics/qualifiers.h"

static const char header[] =
	"name,kind,device,work_items,group_size,pid,rank,range,launch,launches,metric,value,min,"
	"max,counted,counted_sum,unit,state,why,raw,error,sum,mean,median,timed,serialised,"
	"qualifiers,total,code,op,model,module,phase,file,line,function\n";

static void write_size(struct gt_csv *csv, const uint64_t size[3])
{
	char text[64];

	snprintf(text, sizeof(text), "%" PRIu64 "x%" PRIu64 "x%" PRIu64, size[0], size[1], size[2]);
	gt_csv_text(csv, size[0] ? text : NULL);
}

static void write_line(struct gt_csv *csv, const struct gt_row *row, const char *metric,
		       const struct gt_value *value, const struct gt_times *times)
{
	GT_AUTO_FREE char *qualifiers = gt_qualifiers_text(value->qualifiers);

	gt_csv_text(csv, row->name);
	gt_csv_text(csv, gt_kind_names[row->kind]);
	gt_csv_integer(csv, row->device->index);
	write_size(csv, row->work_items);
	write_size(csv, row->group_size);
	gt_csv_integer(csv, row->pid);
	gt_csv_integer(csv, row->rank);
	gt_csv_text(csv, row->range);
	gt_csv_integer(csv, row->launch);
	gt_csv_integer(csv, row->launches);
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
	gt_csv_text(csv, row->code);
	gt_csv_text(csv, row->caller.op);
	gt_csv_text(csv, row->caller.model);
	gt_csv_text(csv, row->caller.module);
	gt_csv_text(csv, row->caller.phase);
	gt_csv_text(csv, row->caller.file);
	gt_csv_integer(csv, row->caller.line);
	gt_csv_text(csv, row->caller.function);
	gt_csv_end_line(csv);
}

static int write_csv(FILE *out, struct gt_summary *summary, const struct gt_style *style)
{
	struct gt_csv csv = {.out = out};
	struct gt_row row;
	int result = 0;

	(void)style;
	fputs(header, out);
	while (!ferror(out) && (result = gt_summary_next(summary, &row)) > 0) {
		const struct gt_value time = {.state = row.time.state,
					      .why = row.time.why,
					      .unit = "ns",
					      .value = row.time.mean,
					      .min = row.time.min,
					      .max = row.time.max,
					      .counted = GT_UNKNOWN,
					      .counted_sum = NAN,
					      .raw = NAN,
					      .error = NAN};

		write_line(&csv, &row, "time_ns", &time, &row.time);
		for (size_t i = 0; i < summary->columns.count; i++)
			if (!gt_same(summary->columns.items[i].name, "time_ns"))
				write_line(&csv, &row, summary->columns.items[i].name,
					   &row.values[i], NULL);
	}
	return result < 0 ? -1 : 0;
}

const struct gt_format gt_format_csv = {.name = "csv", .extension = ".csv", .write = write_csv};
