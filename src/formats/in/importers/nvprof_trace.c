/* nvprof --print-gpu-trace: times or metrics for each launch, under a row of units. */
#include <ctype.h>
#include <string.h>

#include "formats/in/importer.h"
#include "formats/in/nvprof.h"

enum field {
	NAME,
	DEVICE,
	STREAM,
	START,
	DURATION,
	REGISTERS,
	STATIC_SHARED,
	DYNAMIC_SHARED,
	GRID,
	BLOCK = GRID + 3,
	FIELDS = BLOCK + 3
};

static const char *const spellings[FIELDS] = {
	"kernel name", "device",      "stream", "start", "duration", "registersperthread",
	"staticsmem",  "dynamicsmem", "gridx",  "gridy", "gridz",    "blockx",
	"blocky",      "blockz"};

/* What a trace says of calls, copies and page faults. All other columns are metrics. */
static const char *const others[] = {
	"",           "context",       "correlationid", "size",   "throughput",
	"srcmemtype", "dstmemtype",    "srcdev",        "srcctx", "dstdev",
	"dstctx",     "unifiedmemory", "virtualaddress"};

struct reader {
	struct gt_sink *sink;
	size_t columns[FIELDS];
	GT_ARRAY(size_t) metrics; /* their columns */
	bool past_units;
	struct gt_measure *units; /* by column */
};

static bool has_header(const struct gt_csv_reader *table)
{
	return gt_csv_has(table, "device") && gt_csv_has(table, "context") &&
	       gt_csv_has(table, "stream") && gt_csv_has(table, spellings[NAME]);
}

static int64_t whole(const struct reader *reader, int field)
{
	size_t column = reader->columns[field];
	gt_number value;

	if (column == GT_NO_COLUMN)
		return GT_UNKNOWN;

	struct gt_measure measure = reader->units[column];

	if (!gt_nvprof_value(reader->sink, reader->sink->file.table.cells[column], &measure,
			     &value) ||
	    ((field == START || field == DURATION) && !gt_same(measure.base, "ns")))
		return GT_UNKNOWN;
	return gt_whole_or_unknown(value);
}

static int add_launch(const struct reader *reader, char *name)
{
	struct gt_imported_launch imported = gt_unknown_launch;
	char *id = strrchr(name, '[');
	bool has_shape = true;

	/* Early versions put the id of the call after the name. */
	if (id && id[-1] == ' ' && gt_same(id + 1 + strspn(id + 1, "0123456789"), "]"))
		id[-1] = '\0';
	imported.name = name;
	imported.device = gt_nvprof_device(reader->sink,
					   reader->sink->file.table.cells[reader->columns[DEVICE]]);
	imported.queue = whole(reader, STREAM);
	imported.start_ns = whole(reader, START);
	imported.duration_ns = whole(reader, DURATION);
	if (imported.duration_ns == GT_UNKNOWN &&
	    isdigit((unsigned char)*gt_csv_cell(&reader->sink->file.table,
						reader->columns[DURATION])))
		return gt_lines_fail(
			&reader->sink->file.lines,
			"the times have no unit; keep the row of units under the header");
	imported.registers = whole(reader, REGISTERS);
	if (whole(reader, STATIC_SHARED) >= 0 && whole(reader, DYNAMIC_SHARED) >= 0)
		imported.shared_bytes =
			whole(reader, STATIC_SHARED) + whole(reader, DYNAMIC_SHARED);
	for (int field = GRID; field < FIELDS; field++)
		has_shape = has_shape && whole(reader, field) > 0;
	for (int axis = 0; axis < 3 && has_shape; axis++) {
		imported.group_size[axis] = (uint64_t)whole(reader, BLOCK + axis);
		imported.work_items[axis] =
			(uint64_t)whole(reader, GRID + axis) * imported.group_size[axis];
	}
	return gt_sink_launch(reader->sink, &imported);
}

static int add_metrics(const struct reader *reader)
{
	struct gt_sink *sink = reader->sink;
	const struct gt_csv_reader *table = &sink->file.table;

	GT_EACH(column, reader->metrics) {
		struct gt_measure measure = reader->units[*column];
		gt_number value;

		if (!gt_nvprof_value(sink, table->cells[*column], &measure, &value))
			continue;

		struct gt_quantity *metric =
			gt_sink_quantity(sink, table->header.items[*column], measure.base);

		if (!metric)
			return -1;
		gt_sink_value(sink, metric, value);
	}
	return 0;
}

static void find_metrics(struct reader *reader)
{
	const struct gt_strings *keys = &reader->sink->file.table.keys;

	for (size_t i = 0; i < keys->count; i++) {
		bool is_metric = gt_word_index(others, GT_COUNT(others), keys->items[i]) < 0;

		for (size_t field = 0; field < FIELDS; field++)
			is_metric = is_metric && reader->columns[field] != i;
		if (is_metric)
			*GT_PUSH(reader->metrics) = i;
	}
}

static int read_row(struct reader *reader)
{
	const struct gt_csv_reader *table = &reader->sink->file.table;
	char *name = table->cells[reader->columns[NAME]];

	reader->past_units |= !gt_nvprof_is_blank(name);
	for (size_t i = 0; !reader->past_units && i < table->header.count; i++)
		if (gt_nvprof_unit(reader->sink, i, &reader->units[i]))
			return -1;
	/* A trace with API calls has those too, on no device. */
	if (!gt_nvprof_is_kernel(name) || !*table->cells[reader->columns[DEVICE]])
		return 0;
	return add_launch(reader, name) ? -1 : add_metrics(reader);
}

static int read_table(struct gt_sink *sink)
{
	struct gt_csv_reader *table = &sink->file.table;
	struct reader reader = {.sink = sink,
				.units = gt_alloc(table->header.count, sizeof(*reader.units))};
	int result = 0;

	for (size_t field = 0; field < FIELDS; field++)
		reader.columns[field] = gt_csv_column(table, spellings[field]);
	for (size_t i = 0; i < table->header.count; i++)
		reader.units[i].factor = 1;
	table->name_column = reader.columns[NAME];
	find_metrics(&reader);
	while (result >= 0 && (result = gt_csv_next(table)) > 0)
		result = read_row(&reader);
	free(reader.metrics.items);
	free(reader.units);
	return result;
}

const struct gt_importer gt_importer_nvprof_trace = {
	.tool = "nvprof",
	.vendor = "nvidia",
	.content = GT_HOLDS_LAUNCHES,
	.has_header = has_header,
	.read = read_table,
};
