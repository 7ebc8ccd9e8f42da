/*
 * The reports cuda_gpu_trace and cuda_kern_exec_trace of `nsys stats`, with a row for each launch.
 * Their sizes in bytes are rounded to megabytes, and so are left out.
 */
#include "formats/in/importer.h"
#include "formats/in/ncu.h"
#include "formats/in/nsys_table.h"
#include "formats/in/nvprof.h"
#include "formats/in/staging.h"

enum field {
	NAME,
	DEVICE,
	DEVICE_NUMBER,
	STREAM,
	PID,
	REGISTERS,
	WHOLE_GRID,
	WHOLE_BLOCK,
	GRID,
	BLOCK = GRID + 3,
	FIELDS = BLOCK + 3
};

static const char *const spellings[FIELDS] = {
	"kernelname name", "device", "devid", "strm", "pid",  "regtrd", "gridxyz",
	"blockxyz",        "grdx",   "grdy",  "grdz", "blkx", "blky",   "blkz"};

struct reader {
	struct gt_sink *sink;
	struct gt_staging *staging;
	size_t columns[FIELDS], start, duration;
};

static bool has_header(const struct gt_csv_reader *table)
{
	return gt_csv_has(table, spellings[NAME]) && gt_csv_has(table, "grdx gridxyz") &&
	       gt_nsys_column(table, "kerneldur duration") != GT_NO_COLUMN;
}

static const char *cell(const struct reader *reader, int field)
{
	return gt_csv_cell(&reader->sink->file.table, reader->columns[field]);
}

static void read_shape(const struct reader *reader, struct gt_imported_launch *imported)
{
	bool has_sides = true;

	gt_ncu_shape(imported, cell(reader, WHOLE_GRID), cell(reader, WHOLE_BLOCK));
	for (int field = GRID; field < FIELDS; field++)
		has_sides = has_sides && gt_read_whole(cell(reader, field)) > 0;
	for (int axis = 0; axis < 3 && has_sides; axis++) {
		imported->group_size[axis] = (uint64_t)gt_read_whole(cell(reader, BLOCK + axis));
		imported->work_items[axis] = (uint64_t)gt_read_whole(cell(reader, GRID + axis)) *
					     imported->group_size[axis];
	}
}

static int read_row(const struct reader *reader)
{
	struct gt_imported_launch imported = gt_unknown_launch;
	gt_number start, duration;

	if (gt_nsys_time(reader->sink, reader->start, &start) ||
	    gt_nsys_time(reader->sink, reader->duration, &duration))
		return -1;
	imported.name = cell(reader, NAME);
	imported.start_ns = gt_whole_or_unknown(start);
	imported.duration_ns = gt_whole_or_unknown(duration);
	imported.device = *cell(reader, DEVICE)
				  ? gt_nvprof_device(reader->sink, cell(reader, DEVICE))
				  : gt_read_whole(cell(reader, DEVICE_NUMBER));
	imported.queue = gt_read_whole(cell(reader, STREAM));
	imported.pid = gt_read_whole(cell(reader, PID));
	imported.registers = gt_read_whole(cell(reader, REGISTERS));
	read_shape(reader, &imported);
	if (!gt_nsys_is_copy(imported.name))
		return gt_stage_launch(reader->staging, &imported, false);

	struct gt_imported_span copy = gt_unknown_span;

	copy.kind = GT_SPAN_COPY;
	copy.name = gt_copy_name(imported.name);
	copy.start_ns = imported.start_ns;
	copy.duration_ns = imported.duration_ns;
	copy.device = imported.device;
	copy.queue = imported.queue;
	return gt_stage_span(reader->staging, &copy);
}

static int read_rows(struct gt_sink *sink)
{
	struct gt_csv_reader *table = &sink->file.table;
	struct reader reader = {.sink = sink,
				.staging = gt_staging_open(sink),
				.start = gt_nsys_column(table, "kernelstart start"),
				.duration = gt_nsys_column(table, "kerneldur duration")};
	bool wanted = gt_nsys_claim(sink);
	int result = reader.staging ? 0 : -1;

	for (size_t field = 0; field < FIELDS; field++)
		reader.columns[field] = gt_csv_column(table, spellings[field]);
	table->name_column = reader.columns[NAME];
	while (result >= 0 && (result = gt_csv_next(table)) > 0)
		if (wanted && gt_csv_is_record(table, reader.columns[NAME],
					       gt_csv_column(table, "device devid")))
			result = read_row(&reader);
	return gt_staging_close(reader.staging, result < 0);
}

const struct gt_importer gt_importer_nsys_trace = {
	.tool = "nsys",
	.vendor = "nvidia",
	.content = GT_HOLDS_ALL,
	.has_header = has_header,
	.read = read_rows,
};
