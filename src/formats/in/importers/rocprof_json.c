/*
 * rocprofv3's JSON. Launches refer to agents, counters and kernels by handles, and the members of
 * an object may come in any order, so the file is read twice.
 */
#include <math.h>
#include <string.h>

#include "base/map.h"
#include "formats/in/importer.h"
#include "formats/in/json_stream.h"
#include "formats/rocprof/amd.h"
#include "formats/rocprof/rows.h"
#include "formats/rocprof/streamed.h"

#define MOST_INSTANCES 4096

enum table {
	PROCESS,
	AGENT,
	COUNTER,
	KERNEL
};

/* What a handle stands for. */
struct entry {
	char *name;
	int64_t number;
	int64_t accumulators, scalars; /* of a kernel, whose number is its vector registers */
	GT_ARRAY(double) instances;
};

struct reader {
	struct gt_sink *sink;
	int64_t member;
	struct gt_map *entries;
	GT_ARRAY(struct entry *) counted; /* in the launch at hand */
	struct gt_streamed streamed;
};

static bool has_magic(const char *start, size_t length)
{
	const char *text = start + strspn(start, "\xef\xbb\xbf \t\r\n");
	size_t left = length - (size_t)(text - start);

	return *text == '{' &&
	       memmem(text, left < 256 ? left : 256, "\"rocprofiler-sdk-tool\"", 22);
}

