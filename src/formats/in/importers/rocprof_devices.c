/* rocprofv3's agent_info.csv, with a row for each node, and rocprofiler-compute's sysinfo.csv. */
#include <strings.h>

#include "formats/in/importer.h"
#include "formats/rocprof/amd.h"

static bool has_header(const struct gt_csv_reader *table)
{
	return (gt_csv_has(table, "agenttype") && gt_csv_has(table, "nodeid")) ||
	       (gt_csv_has(table, "workloadname workloadpath") &&
		gt_csv_has(table, "gpuarch gpusoc"));
}

static int read_rows(struct gt_sink *sink)
{
	struct gt_csv_reader *table = &sink->file.table;
	size_t number = gt_csv_column(table, "logicalnodeid nodeid");
	size_t type = gt_csv_column(table, "agenttype");
	size_t command = gt_csv_column(table, "command");
	int result;

	sink->file.tool = type == GT_NO_COLUMN ? "rocprofiler-compute" : "rocprofv3";
	/* Its rows for RDNA end in cells that have no heading. */
	table->drops_extra_cells = type == GT_NO_COLUMN && gt_csv_has(table, "saperse");
	while ((result = gt_csv_next(table)) > 0) {
		if (type != GT_NO_COLUMN && strcasecmp(table->cells[type], "GPU") != 0)
			continue;

		struct gt_device *device =
			gt_sink_describe(sink, gt_read_whole(gt_csv_cell(table, number)));

		for (size_t i = 0; i < table->header.count; i++)
			gt_amd_property(device, table->header.items[i], table->cells[i]);
		gt_amd_complete(device);
		if (!sink->recorder.run.command.count)
			gt_strings_split(&sink->recorder.run.command, gt_csv_cell(table, command),
					 " ");
	}
	if (type == GT_NO_COLUMN && !sink->recorder.run.source)
		sink->recorder.run.source = gt_strdup(sink->file.tool);
	return result;
}

const struct gt_importer gt_importer_rocprof_devices = {
	.tool = "rocprofv3",
	.vendor = "amd",
	.content = GT_HOLDS_DEVICES,
	.has_header = has_header,
	.read = read_rows,
};
