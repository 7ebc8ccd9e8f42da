/* rocprofiler-compute's roofline.csv: the peaks that it measured, in GB and GFLOP a second. */
#include "formats/in/importer.h"

static bool has_header(const struct gt_csv_reader *table)
{
	return gt_csv_has(table, "device") && gt_csv_has(table, "hbmbw");
}

/* Its devices are not numbered as those of the launches are, so the first stands for all. */
static int read_rows(struct gt_sink *sink)
{
	static const char *const peaks[][2] = {{"hbmbw", "peak_bytes_per_second"},
					       {"fp32flops", "peak_flops_fp32"},
					       {"fp64flops", "peak_flops_fp64"}};
	static const struct gt_measure billions = {.shift = 9, .factor = 1};
	struct gt_csv_reader *table = &sink->file.table;
	int result;

	while ((result = gt_csv_next(table)) > 0) {
		struct gt_pairs *properties = &gt_sink_describe(sink, GT_UNKNOWN)->properties;
		gt_number peak;

		for (size_t i = 0; i < GT_COUNT(peaks); i++)
			if (gt_sink_number(sink,
					   gt_csv_cell(table, gt_csv_column(table, peaks[i][0])),
					   &billions, &peak) == GT_CELL_NUMBER &&
			    peak > 0 && !gt_pairs_get(properties, peaks[i][1]))
				gt_pairs_set_number(properties, peaks[i][1], peak);
	}
	return result;
}

const struct gt_importer gt_importer_rocprof_roofs = {
	.tool = "rocprofiler-compute",
	.vendor = "amd",
	.content = GT_HOLDS_DEVICES,
	.has_header = has_header,
	.read = read_rows,
};
