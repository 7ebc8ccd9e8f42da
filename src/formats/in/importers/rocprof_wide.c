/*
 * A row for each launch and a column for each counter: rocprof, rocprofv2, the kernel trace of
 * rocprofv3, and pmc_perf.csv of rocprofiler-compute and Omniperf.
 */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "formats/in/importer.h"
#include "formats/rocprof/amd.h"

#define ACCUMULATOR "SQ_ACCUM_PREV_HIRES"
#define MOST_IN_ONE_PASS 40

struct layout {
	size_t fields[GT_AMD_OTHER];
	GT_ARRAY(struct gt_amd_column) counters;
};

static bool has_header(const struct gt_csv_reader *table)
{
	return gt_csv_has(table, "kernelname") && !gt_csv_has(table, "countername") &&
	       gt_csv_has(table, "gpuid agentid grd dispatchid index");
}

/* It adds up the counter before it, so its name means something else in each pass. */
static struct gt_quantity *name_accumulator(struct gt_sink *sink, const char *previous)
{
	GT_AUTO_FREE char *name = gt_format("%s_ACCUM", previous);
	struct gt_quantity *counter =
		gt_sink_quantity(sink, sink->file_count > 1 ? name : ACCUMULATOR, "");

	if (counter && sink->file_count == 1)
		gt_sink_alias(sink, counter, name);
	return counter;
}

static bool is_join_leftover(const char *name)
{
	const char *number = strrchr(name, '_');

	return number && isdigit((unsigned char)number[1]);
}

/* rocprofiler-compute's join leaves columns such as obj_3 where the next pass starts. */
static int find_counters(struct gt_sink *sink, struct layout *layout)
{
	const struct gt_strings *header = &sink->file.table.header;
	bool after_counter = false;
	int64_t pass = 0, distinct = 0;

	for (size_t i = 0; i < header->count; i++) {
		const char *name = header->items[i];

		if (gt_amd_field_of(name) != GT_AMD_COUNTER) {
			pass += after_counter && is_join_leftover(name);
			after_counter = false;
			continue;
		}

		struct gt_quantity *counter = after_counter && !strcasecmp(name, ACCUMULATOR)
						      ? name_accumulator(sink, header->items[i - 1])
						      : gt_sink_quantity(sink, name, "");

		if (!counter)
			return -1;
		*GT_PUSH(layout->counters) =
			(struct gt_amd_column){.position = i, .counter = counter, .pass = pass};
		after_counter = true;
		distinct += !counter->whole;
	}
	if (!pass && distinct > MOST_IN_ONE_PASS)
		gt_run_notice(&sink->recorder.run, GT_INFO, "passes-unmarked",
			      "the file joins several passes without marking them, so the counters "
			      "of one ratio may come from different runs of the program");
	return 0;
}

static const char *tool_of(const struct gt_csv_reader *table)
{
	if (gt_csv_has(table, "agentid"))
		return "rocprofv3";
	if (!gt_csv_has(table, "pid"))
		return "rocprofiler-compute";
	return gt_csv_has(table, "index") ? "rocprof" : "rocprofv2";
}

static int read_rows(struct gt_sink *sink)
{
	struct gt_csv_reader *table = &sink->file.table;
	struct layout layout = {0};
	struct gt_amd_row row = {.in_pieces = gt_csv_has(table, "kind")};
	int result = find_counters(sink, &layout);

	sink->file.tool = tool_of(table);
	gt_amd_find_columns(table, layout.fields);
	/* The first kernel traces share no id with the counter file, and are joined by order. */
	if (row.in_pieces && layout.fields[GT_AMD_ID] == GT_NO_COLUMN) {
		layout.fields[GT_AMD_ID] = gt_csv_column(table, "correlationid");
		row.in_pieces = false;
		gt_start_part(sink);
	}
	while (result >= 0 && (result = gt_csv_next(table)) > 0) {
		if (!gt_amd_table_row(sink, layout.fields, &row))
			continue;
		result = gt_amd_launch(sink, &row);
		for (size_t i = 0; i < layout.counters.count && !result; i++)
			result = gt_amd_read_column(sink, &layout.counters.items[i]);
	}
	free(layout.counters.items);
	return result;
}

const struct gt_importer gt_importer_rocprof_wide = {
	.tool = "rocprof",
	.vendor = "amd",
	.content = GT_HOLDS_LAUNCHES,
	.has_header = has_header,
	.read = read_rows,
};
