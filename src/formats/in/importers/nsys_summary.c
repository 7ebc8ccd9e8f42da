/*
 * The summaries of `nsys stats`. Those of calls, copies and ranges are known too, since they are
 * printed around that of the kernels, and each must end the table before it.
 */
#include <math.h>
#include <strings.h>

#include "formats/in/importer.h"
#include "formats/in/ncu.h"
#include "formats/in/nsys_table.h"
#include "formats/in/summary.h"

#define COUNT_COLUMNS "instances numcalls calls count operations"

struct columns {
	size_t name, count, total, min, max, grid, block;
};

static bool has_header(const struct gt_csv_reader *table)
{
	return gt_csv_has(table, COUNT_COLUMNS) && !gt_csv_has(table, "type") &&
	       (gt_nsys_column(table, "totaltime") != GT_NO_COLUMN || gt_csv_has(table, "totalmb"));
}

static int read_row(struct gt_sink *sink, const struct columns *columns,
		    struct gt_aggregates *aggregates)
{
	const struct gt_csv_reader *table = &sink->file.table;
	struct gt_imported_launch imported = gt_unknown_launch;
	struct gt_aggregate time = {0};
	int64_t launches = gt_read_whole(table->cells[columns->count]);

	imported.name = table->cells[columns->name];
	gt_ncu_shape(&imported, gt_csv_cell(table, columns->grid),
		     gt_csv_cell(table, columns->block));
	if (gt_nsys_time(sink, columns->total, &time.mean) ||
	    gt_nsys_time(sink, columns->min, &time.min) ||
	    gt_nsys_time(sink, columns->max, &time.max))
		return -1;
	if (!(time.mean >= 0))
		return gt_lines_fail(&sink->file.lines,
				     "the row has no total time; mend or remove it");
	time.mean /= (gt_number)(launches > 0 ? launches : 1);
	*GT_PUSH(aggregates->list) = time;
	return gt_add_summarised(sink, &imported, launches, aggregates);
}

static int read_rows(struct gt_sink *sink)
{
	struct gt_csv_reader *table = &sink->file.table;
	/* With a category, it has kernels among copies, and perhaps among calls. */
	size_t category = gt_csv_column(table, "category");
	const struct columns columns = {
		.name = gt_csv_column(table, category == GT_NO_COLUMN ? "name" : "operation"),
		.count = gt_csv_column(table, "instances"),
		.total = gt_nsys_column(table, "totaltime"),
		.min = gt_nsys_column(table, "min minimum"),
		.max = gt_nsys_column(table, "max maximum"),
		.grid = gt_csv_column(table, "gridxyz"),
		.block = gt_csv_column(table, "blockxyz")};
	bool wanted = columns.name != GT_NO_COLUMN && columns.count != GT_NO_COLUMN &&
		      columns.total != GT_NO_COLUMN && gt_nsys_claim(sink);
	struct gt_aggregates aggregates = {0};
	int64_t before = sink->launch_count;
	int result = 0;

	table->name_column = columns.name;
	while (result >= 0 && (result = gt_csv_next(table)) > 0) {
		if (!wanted || !gt_csv_is_record(table, columns.name, columns.count) ||
		    (category != GT_NO_COLUMN && !strcasestr(table->cells[category], "kernel")))
			continue;
		/* A row of totals that someone added. */
		if (!strncasecmp(table->cells[columns.name], "total", 5) &&
		    gt_read_whole(table->cells[columns.count]) ==
			    sink->launch_count + sink->current.open - before)
			continue;
		result = read_row(sink, &columns, &aggregates);
	}
	free(aggregates.list.items);
	return result;
}

const struct gt_importer gt_importer_nsys_summary = {
	.tool = "nsys",
	.vendor = "nvidia",
	.content = GT_HOLDS_SUMMARY,
	.if_empty = "of Nsight Systems' reports, import cuda_gpu_trace or cuda_gpu_kern_sum",
	.has_header = has_header,
	.read = read_rows,
};
