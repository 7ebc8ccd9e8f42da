#include "formats/rocprof/amd.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/shared/clock.h"
#include "formats/rocprof/rows.h"

/* No GPU's clock is this slow, so a launch with fewer cycles cannot have taken so long. */
#define FEWEST_CYCLES_PER_NS 0.01L
#define SHORTEST_JUDGED_NS 1000000
#define LONGEST_LAUNCH_NS (86400 * GT_NS_PER_S)

static const char *const spellings[] = {
	[GT_AMD_ID] = "index dispatchid dispatch",
	[GT_AMD_NAME] = "kernelname",
	[GT_AMD_DEVICE] = "gpuid agentid",
	[GT_AMD_QUEUE] = "queueid",
	[GT_AMD_PID] = "pid processid",
	[GT_AMD_GRID] = "gridsizex grd gridsize",
	[GT_AMD_GRID_Y] = "gridsizey",
	[GT_AMD_GRID_Z] = "gridsizez",
	[GT_AMD_GROUP] = "workgroupsizex wgr workgroupsize",
	[GT_AMD_GROUP_Y] = "workgroupsizey",
	[GT_AMD_GROUP_Z] = "workgroupsizez",
	[GT_AMD_LDS] = "lds ldsperworkgroup ldsblocksize groupsegmentsize",
	[GT_AMD_SCRATCH] = "scr scratchperworkitem scratchsize privatesegmentsize",
	[GT_AMD_REGISTERS] = "archvgpr vgpr vgprcount",
	[GT_AMD_ACCUMULATORS] = "accumvgpr accumulativevgpr accumvgprcount",
	[GT_AMD_SCALARS] = "sgpr sgprcount",
	[GT_AMD_WAVE_SIZE] = "wavesize",
	[GT_AMD_START] = "beginns starttimestamp begintimestamp starttime",
	[GT_AMD_END] = "endns endtimestamp endtime",
	[GT_AMD_STATE] = "gputallystate",
	[GT_AMD_OTHER] = ("queueindex tid threadid replaypass fbar sig obj dispatchns completens "
			  "durationns correlationid "
			  "kernelid kind streamid xccindex node nodeid guid unnamed graphexecid "
			  "graphnodeid"),
};

enum gt_amd_field gt_amd_field_of(const char *name)
{
	char key[32];
	size_t length = 0;

	/* Without its digits, since a join leaves wave_size_18 and the like. */
	for (; *name && length < sizeof(key); name++)
		if (isalpha((unsigned char)*name) || *name == '[')
			key[length++] = (char)tolower((unsigned char)*name);
	for (size_t field = 0; length && field < GT_COUNT(spellings); field++)
		for (const char *word = spellings[field]; *word; word += *word == ' ') {
			size_t size = strcspn(word, " ");

			if (size == length && !memcmp(word, key, size))
				return (enum gt_amd_field)field;
			word += size;
		}
	return length ? GT_AMD_COUNTER : GT_AMD_OTHER;
}

void gt_amd_find_columns(struct gt_csv_reader *table, size_t columns[GT_AMD_OTHER])
{
	for (size_t field = 0; field < GT_AMD_OTHER; field++)
		columns[field] = gt_csv_column(table, spellings[field]);
	table->name_column = columns[GT_AMD_NAME];
}

bool gt_amd_table_row(struct gt_sink *sink, const size_t *columns, struct gt_amd_row *row)
{
	for (size_t field = 0; field < GT_AMD_OTHER; field++)
		row->fields[field] = gt_csv_cell(&sink->file.table, columns[field]);
	return gt_csv_is_record(&sink->file.table, columns[GT_AMD_NAME], columns[GT_AMD_DEVICE]);
}

static bool has(const struct gt_amd_row *row, enum gt_amd_field field)
{
	return row->fields[field] && *row->fields[field];
}

static int64_t whole(const struct gt_amd_row *row, enum gt_amd_field field)
{
	return has(row, field) ? gt_read_whole(row->fields[field]) : GT_UNKNOWN;
}

static void read_size(const struct gt_amd_row *row, enum gt_amd_field first, uint64_t size[3])
{
	for (int axis = 0; axis < 3; axis++) {
		enum gt_amd_field field = (enum gt_amd_field)(first + axis);
		int64_t length = axis && !has(row, field) ? 1 : whole(row, field);

		if (length <= 0) {
			size[0] = size[1] = size[2] = 0;
			return;
		}
		size[axis] = (uint64_t)length;
	}
}

