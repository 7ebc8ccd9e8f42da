/*
 * Nsight Compute's tables. The details page and the summaries have a row for each metric. The raw
 * page and the GUI's tables have a column for each, with its unit in the next row or in brackets.
 */
#include <math.h>
#include <string.h>

#include "formats/in/importer.h"
#include "formats/in/ncu.h"
#include "formats/in/summary.h"

#define NAME_COLUMNS "kernelname demangledname functionname mangledname"

enum field {
	ID,
	NAME,
	PID,
	PROCESS,
	HOST,
	STREAM,
	BLOCK,
	GRID,
	DEVICE,
	DEVICE_NAME,
	CAPABILITY,
	INVOCATIONS,
	/* Those above tell one launch from another. */
	METRIC,
	UNIT,
	VALUE,
	MIN,
	MAX,
	FIELDS
};

static const char *const spellings[FIELDS] = {
	"id",         NAME_COLUMNS, "processid",           "processname", "hostname", "stream",
	"blocksize",  "gridsize",   "device deviceid",     "devicename",  "cc",       "invocations",
	"metricname", "metricunit", "metricvalue average", "minimum",     "maximum"};

static const char *const no_metrics[] = {"context",       "kerneltime",  "functionname",
					 "demangledname", "mangledname", "process",
					 "apicallid",     "threadid",    "unnamed0"};

struct reader {
	struct gt_sink *sink;
	size_t columns[FIELDS];
	struct gt_text key; /* the cells of the launch at hand, each with its NUL */
	const char *fields[METRIC];
	struct gt_aggregates aggregates;
};

static bool has_header(const struct gt_csv_reader *table)
{
	if (!gt_csv_has(table, NAME_COLUMNS))
		return false;
	if (gt_csv_has(table, "metricname"))
		return gt_csv_has(table, spellings[UNIT]) && gt_csv_has(table, spellings[VALUE]);
	return gt_csv_has(table, "id") &&
	       gt_csv_has(table, "processid functionname demangledname stream");
}

static const char *cell(const struct reader *reader, enum field field)
{
	return gt_csv_cell(&reader->sink->file.table, reader->columns[field]);
}

/* The GUI has units in these headings too: "Grid Size [block]". */
static void find_columns(struct reader *reader)
{
	struct gt_csv_reader *table = &reader->sink->file.table;

	for (size_t field = 0; field < FIELDS; field++)
		reader->columns[field] = gt_csv_column(table, spellings[field]);
	for (size_t i = 0; i < table->header.count; i++) {
		if (strcasestr(table->header.items[i], "Grid Size [") == table->header.items[i])
			reader->columns[GRID] = i;
		if (strcasestr(table->header.items[i], "Block Size [") == table->header.items[i])
			reader->columns[BLOCK] = i;
	}
}

static bool goes_on(const struct reader *reader)
{
	for (int field = 0; reader->key.length && field < METRIC; field++)
		if (strcmp(reader->fields[field], cell(reader, (enum field)field)) != 0)
			return false;
	return reader->key.length;
}

static void keep_fields(struct reader *reader)
{
	reader->key.length = 0;
	for (int field = 0; field < METRIC; field++)
		gt_text_append(&reader->key, cell(reader, (enum field)field),
			       strlen(cell(reader, (enum field)field)) + 1);
	reader->fields[0] = reader->key.data;
	for (int field = 1; field < METRIC; field++)
		reader->fields[field] = strchr(reader->fields[field - 1], '\0') + 1;
}

static int add_launches(struct reader *reader)
{
	struct gt_sink *sink = reader->sink;
	const char **fields = reader->fields;
	struct gt_imported_launch imported = gt_unknown_launch;

	imported.name = fields[NAME];
	imported.id = gt_read_whole(fields[ID]);
	imported.pid = gt_read_whole(fields[PID]);
	imported.process_name = *fields[PROCESS] ? fields[PROCESS] : NULL;
	imported.host = *fields[HOST] ? fields[HOST] : NULL;
	imported.queue = gt_read_whole(fields[STREAM]);
	imported.device = gt_read_whole(fields[DEVICE]);
	imported.in_pieces = reader->columns[METRIC] != GT_NO_COLUMN;
	gt_ncu_shape(&imported, fields[GRID], fields[BLOCK]);
	if (reader->columns[INVOCATIONS] == GT_NO_COLUMN
		    ? gt_sink_launch(sink, &imported)
		    : gt_add_summarised(sink, &imported, gt_read_whole(fields[INVOCATIONS]),
					&reader->aggregates))
		return -1;
	if (!sink->current.open)
		return 0;
	gt_ncu_capability(sink, fields[CAPABILITY]);
	if (*fields[DEVICE_NAME] && !gt_sink_device(sink)->name)
		gt_sink_device(sink)->name = gt_strdup(fields[DEVICE_NAME]);
	return 0;
}

