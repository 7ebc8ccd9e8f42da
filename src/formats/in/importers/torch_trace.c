/*
 * The Chrome trace of torch.profiler, which Kineto writes for one process. An event of the GPU has
 * its device where the pid should be, and the number of the call that made it.
 */
#include <math.h>
#include <strings.h>

#include "formats/in/importer.h"
#include "formats/in/json_stream.h"
#include "formats/in/ncu.h"
#include "formats/in/staging.h"

#define MOST_DEVICES 1024
/* No launch fits in less, and most Python functions are shorter. */
#define SHORTEST_SCOPE_NS 1000
#define SEQUENCE "Sequence number"

enum category {
	OTHER,
	KERNEL,
	COPY,
	CALL,
	RANGE,
	OPERATOR,
	PYTHON,
	COUNTED, /* a kernel with counters, whose times are made up */
};

struct event {
	enum category category;
	struct gt_json_raw name, pid, thread, start, duration, arguments;
	/* Among the arguments. */
	struct gt_json_raw device, stream, link, bytes, grid, block, registers, shared, kind,
		sequence;
};

struct reader {
	struct gt_sink *sink;
	struct gt_staging *staging;
	struct gt_text text;
	GT_ARRAY(json_object *) devices;
	int64_t pid, rank;
};

static bool has_magic(const char *start, size_t length)
{
	static const char *const signs[] = {"\"deviceProperties\"", "\"cpu_op\"", "\"External id\"",
					    "\"correlation\""};
	bool is_trace = memmem(start, length, "\"traceEvents\"", 13);

	if (start[strspn(start, "\xef\xbb\xbf \t\r\n")] != '{')
		return false;
	for (size_t i = 0; i < GT_COUNT(signs); i++)
		if ((is_trace || !i) && memmem(start, length, signs[i], strlen(signs[i])))
			return true;
	return memmem(start, length, "\"schemaVersion\"", 15) &&
	       (is_trace || memmem(start, length, "\"distributedInfo\"", 17));
}

/* PyTorch before 1.13 has the names with capitals. */
static enum category category_of(struct gt_json_raw name)
{
	if (gt_json_is(name, "kernel") || gt_json_is(name, "Kernel"))
		return KERNEL;
	if (gt_json_is(name, "cuda_runtime") || gt_json_is(name, "cuda_driver") ||
	    gt_json_is(name, "Runtime") || gt_json_is(name, "xpu_runtime"))
		return CALL;
	if (gt_json_is(name, "gpu_memcpy") || gt_json_is(name, "gpu_memset") ||
	    gt_json_is(name, "Memcpy") || gt_json_is(name, "Memset"))
		return COPY;
	if (gt_json_is(name, "user_annotation"))
		return RANGE;
	if (gt_json_is(name, "cpu_op") || gt_json_is(name, "Operator"))
		return OPERATOR;
	if (gt_json_is(name, "python_function"))
		return PYTHON;
	return gt_json_is(name, "cuda_profiler_range") ? COUNTED : OTHER;
}

/* It stops at the category of an event that is of no use. */
static int read_event(struct gt_json_raw object, struct event *event)
{
	struct gt_json_raw key, value;
	int result;

	while ((result = gt_json_next_member(&object, &key, &value)) > 0) {
		if (gt_json_is(key, "cat") && (event->category = category_of(value)) == OTHER)
			return 0;
		if (gt_json_is(key, "name"))
			event->name = value;
		else if (gt_json_is(key, "pid"))
			event->pid = value;
		else if (gt_json_is(key, "tid"))
			event->thread = value;
		else if (gt_json_is(key, "ts"))
			event->start = value;
		else if (gt_json_is(key, "dur"))
			event->duration = value;
		else if (gt_json_is(key, "args") && *value.start == '{')
			event->arguments = value;
	}
	return result;
}

static int read_arguments(struct event *event)
{
	struct gt_json_raw rest = event->arguments, key, value;
	int result;

	while ((result = gt_json_next_member(&rest, &key, &value)) > 0) {
		if (gt_json_is(key, "correlation"))
			event->link = value;
		else if (gt_json_is(key, "device"))
			event->device = value;
		else if (gt_json_is(key, "stream"))
			event->stream = value;
		else if (gt_json_is(key, "bytes"))
			event->bytes = value;
		else if (gt_json_is(key, "grid"))
			event->grid = value;
		else if (gt_json_is(key, "block"))
			event->block = value;
		else if (gt_json_is(key, "registers per thread"))
			event->registers = value;
		else if (gt_json_is(key, "shared memory"))
			event->shared = value;
		else if (gt_json_is(key, "kind"))
			event->kind = value;
		else if (gt_json_is(key, SEQUENCE))
			event->sequence = value;
	}
	return result;
}

