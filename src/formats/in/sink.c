#include "formats/in/sink.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/imported.h"
#include "base/map.h"
#include "run/timeline.h"

#define MOST_DEVICES 1024
#define MOST_PROCESSES 100000
/* Past this, ids are not remembered, and any that does not rise may be a repeat. */
#define LARGEST_REMEMBERED_ID (1 << 24)
#define MOST_REMEMBERED_PROCESSES 32

const struct gt_imported_launch gt_unknown_launch = {
	.pid = GT_UNKNOWN,
	.id = GT_UNKNOWN,
	.queue = GT_UNKNOWN,
	.start_ns = GT_UNKNOWN,
	.duration_ns = GT_UNKNOWN,
	.registers = GT_UNKNOWN,
	.shared_bytes = GT_UNKNOWN,
	.scratch_bytes = GT_UNKNOWN,
	.link = GT_UNKNOWN,
	.range = GT_UNKNOWN,
};

const struct gt_imported_span gt_unknown_span = {
	.pid = GT_UNKNOWN,
	.link = GT_UNKNOWN,
	.thread = GT_UNKNOWN,
	.device = GT_UNKNOWN,
	.queue = GT_UNKNOWN,
	.bytes = GT_UNKNOWN,
};

int gt_sink_open(struct gt_sink *sink, const struct gt_import_options *options, bool large)
{
	*sink = (struct gt_sink){
		.options = options,
		.file.table = {.lines = &sink->file.lines, .run = &sink->recorder.run}};
	gt_recorder_init(&sink->recorder);
	sink->recorder.foreign = true;
	sink->facts = gt_data_yaml("import.yaml");
	return gt_recorder_start(&sink->recorder,
				 &(struct gt_recording){.ledger = options->ledger, .bulk = large});
}

void gt_sink_close(struct gt_sink *sink)
{
	gt_recorder_close(&sink->recorder);
	gt_csv_reader_free(&sink->file.table);
	gt_quantities_free(sink);
	GT_EACH(process, sink->processes)
		free(process->ids.items);
	GT_EACH(device, sink->described)
		gt_device_free(device);
	gt_map_free(&sink->process_positions, NULL);
	gt_map_free(&sink->file.memos, free);
	gt_map_free(&sink->names.spellings, free);
	free(sink->file.key.data);
	free(sink->current.name.data);
	free(sink->current.readings.items);
	free(sink->current.wholes.items);
	free(sink->parts.items);
	free(sink->processes.items);
	free(sink->described.items);
}

struct gt_device *gt_sink_device(struct gt_sink *sink)
{
	return &sink->recorder.run.devices
			.items[sink->recorder.run.sources.items[sink->current.source].device];
}

struct gt_device *gt_sink_describe(struct gt_sink *sink, int64_t number)
{
	GT_EACH(device, sink->described)
		if (device->index == number || sink->described.count == MOST_DEVICES)
			return device;
	*GT_PUSH(sink->described) =
		(struct gt_device){.index = number, .vendor = gt_strdup(sink->file.vendor)};
	return &sink->described.items[sink->described.count - 1];
}

static int find_source(struct gt_sink *sink, int64_t number)
{
	struct gt_run *run = &sink->recorder.run;

	if (run->sources.count && gt_sink_device(sink)->index == number &&
	    gt_same(gt_sink_device(sink)->vendor, sink->file.vendor))
		return 0;
	if (run->devices.count == MOST_DEVICES)
		return gt_lines_fail(&sink->file.lines, "the limit is %d devices", MOST_DEVICES);

	struct gt_device device = {.index = number,
				   .key = gt_format("%s:%" PRId64, sink->file.vendor, number),
				   .vendor = (char *)sink->file.vendor};
	size_t position = gt_run_device(run, &device);

	GT_EACH(described, sink->described)
		if (gt_same(described->vendor, sink->file.vendor) &&
		    (described->index == number || described->index == GT_UNKNOWN))
			gt_device_merge(&run->devices.items[position], described);
	sink->current.source = gt_run_source(run, position, GT_IMPORT_BACKEND, NULL);
	free(device.key);
	return 0;
}

