/* A row for each launch and counter: rocprofv3, and rocprofiler-compute from 2025. */
#include <string.h>

#include "formats/in/importer.h"
#include "formats/rocprof/amd.h"
#include "formats/rocprof/streamed.h"

static bool has_header(const struct gt_csv_reader *table)
{
	return gt_csv_has(table, "kernelname") && gt_csv_has(table, "countername") &&
	       gt_csv_has(table, "countervalue") && gt_csv_has(table, "dispatchid");
}

/* Whether the row goes on with the launch, and the pass, that `key` stands for. Updates it. */
static bool goes_on(struct gt_text *key, const struct gt_amd_row *row)
{
	static const enum gt_amd_field fields[] = {GT_AMD_ID, GT_AMD_PID, GT_AMD_DEVICE,
						   GT_AMD_START, GT_AMD_NAME};
	size_t same = 0;

	for (const char *at = key->data; at && same < GT_COUNT(fields);
	     at += strlen(at) + 1, same++)
		if (strcmp(at, row->fields[fields[same]]) != 0)
			break;
	if (same == GT_COUNT(fields))
		return true;
	key->length = 0;
	for (size_t i = 0; i < GT_COUNT(fields); i++)
		gt_text_append(key, row->fields[fields[i]], strlen(row->fields[fields[i]]) + 1);
	return false;
}

/* A row for each sample of each instance. */
static int read_stream(struct gt_sink *sink, const size_t *fields, size_t name, size_t value)
{
	struct gt_csv_reader *table = &sink->file.table;
	struct gt_amd_row row = {.in_pieces = true};
	struct gt_streamed streamed = {0};
	int result = 0;

	while (result >= 0 && (result = gt_csv_next(table)) > 0) {
		struct gt_imported_launch imported;
		gt_number sample;

		if (!gt_amd_table_row(sink, fields, &row) || !*table->cells[name])
			continue;
		/* Streaming does not time the launch. */
		if (gt_read_whole(row.fields[GT_AMD_END]) == 0)
			row.fields[GT_AMD_END] = NULL;
		if (gt_sink_number(sink, table->cells[value], NULL, &sample) == GT_CELL_TEXT)
			result = gt_lines_fail(table->lines,
					       "\"%.40s\" is not a number; mend or empty it",
					       table->cells[value]);
		else if (gt_amd_read_launch(sink, &row, &imported) ||
			 gt_streamed_add(&streamed, sink, &imported, table->cells[name], sample))
			result = -1;
	}
	return gt_streamed_finish(&streamed, sink, result < 0);
}

static int read_rows(struct gt_sink *sink)
{
	struct gt_csv_reader *table = &sink->file.table;
	size_t fields[GT_AMD_OTHER], name = gt_csv_column(table, "countername");
	size_t value = gt_csv_column(table, "countervalue");
	struct gt_amd_row row = {.in_pieces = true};
	GT_AUTO_TEXT struct gt_text key = {0};
	int result = 0;

	sink->file.tool = gt_csv_has(table, "agentid") ? "rocprofv3" : "rocprofiler-compute";
	gt_amd_find_columns(table, fields);
	if (gt_csv_has(table, "timestamp"))
		return read_stream(sink, fields, name, value);
	while (result >= 0 && (result = gt_csv_next(table)) > 0) {
		if (!gt_amd_table_row(sink, fields, &row))
			continue;
		result = goes_on(&key, &row) ? 0 : gt_amd_launch(sink, &row);
		if (result || !*table->cells[name])
			continue;

		struct gt_quantity *counter = gt_sink_quantity(sink, table->cells[name], "");

		result = counter ? gt_amd_cell(sink, counter, table->cells[value]) : -1;
	}
	return result;
}

const struct gt_importer gt_importer_rocprof_long = {
	.tool = "rocprofv3",
	.vendor = "amd",
	.content = GT_HOLDS_LAUNCHES,
	.has_header = has_header,
	.read = read_rows,
};