/* rocprofv2 sometimes prints the addresses of its timestamps. */
static bool is_address(int64_t stamp)
{
	return stamp >> 40 == 0x7f && stamp % 8 == 0;
}

/* rocprofiler-compute averages the timestamps of its passes. */
static void read_mean_times(struct gt_sink *sink, const struct gt_amd_row *row,
			    struct gt_imported_launch *imported)
{
	gt_number start, end;

	if (gt_sink_number(sink, row->fields[GT_AMD_START], NULL, &start) != GT_CELL_NUMBER ||
	    gt_sink_number(sink, row->fields[GT_AMD_END], NULL, &end) != GT_CELL_NUMBER)
		return;
	imported->duration_ns = gt_whole_or_unknown(end - start);
	sink->times.are_means = true;
}

static bool is_rounded(const char *stamp)
{
	const char *exponent = strchr(stamp, 'E') ? strchr(stamp, 'E') : strchr(stamp, 'e');

	return exponent && isdigit((unsigned char)*stamp) &&
	       strtol(exponent + 1, NULL, 10) > exponent - stamp - 2;
}

void gt_amd_times(struct gt_sink *sink, struct gt_imported_launch *imported, int64_t start,
		  int64_t end)
{
	if (start <= 0 || end <= start || end - start > LONGEST_LAUNCH_NS) {
		gt_sink_false_time(sink, imported, "they are zero, out of order or days apart");
	} else if (gt_same(sink->file.tool, "rocprofv2") && is_address(start) && is_address(end) &&
		   end - start > SHORTEST_JUDGED_NS) {
		gt_sink_false_time(sink, imported, "they are memory addresses");
	} else {
		imported->start_ns = start;
		imported->duration_ns = end - start;
	}
}

static void read_times(struct gt_sink *sink, const struct gt_amd_row *row,
		       struct gt_imported_launch *imported)
{
	if (!has(row, GT_AMD_START) || !has(row, GT_AMD_END))
		return;

	int64_t start = whole(row, GT_AMD_START), end = whole(row, GT_AMD_END);

	if (is_rounded(row->fields[GT_AMD_START]) || is_rounded(row->fields[GT_AMD_END])) {
		gt_sink_false_time(sink, imported, "they are rounded, as a spreadsheet does");
	} else if (start == GT_UNKNOWN || end == GT_UNKNOWN) {
		read_mean_times(sink, row, imported);
	} else {
		gt_amd_times(sink, imported, start, end);
	}
}

static uint16_t register_count(int64_t count)
{
	return count > 0 && count <= UINT16_MAX ? (uint16_t)count : 0;
}

void gt_amd_registers(struct gt_imported_launch *imported, int64_t vector, int64_t accumulator,
		      int64_t scalar)
{
	imported->registers = vector;
	imported->register_kinds = (struct gt_register_kinds){
		register_count(vector), register_count(accumulator), register_count(scalar)};
}

int gt_amd_read_launch(struct gt_sink *sink, const struct gt_amd_row *row,
		       struct gt_imported_launch *imported)
{
	const char *device = has(row, GT_AMD_DEVICE) ? row->fields[GT_AMD_DEVICE] : "0";

	*imported = gt_unknown_launch;
	imported->name = row->fields[GT_AMD_NAME];
	imported->device = gt_read_whole(device + strcspn(device, "0123456789"));
	imported->id = whole(row, GT_AMD_ID);
	imported->pid = whole(row, GT_AMD_PID);
	imported->queue = whole(row, GT_AMD_QUEUE);
	gt_amd_registers(imported, whole(row, GT_AMD_REGISTERS), whole(row, GT_AMD_ACCUMULATORS),
			 whole(row, GT_AMD_SCALARS));
	imported->shared_bytes = whole(row, GT_AMD_LDS);
	imported->scratch_bytes = whole(row, GT_AMD_SCRATCH);
	imported->in_pieces = row->in_pieces;
	read_size(row, GT_AMD_GRID, imported->work_items);
	read_size(row, GT_AMD_GROUP, imported->group_size);
	read_times(sink, row, imported);
	if (has(row, GT_AMD_ID) && imported->id == GT_UNKNOWN)
		return gt_lines_fail(&sink->file.lines,
				     "\"%.40s\" is not a launch's number; mend the row",
				     row->fields[GT_AMD_ID]);
	if (!imported->work_items[0] && has(row, GT_AMD_GRID) &&
	    whole(row, GT_AMD_GRID) == GT_UNKNOWN && !sink->lost_a_size) {
		sink->lost_a_size = true;
		gt_run_notice(&sink->recorder.run, GT_WARNING, "size-unknown",
			      "%s:%" PRId64 ": \"%.40s\" is not a grid's size, so such launches "
			      "have a row of their own",
			      sink->file.lines.name, sink->file.lines.number,
			      row->fields[GT_AMD_GRID]);
	}
	return 0;
}