static json_object *child(json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

/* A number, or a handle's. */
static int64_t number(json_object *object, const char *key)
{
	json_object *found = child(object, key), *handle = child(found, "handle");

	found = handle ? handle : found;
	if (json_object_is_type(found, json_type_int) && json_object_get_int64(found) >= 0)
		return handle ? (int64_t)json_object_get_uint64(found)
			      : json_object_get_int64(found);
	return found ? gt_read_whole(json_object_get_string(found)) : GT_UNKNOWN;
}

static const char *text(json_object *object, const char *key)
{
	json_object *found = child(object, key);

	return json_object_is_type(found, json_type_string) && json_object_get_string_len(found)
		       ? json_object_get_string(found)
		       : NULL;
}

static struct entry *entry_of(struct reader *reader, enum table table, int64_t handle)
{
	const int64_t key[] = {reader->member, table, handle};
	void **slot = gt_map_slot(&reader->entries, key, sizeof(key));

	if (!*slot) {
		*slot = gt_alloc(1, sizeof(struct entry));
		((struct entry *)*slot)->number = GT_UNKNOWN;
	}
	return *slot;
}

static void free_entry(void *value)
{
	struct entry *entry = value;

	free(entry->name);
	free(entry->instances.items);
	free(entry);
}

static void name_entry(struct entry *entry, const char *name)
{
	if (!entry->name)
		entry->name = gt_strdup(name);
}

static int take_metadata(void *context, json_object *metadata)
{
	entry_of(context, PROCESS, 0)->number = number(metadata, "pid");
	return 0;
}

static int take_agent(void *context, json_object *agent)
{
	struct reader *reader = context;
	int64_t node =
		number(agent, child(agent, "logical_node_id") ? "logical_node_id" : "node_id");

	entry_of(reader, AGENT, number(agent, "id"))->number = node;
	if (number(agent, "simd_count") > 0 || child(agent, GT_STATE_COLUMN))
		gt_amd_describe_agent(gt_sink_describe(reader->sink, node), agent);
	return 0;
}

static int take_counter(void *context, json_object *counter)
{
	name_entry(entry_of(context, COUNTER, number(counter, "id")), text(counter, "name"));
	return 0;
}

static int take_kernel(void *context, json_object *symbol)
{
	struct entry *kernel = entry_of(context, KERNEL, number(symbol, "kernel_id"));

	name_entry(kernel, text(symbol, "formatted_kernel_name"));
	name_entry(kernel, text(symbol, "kernel_name"));
	kernel->number = number(symbol, "arch_vgpr_count");
	kernel->accumulators = number(symbol, "accum_vgpr_count");
	kernel->scalars = number(symbol, "sgpr_count");
	return 0;
}

static void read_size(json_object *object, uint64_t size[3])
{
	const int64_t sides[] = {number(object, "x"), number(object, "y"), number(object, "z")};

	for (int axis = 0; axis < 3 && sides[0] > 0 && sides[1] > 0 && sides[2] > 0; axis++)
		size[axis] = (uint64_t)sides[axis];
}

static int read_dispatch(struct reader *reader, json_object *record,
			 struct gt_imported_launch *imported)
{
	json_object *info = child(record, "dispatch_info");
	const struct entry *kernel = entry_of(reader, KERNEL, number(info, "kernel_id"));

	*imported = gt_unknown_launch;
	if (!info || !kernel->name)
		return gt_lines_fail(&reader->sink->file.lines,
				     "a launch names no kernel that kernel_symbols has");
	imported->name = kernel->name;
	gt_amd_registers(imported, kernel->number, kernel->accumulators, kernel->scalars);
	imported->device = entry_of(reader, AGENT, number(info, "agent_id"))->number;
	imported->pid = entry_of(reader, PROCESS, 0)->number;
	imported->id = number(info, "dispatch_id");
	imported->queue = number(info, "queue_id");
	imported->shared_bytes = number(info, "group_segment_size");
	imported->scratch_bytes = number(info, "private_segment_size");
	imported->in_pieces = true;
	read_size(child(info, "grid_size"), imported->work_items);
	read_size(child(info, "workgroup_size"), imported->group_size);
	/* Counter records of early versions have zeros here. */
	if (number(record, "end_timestamp") > 0)
		gt_amd_times(reader->sink, imported, number(record, "start_timestamp"),
			     number(record, "end_timestamp"));
	return 0;
}

static int take_dispatch(void *context, json_object *record)
{
	struct reader *reader = context;
	struct gt_imported_launch imported;

	return read_dispatch(reader, record, &imported) ? -1
							: gt_sink_launch(reader->sink, &imported);
}

static size_t length_of(json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

/* The counter of a record, and its value. With one value missing, so is the total. */
static struct entry *read_record(struct reader *reader, json_object *record, gt_number *reading)
{
	struct entry *counter = entry_of(reader, COUNTER, number(record, "counter_id"));
	json_object *value = child(record, "value");

	*reading = NAN;
	if (json_object_is_type(value, json_type_double) ||
	    json_object_is_type(value, json_type_int))
		*reading = json_object_get_double(value);
	else if (value)
		gt_sink_number(reader->sink, json_object_get_string(value), NULL, reading);
	if (counter->name)
		return counter;
	(void)gt_lines_fail(&reader->sink->file.lines,
			    "a value names no counter that the list of counters has");
	return NULL;
}

static int take_streamed(void *context, json_object *launch)
{
	struct reader *reader = context;
	json_object *records = child(launch, "records");
	struct gt_imported_launch imported;
	int failed = read_dispatch(reader, child(launch, "dispatch_data"), &imported);

	for (size_t i = 0; i < length_of(records) && !failed; i++) {
		gt_number sample;
		const struct entry *counter =
			read_record(reader, json_object_array_get_idx(records, i), &sample);

		failed = counter ? gt_streamed_add(&reader->streamed, reader->sink, &imported,
						   counter->name, sample)
				 : -1;
	}
	return failed;
}

static int gather_instance(struct reader *reader, json_object *record)
{
	gt_number reading;
	struct entry *counter = read_record(reader, record, &reading);

	if (!counter)
		return -1;
	if (counter->instances.count == MOST_INSTANCES)
		return gt_lines_fail(&reader->sink->file.lines,
				     "the limit is %d instances of a counter", MOST_INSTANCES);
	if (!counter->instances.count)
		*GT_PUSH(reader->counted) = counter;
	*GT_PUSH(counter->instances) = (double)reading;
	return 0;
}

static int take_counted(void *context, json_object *launch)
{
	struct reader *reader = context;
	json_object *records = child(launch, "records");
	int failed = take_dispatch(reader, child(launch, "dispatch_data"));

	for (size_t i = 0; i < length_of(records) && !failed; i++)
		failed = gather_instance(reader, json_object_array_get_idx(records, i));
	GT_EACH(each, reader->counted) {
		struct entry *entry = *each;
		struct gt_quantity *counter =
			failed ? NULL : gt_sink_quantity(reader->sink, entry->name, "");

		if (counter)
			gt_sink_instances(reader->sink, counter, entry->instances.items,
					  entry->instances.count);
		failed = !counter;
		entry->instances.count = 0;
	}
	reader->counted.count = 0;
	return failed ? -1 : gt_sink_flush(reader->sink);
}

static int read_file(struct gt_sink *sink)
{
	static const struct gt_json_wish tables[] = {{"metadata", .take = take_metadata},
						     {"agents", .take = take_agent},
						     {"counters", .take = take_counter},
						     {"kernel_symbols", .take = take_kernel},
						     {0}};
	static const struct gt_json_wish launches[] = {
		{"counter_collection", .take = take_counted},
		{"spm_counter_collection", .take = take_streamed},
		{"kernel_dispatch", .take = take_dispatch},
		{0}};
	struct reader reader = {.sink = sink};
	int failed = gt_json_stream(sink, tables, &reader, &reader.member) ||
		     gt_json_stream(sink, launches, &reader, &reader.member);

	failed = gt_streamed_finish(&reader.streamed, sink, failed);
	gt_map_free(&reader.entries, free_entry);
	free((void *)reader.counted.items);
	return failed ? -1 : 0;
}

const struct gt_importer gt_importer_rocprof_json = {
	.tool = "rocprofv3",
	.vendor = "amd",
	.content = GT_HOLDS_ALL,
	.has_magic = has_magic,
	.read = read_file,
};
