/* What the files of AMD's profilers have in common. */
#ifndef GT_FORMATS_ROCPROF_AMD_H
#define GT_FORMATS_ROCPROF_AMD_H

#include <json-c/json.h>

#include "formats/in/sink.h"

enum gt_amd_field {
	GT_AMD_ID,
	GT_AMD_NAME,
	GT_AMD_DEVICE,
	GT_AMD_QUEUE,
	GT_AMD_PID,
	GT_AMD_GRID,
	GT_AMD_GRID_Y,
	GT_AMD_GRID_Z,
	GT_AMD_GROUP,
	GT_AMD_GROUP_Y,
	GT_AMD_GROUP_Z,
	GT_AMD_LDS,
	GT_AMD_SCRATCH,
	GT_AMD_REGISTERS,
	GT_AMD_ACCUMULATORS,
	GT_AMD_SCALARS,
	GT_AMD_WAVE_SIZE,
	GT_AMD_START,
	GT_AMD_END,
	GT_AMD_STATE,
	GT_AMD_OTHER, /* about the launch, and of no use to us */
	GT_AMD_COUNTER
};

/* The text of each field of one launch. Empty or NULL for one that the file lacks. */
struct gt_amd_row {
	const char *fields[GT_AMD_OTHER];
	bool in_pieces;
};

/* What a column of this name holds, in any of the tools' spellings. */
enum gt_amd_field gt_amd_field_of(const char *name);
/* The column of each field, or GT_NO_COLUMN. */
void gt_amd_find_columns(struct gt_csv_reader *table, size_t columns[GT_AMD_OTHER]);
/* False for a row that is no launch, such as a line of totals that someone added. */
bool gt_amd_table_row(struct gt_sink *sink, const size_t *columns, struct gt_amd_row *row);
int gt_amd_read_launch(struct gt_sink *sink, const struct gt_amd_row *row,
		       struct gt_imported_launch *imported);
/* Reads it, and starts it in the sink. */
int gt_amd_launch(struct gt_sink *sink, const struct gt_amd_row *row);
/* Each may be GT_UNKNOWN. */
void gt_amd_registers(struct gt_imported_launch *imported, int64_t vector, int64_t accumulator,
		      int64_t scalar);
/* Sets its times, unless they cannot be true. */
void gt_amd_times(struct gt_sink *sink, struct gt_imported_launch *imported, int64_t start,
		  int64_t end);
/* A counter's value, which must not come twice for one launch. */
void gt_amd_value(struct gt_sink *sink, struct gt_quantity *counter, gt_number value);
/* The same from text, which must be a number or stand for a missing one. */
int gt_amd_cell(struct gt_sink *sink, struct gt_quantity *counter, const char *text);

/* Of a table with a column for each counter. Start with the first three fields. */
struct gt_amd_column {
	size_t position;
	struct gt_quantity *counter;
	int64_t pass;
	bool has_number;
	int64_t text_line; /* of its first text, or 0 */
};

/* In the current row. A column of someone's notes is no counter. Text among numbers is a fault. */
int gt_amd_read_column(struct gt_sink *sink, struct gt_amd_column *column);

/* Takes what is of use from one of a device's properties, under its name in KFD or sysinfo.csv. */
void gt_amd_property(struct gt_device *device, const char *name, const char *value);
/* Works out the rest, once all are in. */
void gt_amd_complete(struct gt_device *device);

/* Both, for an agent as rocprofv3 writes it in JSON. */
void gt_amd_describe_agent(struct gt_device *device, json_object *agent);

#endif