static int find_process(struct gt_sink *sink, const struct gt_imported_launch *imported)
{
	struct gt_run *run = &sink->recorder.run;
	struct gt_part *part = &sink->parts.items[sink->part];
	const int64_t key[] = {(int64_t)sink->part, imported->pid};

	if (run->processes.count &&
	    sink->processes.items[sink->current.process].part == sink->part &&
	    run->processes.items[sink->current.process].pid == imported->pid)
		return 0;
	/* A kernel trace does not name its process, but the counter file beside it does. */
	if (imported->pid == GT_UNKNOWN && part->first_process != SIZE_MAX) {
		sink->current.process = part->first_process;
		return 0;
	}
	if (run->processes.count == MOST_PROCESSES)
		return gt_lines_fail(&sink->file.lines, "the limit is %d processes",
				     MOST_PROCESSES);

	ptrdiff_t known =
		gt_map_claim(&sink->process_positions, key, sizeof(key), run->processes.count);

	sink->current.process = known < 0 ? run->processes.count : (size_t)known;
	if (known >= 0)
		return 0;
	if (part->first_process == SIZE_MAX)
		part->first_process = sink->current.process;
	*GT_PUSH(run->processes) = (struct gt_process){.pid = imported->pid,
						       .rank = GT_UNKNOWN,
						       .name = gt_strdup(imported->process_name),
						       .host = gt_strdup(imported->host)};
	*GT_PUSH(sink->processes) = (struct gt_process_facts){.part = sink->part, .last_id = -1};
	return 0;
}

static bool claim_id(struct gt_sink *sink, struct gt_process_facts *process, int64_t id)
{
	if (id >= LARGEST_REMEMBERED_ID || sink->current.process >= MOST_REMEMBERED_PROCESSES)
		return id > process->last_id;
	while (process->ids.count <= (size_t)id / 64)
		*GT_PUSH(process->ids) = 0;

	uint64_t *word = &process->ids.items[id / 64], bit = UINT64_C(1) << id % 64;
	bool is_new = !(*word & bit);

	*word |= bit;
	return is_new;
}

/* Launches keep the file's ids, so that their pieces can be found. Other clashes get a new one. */
static void number_launch(struct gt_sink *sink, struct gt_imported_launch *imported)
{
	struct gt_process_facts *process = &sink->processes.items[sink->current.process];
	bool has_id = imported->id >= 0 && imported->id < INT64_MAX / 2;
	bool is_new = has_id && claim_id(sink, process, imported->id);

	if (!is_new && has_id && imported->in_pieces)
		sink->recorder.has_pieces = true;
	else if (!is_new)
		claim_id(sink, process, imported->id = process->last_id + 1);
	if (imported->id > process->last_id)
		process->last_id = imported->id;
}

/* A table that was copied from a web page has no-break spaces, which no symbol has. */
static void take_name(struct gt_sink *sink, const char *name)
{
	static const char no_break[] = "\xc2\xa0";

	sink->current.name.length = 0;
	for (const char *space; (space = strstr(name, no_break)); name = space + strlen(no_break)) {
		gt_text_append(&sink->current.name, name, (size_t)(space - name));
		gt_text_append(&sink->current.name, " ", 1);
	}
	gt_text_append(&sink->current.name, name, strlen(name));
}

int gt_sink_launch(struct gt_sink *sink, const struct gt_imported_launch *imported)
{
	if (gt_sink_flush(sink) || find_source(sink, imported->device < 0 ? 0 : imported->device) ||
	    find_process(sink, imported))
		return -1;
	take_name(sink, imported->name);
	sink->current.launch = *imported;
	sink->current.launch.name = sink->current.name.data;
	sink->current.open = true;
	sink->current.pass = 0;
	if (!imported->in_graph)
		number_launch(sink, &sink->current.launch);
	return 0;
}

static int check_writer(const struct gt_sink *sink)
{
	return sink->recorder.writer.failure ? gt_fail("%s", sink->recorder.writer.failure) : 0;
}

