/* The statistics of rocprof and rocprofv3: a row for each kernel, with no shape and no device. */
#include <math.h>
#include <strings.h>

#include "formats/in/importer.h"
#include "formats/in/summary.h"
#include "formats/in/unpacker.h"

static bool has_header(const struct gt_csv_reader *table)
{
	return gt_csv_has(table, "name") && gt_csv_has(table, "calls") &&
	       gt_csv_has(table, "totaldurationns");
}

/* The statistics of API calls and copies have the same columns. Only their file's name differs. */
static bool is_about_kernels(const char *file)
{
	static const char *const others[] = {"hip",    "hsa",    "copy",       "_api", "marker",
					     "domain", "memory", "allocation", "roctx"};

	for (size_t i = 0; i < GT_COUNT(others); i++) {
		GT_AUTO_FREE char *ending = gt_format("%s_stats.csv", others[i]);
		bool matches = gt_unpacked_ends_with(file, ending);

		if (matches)
			return false;
	}
	return true;
}

static gt_number extreme(const struct gt_csv_reader *table, size_t column)
{
	int64_t ns = gt_read_whole(gt_csv_cell(table, column));

	return ns == GT_UNKNOWN ? NAN : (gt_number)ns;
}

static int read_rows(struct gt_sink *sink)
{
	struct gt_csv_reader *table = &sink->file.table;
	size_t name = table->name_column = gt_csv_column(table, "name");
	size_t calls = gt_csv_column(table, "calls");
	size_t total = gt_csv_column(table, "totaldurationns");
	size_t min = gt_csv_column(table, "minns"), max = gt_csv_column(table, "maxns");
	bool wanted = is_about_kernels(sink->file.lines.name);
	struct gt_aggregates aggregates = {0};
	int64_t so_far = 0;
	int result = 0;

	if (!wanted && sink->file_count == 1)
		return gt_fail("%s sums up API calls or copies, not kernels; import the file that "
			       "ends in .stats.csv or kernel_stats.csv",
			       sink->file.lines.name);
	sink->file.tool = min == GT_NO_COLUMN ? "rocprof" : "rocprofv3";
	while (result >= 0 && (result = gt_csv_next(table)) > 0) {
		struct gt_imported_launch imported = gt_unknown_launch;
		struct gt_aggregate time = {0};
		int64_t launches = gt_read_whole(table->cells[calls]);
		int64_t total_ns = gt_read_whole(table->cells[total]);

		if (!wanted || !gt_csv_is_record(table, name, calls))
			continue;
		/* A row of totals that someone added. */
		if (launches && launches == so_far && !strncasecmp(table->cells[name], "total", 5))
			continue;
		so_far += launches > 0 && launches < INT32_MAX ? launches : 0;
		imported.name = table->cells[name];
		time.min = extreme(table, min);
		time.max = extreme(table, max);
		time.mean = (gt_number)total_ns / (gt_number)(launches ? launches : 1);
		*GT_PUSH(aggregates.list) = time;
		result = total_ns < 0 ? gt_lines_fail(&sink->file.lines,
						      "the total is not a whole number")
				      : gt_add_summarised(sink, &imported, launches, &aggregates);
	}
	free(aggregates.list.items);
	return result;
}

const struct gt_importer gt_importer_rocprof_stats = {
	.tool = "rocprof",
	.vendor = "amd",
	.content = GT_HOLDS_SUMMARY,
	.has_header = has_header,
	.read = read_rows,
};