int gt_amd_launch(struct gt_sink *sink, const struct gt_amd_row *row)
{
	struct gt_imported_launch imported;

	if (gt_amd_read_launch(sink, row, &imported) || gt_sink_launch(sink, &imported))
		return -1;

	if (has(row, GT_AMD_STATE))
		gt_pairs_set(&gt_sink_device(sink)->properties, GT_STATE_COLUMN,
			     row->fields[GT_AMD_STATE]);

	int64_t wave_size = whole(row, GT_AMD_WAVE_SIZE);

	/* A chip that has waves of both sizes counts as one of 32. */
	if (wave_size == 32)
		gt_pairs_set(&gt_sink_device(sink)->properties, "wave_front_size", "32");
	else if (wave_size == 64 &&
		 !gt_pairs_get(&gt_sink_device(sink)->properties, "wave_front_size"))
		gt_pairs_set(&gt_sink_device(sink)->properties, "wave_front_size", "64");
	return 0;
}

void gt_amd_value(struct gt_sink *sink, struct gt_quantity *counter, gt_number value)
{
	int64_t ns = sink->current.launch.duration_ns;

	if (!gt_sink_value(sink, counter, value))
		gt_run_caveat(&sink->recorder.run, sink->current.source, GT_UNKNOWN, counter->name,
			      GT_SUSPECT,
			      "the file gives it several times for one launch, and does not say "
			      "whether those are instances or repeats");
	if (ns > SHORTEST_JUDGED_NS && value > 0 && value < FEWEST_CYCLES_PER_NS * (gt_number)ns &&
	    gt_same(counter->name, "GRBM_COUNT"))
		gt_sink_false_time(sink, &sink->current.launch,
				   "they span far more than the clock cycles that were counted");
}

int gt_amd_cell(struct gt_sink *sink, struct gt_quantity *counter, const char *text)
{
	gt_number value;
	enum gt_cell_kind kind = gt_sink_number(sink, text, NULL, &value);

	if (kind == GT_CELL_NUMBER)
		gt_amd_value(sink, counter, value);
	if (kind != GT_CELL_TEXT)
		return 0;
	return gt_lines_fail(&sink->file.lines,
			     "%s is \"%.40s\", which is not a number; mend or empty it",
			     counter->name, text);
}

int gt_amd_read_column(struct gt_sink *sink, struct gt_amd_column *column)
{
	const char *cell = sink->file.table.cells[column->position];
	gt_number value;
	enum gt_cell_kind kind = gt_sink_number(sink, cell, NULL, &value);

	if (kind == GT_CELL_NUMBER && !column->text_line) {
		column->has_number = true;
		sink->current.pass = column->pass;
		/* Two passes may both have counted it. The first stands. */
		if (column->counter->launch != sink->launch_count)
			gt_amd_value(sink, column->counter, value);
	} else if (kind == GT_CELL_NUMBER) {
		return gt_fail(
			"%s:%lld: %s is not a number, as it is in later rows; mend or empty it",
			sink->file.lines.name, (long long)column->text_line, column->counter->name);
	} else if (kind == GT_CELL_TEXT && column->has_number) {
		return gt_amd_cell(sink, column->counter, cell);
	} else if (kind == GT_CELL_TEXT && !column->text_line) {
		column->text_line = sink->file.lines.number;
		gt_run_notice(&sink->recorder.run, GT_WARNING, "column-left-out",
			      "%s:%lld: the column %s holds text (\"%.40s\"), and is left out",
			      sink->file.lines.name, (long long)sink->file.lines.number,
			      column->counter->name, cell);
	}
	return 0;
}