static int read_metric_row(struct reader *reader, bool is_summary)
{
	struct gt_sink *sink = reader->sink;

	if (!goes_on(reader)) {
		if (is_summary && reader->key.length && add_launches(reader))
			return -1;
		keep_fields(reader);
		if (!is_summary && add_launches(reader))
			return -1;
	}
	if (!*cell(reader, METRIC))
		return 0;

	const struct gt_ncu_metric *metric =
		gt_ncu_metric(sink, cell(reader, METRIC), cell(reader, UNIT));

	if (metric && is_summary)
		gt_ncu_aggregate(sink, &reader->aggregates, metric,
				 (const char *[]){cell(reader, MIN), cell(reader, MAX),
						  cell(reader, VALUE)});
	else if (metric)
		gt_ncu_value(sink, metric, cell(reader, VALUE));
	return metric ? 0 : -1;
}

static int read_metric_rows(struct reader *reader)
{
	struct gt_csv_reader *table = &reader->sink->file.table;
	bool is_summary = reader->columns[INVOCATIONS] != GT_NO_COLUMN;
	int result = 0;

	/* The columns of the rules' advice come last, and other rows stop short of them. */
	table->fewest_cells = reader->columns[VALUE] + 1;
	while (result >= 0 && (result = gt_csv_next(table)) > 0)
		if (gt_csv_is_record(table, reader->columns[NAME], reader->columns[NAME]))
			result = read_metric_row(reader, is_summary);
	return !result && is_summary && reader->key.length ? add_launches(reader) : result;
}

static bool is_metric(const struct reader *reader, size_t column)
{
	const char *key = reader->sink->file.table.keys.items[column];

	for (size_t field = 0; field < METRIC; field++)
		if (reader->columns[field] == column)
			return false;
	return *key && gt_word_index(no_metrics, GT_COUNT(no_metrics), key) < 0;
}

static int define_columns(struct reader *reader, const struct gt_ncu_metric **metrics,
			  bool has_unit_row)
{
	struct gt_csv_reader *table = &reader->sink->file.table;

	for (size_t i = 0; i < table->header.count; i++) {
		if (!is_metric(reader, i))
			continue;
		metrics[i] = gt_ncu_labelled_metric(reader->sink, table->header.items[i],
						    has_unit_row ? table->cells[i] : "");
		if (!metrics[i])
			return -1;
	}
	return 0;
}

static int read_launch_rows(struct reader *reader)
{
	struct gt_csv_reader *table = &reader->sink->file.table;
	const struct gt_ncu_metric **metrics = gt_alloc(table->header.count, sizeof(*metrics));
	int result = 0;

	for (bool first = true; result >= 0 && (result = gt_csv_next(table)) > 0; first = false) {
		bool is_units = first && !*cell(reader, ID) && !*cell(reader, NAME);

		if (first && define_columns(reader, metrics, is_units))
			result = -1;
		if (result < 0 || is_units ||
		    !gt_csv_is_record(table, reader->columns[NAME], reader->columns[ID]))
			continue;
		keep_fields(reader);
		result = add_launches(reader);
		for (size_t i = 0; i < table->header.count && !result && reader->sink->current.open;
		     i++)
			if (metrics[i])
				gt_ncu_value(reader->sink, metrics[i], table->cells[i]);
	}
	free((void *)metrics);
	return result;
}

static int read_table(struct gt_sink *sink)
{
	struct reader reader = {.sink = sink};

	find_columns(&reader);

	int result = reader.columns[METRIC] == GT_NO_COLUMN ? read_launch_rows(&reader)
							    : read_metric_rows(&reader);

	free(reader.key.data);
	free(reader.aggregates.list.items);
	return result;
}

const struct gt_importer gt_importer_ncu_csv = {
	.tool = "ncu",
	.vendor = "nvidia",
	.content = GT_HOLDS_LAUNCHES,
	.groups_digits = true,
	.has_header = has_header,
	.hear = gt_ncu_hear,
	.read = read_table,
};