static int64_t whole(struct gt_json_raw raw)
{
	return gt_whole_or_unknown(gt_json_raw_number(raw, 0));
}

/* From microseconds. */
static int64_t nanoseconds(struct gt_json_raw raw)
{
	return gt_whole_or_unknown(gt_json_raw_number(raw, 3));
}

static int stage_kernel(struct reader *reader, const struct event *event, const char *name)
{
	struct gt_imported_launch imported = gt_unknown_launch;

	imported.name = name;
	imported.device = whole(event->device.start ? event->device : event->pid);
	imported.queue = whole(event->stream.start ? event->stream : event->thread);
	imported.link = whole(event->link);
	imported.start_ns = nanoseconds(event->start);
	imported.duration_ns = nanoseconds(event->duration);
	imported.registers = whole(event->registers);
	imported.shared_bytes = whole(event->shared);
	gt_json_raw_size(event->grid, imported.work_items);
	gt_json_raw_size(event->block, imported.group_size);
	if (imported.duration_ns == GT_UNKNOWN)
		gt_sink_false_time(reader->sink, &imported, "they are negative or no numbers");
	if (gt_json_is(event->kind, "Dispatch Kernel"))
		reader->sink->file.vendor = "amd";
	return gt_stage_launch(reader->staging, &imported, true);
}

static int stage_span(struct reader *reader, const struct event *event, const char *name)
{
	struct gt_imported_span span = gt_unknown_span;

	span.name = name;
	span.start_ns = nanoseconds(event->start);
	span.duration_ns = nanoseconds(event->duration);
	span.link = whole(event->link);
	if (event->category == COPY) {
		span.kind = GT_SPAN_COPY;
		span.name = gt_copy_name(name);
		span.device = whole(event->device.start ? event->device : event->pid);
		span.queue = whole(event->stream);
		span.bytes = whole(event->bytes);
		return gt_stage_span(reader->staging, &span);
	}
	span.kind = event->category == CALL ? GT_SPAN_CALL : GT_SPAN_RANGE;
	span.thread = whole(event->thread);
	if (reader->pid == GT_UNKNOWN)
		reader->pid = whole(event->pid);
	if (event->category == CALL && gt_starts_with(name, "hip"))
		reader->sink->file.vendor = "amd";
	else if (event->category == CALL &&
		 (gt_starts_with(name, "ur") || gt_starts_with(name, "ze")))
		reader->sink->file.vendor = "intel";
	return gt_stage_span(reader->staging, &span);
}

static int stage_scope(struct reader *reader, const struct event *event, const char *name)
{
	int64_t start_ns = nanoseconds(event->start), ns = nanoseconds(event->duration);
	struct gt_scope_event scope = {name, event->category == PYTHON, start_ns, 0,
				       whole(event->sequence)};

	/* A view is short, and its backward function may launch. */
	if (start_ns < 0 || ns < (scope.sequence == GT_UNKNOWN ? SHORTEST_SCOPE_NS : 0) ||
	    __builtin_add_overflow(start_ns, ns, &scope.end_ns) ||
	    gt_starts_with(name, "<built-in"))
		return 0;
	return gt_stage_scope(reader->staging, whole(event->thread), &scope);
}

static bool has_useful_arguments(const struct event *event)
{
	const struct gt_json_raw *all = &event->arguments;

	if (event->category == OPERATOR)
		return all->start && memmem(all->start, (size_t)(all->end - all->start), SEQUENCE,
					    strlen(SEQUENCE));
	return event->category != OTHER && event->category != RANGE && event->category != PYTHON;
}

static int add_counted(struct reader *reader, const struct event *event, const char *name)
{
	struct gt_sink *sink = reader->sink;
	struct gt_imported_launch imported = gt_unknown_launch;
	struct gt_json_raw rest = event->arguments, key, value;

	imported.name = name;
	imported.device = whole(event->pid);
	if (gt_sink_launch(sink, &imported))
		return -1;
	while (gt_json_next_member(&rest, &key, &value) > 0) {
		gt_number reading = gt_json_raw_number(value, 0);
		const char *counter = gt_json_raw_text(key, &reader->text);

		if (isnan(reading) || !strstr(counter, "__"))
			continue;

		struct gt_quantity *quantity = gt_sink_quantity(sink, counter, "");

		if (!quantity)
			return -1;
		gt_sink_value(sink, quantity, reading);
	}
	return gt_sink_flush(sink);
}