int gt_sink_span(struct gt_sink *sink, const struct gt_imported_span *imported)
{
	bool is_copy = imported->kind == GT_SPAN_COPY;

	if (gt_sink_flush(sink) ||
	    (is_copy && find_source(sink, imported->device < 0 ? 0 : imported->device)) ||
	    find_process(sink, &(struct gt_imported_launch){.pid = imported->pid}))
		return -1;
	gt_write_timeline_tables(&sink->recorder.writer);
	gt_write_span(
		&sink->recorder.writer,
		&(struct gt_span){.kind = imported->kind,
				  .name = imported->name,
				  .start_ns = imported->start_ns,
				  .duration_ns = imported->duration_ns,
				  .process = (int64_t)sink->current.process,
				  .thread = imported->thread,
				  .source = is_copy ? (int64_t)sink->current.source : GT_UNKNOWN,
				  .queue = imported->queue,
				  .bytes = imported->bytes,
				  .link = imported->link});
	return check_writer(sink);
}

static size_t find_kernel(struct gt_sink *sink)
{
	const struct gt_imported_launch *imported = &sink->current.launch;
	struct gt_kernel kernel = {.symbol = imported->name,
				   .key.source = sink->current.source,
				   .key.kind = imported->kind,
				   .registers = imported->registers,
				   .register_kinds = imported->register_kinds,
				   .shared_bytes = imported->shared_bytes,
				   .scratch_bytes = imported->scratch_bytes};

	memcpy(kernel.key.work_items, imported->work_items, sizeof(kernel.key.work_items));
	memcpy(kernel.key.group_size, imported->group_size, sizeof(kernel.key.group_size));
	return gt_run_kernel(&sink->recorder.run, &kernel);
}

int gt_sink_flush(struct gt_sink *sink)
{
	const struct gt_imported_launch *imported = &sink->current.launch;

	if (!sink->current.open)
		return 0;
	if (sink->current.pass >= sink->recorder.run.pass_count)
		sink->recorder.run.pass_count = sink->current.pass + 1;
	gt_sink_finish_readings(sink);
	sink->current.kernel = find_kernel(sink);

	struct gt_launch launch = {.kernel = sink->current.kernel,
				   .process = sink->current.process,
				   .sequence = imported->id,
				   .queue = imported->queue,
				   .start_ns = imported->start_ns,
				   .duration_ns = imported->duration_ns,
				   .range = imported->range,
				   .caller = imported->caller,
				   .flags = sink->current.readings.count ? GT_LAUNCH_SERIALISED : 0,
				   .reading_count = sink->current.readings.count,
				   .readings = sink->current.readings.items};

	launch.flags |= imported->in_graph ? GT_LAUNCH_IN_GRAPH : 0;
	sink->current.open = false;
	sink->launch_count++;
	sink->times.timed += imported->duration_ns != GT_UNKNOWN;
	sink->current.readings.count = sink->current.wholes.count = 0;
	gt_write_launch(&sink->recorder.writer, &launch);
	if (imported->link != GT_UNKNOWN && sink->recorder.writer.has_timeline)
		gt_write_link(&sink->recorder.writer, &launch, imported->link);
	return check_writer(sink);
}

void gt_sink_false_time(struct gt_sink *sink, struct gt_imported_launch *imported, const char *why)
{
	imported->start_ns = imported->duration_ns = GT_UNKNOWN;
	if (!sink->times.why_false)
		sink->times.why_false = why;
}

enum gt_cell_kind gt_sink_number(struct gt_sink *sink, const char *text,
				 const struct gt_measure *measure, gt_number *value)
{
	struct gt_notation *notation = &sink->file.notation;
	enum gt_cell_kind kind =
		gt_read_number(notation, text, measure ? measure->shift : 0, value);

	if (measure)
		*value *= measure->factor;
	if (notation->doubtful_mark && !notation->doubtful_line)
		notation->doubtful_line = sink->file.lines.number;
	return kind;
}

int64_t gt_whole_or_unknown(gt_number value)
{
	return value >= 0 && value < (gt_number)INT64_MAX / 2 ? llrintl(value) : GT_UNKNOWN;
}
