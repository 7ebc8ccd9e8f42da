/* nvprof's summaries: of metrics or events, with a row for each kernel and metric; and of times. */
#include <math.h>
#include <string.h>

#include "formats/in/importer.h"
#include "formats/in/nvprof.h"
#include "formats/in/summary.h"

enum field {
	NAME,
	DEVICE,
	CALLS,
	METRIC,
	TYPE,
	MIN,
	MAX,
	MEAN,
	TOTAL,
	FIELDS
};

static const char *const spellings[FIELDS] = {
	"kernel name", "device", "invocations calls", "metricname eventname", "type", "min", "max",
	"avg",         "total"};

struct reader {
	struct gt_sink *sink;
	size_t columns[FIELDS];
	struct gt_measure units[FIELDS]; /* a summary of times has them in its first row */
	struct gt_imported_launch imported;
	char *name;
	int64_t calls;
	struct gt_aggregates aggregates;
};

static bool has_header(const struct gt_csv_reader *table)
{
	return gt_csv_has(table, "avg") && gt_csv_has(table, "min") &&
	       gt_csv_has(table, spellings[NAME]) && gt_csv_has(table, spellings[CALLS]);
}

static void hear(struct gt_sink *sink, const char *line)
{
	static const char words[] = "== Profiling application: ";
	const char *command = *line == '=' ? strstr(line, words) : NULL;

	if (command && !sink->recorder.run.command.count)
		gt_strings_split(&sink->recorder.run.command, command + sizeof(words) - 1, " ");
	if (*line == '=' && strstr(line, "== Profiling result:"))
		sink->file.in_api_calls = false;
	if (*line == '=' && (strstr(line, "== API calls:") || strstr(line, "== NVTX result:")))
		sink->file.in_api_calls = true;
}

static const char *cell(const struct reader *reader, enum field field)
{
	return gt_csv_cell(&reader->sink->file.table, reader->columns[field]);
}

static int end_kernel(struct reader *reader)
{
	if (!reader->aggregates.list.count)
		return 0;
	reader->imported.name = reader->name;
	return gt_add_summarised(reader->sink, &reader->imported, reader->calls,
				 &reader->aggregates);
}

static gt_number value_of(struct reader *reader, enum field field, struct gt_measure *measure)
{
	gt_number value;

	*measure = reader->units[field];
	return gt_nvprof_value(reader->sink, cell(reader, field), measure, &value) ? value : NAN;
}

static int add_aggregate(struct reader *reader)
{
	struct gt_measure measure;
	struct gt_aggregate aggregate = {.min = value_of(reader, MIN, &measure)};
	gt_number total = value_of(reader, TOTAL, &measure);

	aggregate.max = value_of(reader, MAX, &measure);
	aggregate.mean = value_of(reader, MEAN, &measure);
	if (isnan(aggregate.mean))
		return 0;
	if (!isnan(total) && reader->calls > 0)
		aggregate.mean = total / (gt_number)reader->calls;
	if (*cell(reader, METRIC)) {
		aggregate.quantity =
			gt_sink_quantity(reader->sink, cell(reader, METRIC), measure.base);
		if (!aggregate.quantity)
			return -1;
	} else if (!gt_same(measure.base, "ns")) {
		return gt_lines_fail(
			&reader->sink->file.lines,
			"the times have no unit; keep the row of units under the header");
	}
	*GT_PUSH(reader->aggregates.list) = aggregate;
	return 0;
}

static int read_row(struct reader *reader)
{
	int64_t device = gt_nvprof_device(reader->sink, cell(reader, DEVICE));
	const char *name = cell(reader, NAME), *type = cell(reader, TYPE);

	for (int field = MIN; gt_nvprof_is_blank(name) && !reader->name && field < FIELDS; field++)
		if (gt_nvprof_unit(reader->sink, reader->columns[field], &reader->units[field]))
			return -1;
	if (!gt_nvprof_is_kernel(name) || (*type && !gt_same(type, "GPU activities")) ||
	    reader->sink->file.in_api_calls)
		return 0;
	if (!gt_same(name, reader->name) || device != reader->imported.device) {
		if (end_kernel(reader))
			return -1;
		free(reader->name);
		reader->name = gt_strdup(name);
		reader->imported.device = device;
		reader->calls = gt_read_whole(cell(reader, CALLS));
	}
	return add_aggregate(reader);
}

static int read_table(struct gt_sink *sink)
{
	struct reader reader = {.sink = sink, .imported = gt_unknown_launch};
	int result = 0;

	for (size_t field = 0; field < FIELDS; field++) {
		reader.columns[field] = gt_csv_column(&sink->file.table, spellings[field]);
		reader.units[field].factor = 1;
	}
	sink->file.table.name_column = reader.columns[NAME];
	while (result >= 0 && (result = gt_csv_next(&sink->file.table)) > 0)
		result = read_row(&reader);
	if (!result)
		result = end_kernel(&reader);
	free(reader.name);
	free(reader.aggregates.list.items);
	return result;
}

const struct gt_importer gt_importer_nvprof_summary = {
	.tool = "nvprof",
	.vendor = "nvidia",
	.content = GT_HOLDS_LAUNCHES,
	.has_header = has_header,
	.hear = hear,
	.read = read_table,
};