static int take_event(void *context, struct gt_json_raw object)
{
	struct reader *reader = context;
	struct event event = {0};
	int result = read_event(object, &event);

	if (!result && has_useful_arguments(&event))
		result = read_arguments(&event);
	if (result)
		return gt_lines_fail(&reader->sink->file.lines,
				     "an event is not valid JSON; mend or remove it");
	if (event.category == OTHER || !event.duration.start)
		return 0;

	const char *name = gt_or(gt_json_raw_text(event.name, &reader->text), "");

	name = *name ? name : "(no name)";
	if (event.category == COUNTED)
		return add_counted(reader, &event, name);
	if (event.category == OPERATOR || event.category == PYTHON)
		return stage_scope(reader, &event, name);
	return event.category == KERNEL ? stage_kernel(reader, &event, name)
					: stage_span(reader, &event, name);
}

static int take_device(void *context, json_object *properties)
{
	struct reader *reader = context;

	if (reader->devices.count < MOST_DEVICES)
		*GT_PUSH(reader->devices) = json_object_get(properties);
	return 0;
}

static int64_t number(json_object *object, const char *key)
{
	json_object *found = json_object_object_get(object, key);

	return found ? gt_read_whole(json_object_get_string(found)) : GT_UNKNOWN;
}

static int take_rank(void *context, json_object *information)
{
	((struct reader *)context)->rank = number(information, "rank");
	return 0;
}

static const char *name_of(json_object *properties)
{
	return gt_or(json_object_get_string(json_object_object_get(properties, "name")), "");
}

static void describe(struct gt_sink *sink, json_object *properties, int64_t index)
{
	struct gt_device *device = gt_sink_describe(sink, index);
	int64_t major = number(properties, "computeMajor"),
		minor = number(properties, "computeMinor");
	GT_AUTO_FREE char *capability = gt_format("%lld.%lld", (long long)major, (long long)minor);

	if (!device->name && *name_of(properties))
		device->name = gt_strdup(name_of(properties));
	GT_EACH(known, gt_yaml_child(sink->facts, "torch_properties")->children)
		if (number(properties, known->key) > 0)
			gt_pairs_set_number(&device->properties, known->text,
					    (gt_number)number(properties, known->key));
	if (gt_same(sink->file.vendor, "nvidia") && major > 0)
		gt_nvidia_capability(sink, device, capability);
	else if (gt_same(sink->file.vendor, "amd") && !device->arch)
		device->arch = gt_strdup(gt_sink_fact(sink, "amd_capabilities", capability));
}

/* AMD's events number a GPU after the CPUs, and its list from 0, so only a list of equals is of
 * use. */
static void describe_devices(const struct reader *reader)
{
	bool are_alike = true;

	GT_EACH(device, reader->devices) {
		are_alike =
			are_alike && gt_same(name_of(*device), name_of(reader->devices.items[0]));
		if (gt_starts_with(name_of(*device), "AMD"))
			reader->sink->file.vendor = "amd";
	}
	if (are_alike && reader->devices.count)
		describe(reader->sink, reader->devices.items[0], GT_UNKNOWN);
	GT_EACH(device, reader->devices)
		if (!are_alike && !gt_same(reader->sink->file.vendor, "amd") &&
		    number(*device, "id") >= 0)
			describe(reader->sink, *device, number(*device, "id"));
}

static int read_file(struct gt_sink *sink)
{
	static const struct gt_json_wish wishes[] = {
		{.key = "traceEvents", .take_raw = take_event},
		{.key = "deviceProperties", .take = take_device},
		{.key = "distributedInfo", .take = take_rank},
		{0}};
	struct reader reader = {.sink = sink,
				.staging = gt_staging_open(sink),
				.pid = GT_UNKNOWN,
				.rank = GT_UNKNOWN};
	int64_t member;
	int failed = !reader.staging || gt_json_stream(sink, wishes, &reader, &member);

	describe_devices(&reader);
	failed = gt_staging_close(reader.staging, failed);

	size_t process = sink->parts.items[sink->part].first_process;

	if (process != SIZE_MAX) {
		sink->recorder.run.processes.items[process].pid = reader.pid;
		sink->recorder.run.processes.items[process].rank = reader.rank;
	}
	GT_EACH(device, reader.devices)
		json_object_put(*device);
	free((void *)reader.devices.items);
	free(reader.text.data);
	return failed;
}

const struct gt_importer gt_importer_torch_trace = {
	.tool = "torch.profiler",
	.vendor = "nvidia",
	.content = GT_HOLDS_LAUNCHES,
	.if_empty = "profile with ProfilerActivity.CUDA among the activities",
	.has_magic = has_magic,
	.read = read_file,
};
