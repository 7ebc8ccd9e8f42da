#include "formats/in/ncu.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/map.h"

static const struct {
	const char *name;
	enum gt_ncu_role role;
} roles[] = {
	{"gpu__time_duration.sum", GT_NCU_DURATION},
	{"gpu__time_duration.avg", GT_NCU_DURATION},
	{"Duration", GT_NCU_DURATION},
	{"launch__registers_per_thread", GT_NCU_REGISTERS},
	{"Registers Per Thread", GT_NCU_REGISTERS},
	{"# Registers", GT_NCU_REGISTERS},
	{"launch__shared_mem_per_block_static", GT_NCU_SHARED},
	{"launch__shared_mem_per_block_dynamic", GT_NCU_SHARED},
	{"Static Shared Memory Per Block", GT_NCU_SHARED},
	{"Dynamic Shared Memory Per Block", GT_NCU_SHARED},
	{"launch__grid_size", GT_NCU_GRID},
	{"Grid Size", GT_NCU_GRID},
	{"launch__block_size", GT_NCU_BLOCK},
	{"Block Size", GT_NCU_BLOCK},
	{"device__attribute_display_name", GT_NCU_DEVICE_NAME},
};

static int define(struct gt_sink *sink, struct gt_ncu_metric *metric, const char *name,
		  const char *unit)
{
	bool is_attribute = gt_starts_with(name, "device__attribute_");

	metric->measure = gt_measure_of(unit);
	metric->property = gt_sink_fact(sink, "attributes", name);
	metric->role = GT_NCU_PLAIN;
	if (metric->property)
		metric->role = GT_NCU_PROPERTY;
	else if (is_attribute)
		metric->role = GT_NCU_IGNORED;
	for (size_t i = 0; i < GT_COUNT(roles); i++)
		if (!strcasecmp(name, roles[i].name))
			metric->role = roles[i].role;
	if (metric->role == GT_NCU_DURATION && !gt_same(metric->measure.base, "ns"))
		metric->role = GT_NCU_PLAIN;
	if (is_attribute)
		return 0;
	metric->quantity = gt_sink_quantity(sink, name, metric->measure.base);
	if (!metric->quantity)
		return -1;

	const char *alias = gt_sink_fact(sink, "labels", metric->quantity->name);

	/* The label is for the share of the peak, unless its unit says that it is the rate. */
	if (!strcasecmp(name, "Memory Throughput") && gt_same(metric->measure.base, "bytes/s"))
		alias = gt_sink_fact(sink, "labels", "Memory Throughput [bytes/s]");
	if (alias)
		gt_sink_alias(sink, metric->quantity, alias);
	return 0;
}

const struct gt_ncu_metric *gt_ncu_metric(struct gt_sink *sink, const char *name, const char *unit)
{
	struct gt_text *key = &sink->file.key;

	key->length = 0;
	gt_text_append(key, name, strlen(name) + 1);
	gt_text_append(key, unit, strlen(unit));

	void **slot = gt_map_slot(&sink->file.memos, key->data, key->length);
	struct gt_ncu_metric *metric = *slot;

	if (metric)
		return metric;
	*slot = metric = gt_alloc(1, sizeof(*metric));

	GT_AUTO_FREE char *spelling = gt_sink_spelling(sink, name);
	int failed = define(sink, metric, spelling, unit);

	return failed ? NULL : metric;
}

const struct gt_ncu_metric *gt_ncu_labelled_metric(struct gt_sink *sink, const char *label,
						   const char *unit)
{
	GT_AUTO_FREE char *name = gt_strdup(label);
	char *bracket = strstr(name, " [");

	if (bracket && strchr(bracket, ']')) {
		*strchr(bracket, ']') = '\0';
		*bracket = '\0';
		unit = bracket + 2;
	}
	return gt_ncu_metric(sink, name, unit);
}

/* Early versions give the sizes only as metrics, and as products. */
static void note_size(struct gt_sink *sink, enum gt_ncu_role role, int64_t size)
{
	struct gt_imported_launch *imported = &sink->current.launch;

	if (imported->work_items[0] || size <= 0 || size >> 32)
		return;
	if (role == GT_NCU_GRID)
		imported->groups = (uint64_t)size;
	else
		imported->group_size[0] = (uint64_t)size;
	if (!imported->groups || !imported->group_size[0])
		return;
	imported->work_items[0] = imported->groups * imported->group_size[0];
	for (int axis = 1; axis < 3; axis++)
		imported->work_items[axis] = imported->group_size[axis] = 1;
}

static void play_role(struct gt_sink *sink, const struct gt_ncu_metric *metric, int64_t value)
{
	struct gt_imported_launch *imported = &sink->current.launch;

	if (value == GT_UNKNOWN)
		return;
	if (metric->role == GT_NCU_DURATION && value)
		imported->duration_ns = value;
	else if (metric->role == GT_NCU_REGISTERS)
		imported->registers = value;
	else if (metric->role == GT_NCU_SHARED && value <= INT32_MAX)
		imported->shared_bytes =
			value + (imported->shared_bytes > 0 ? imported->shared_bytes : 0);
	else if (metric->role == GT_NCU_GRID || metric->role == GT_NCU_BLOCK)
		note_size(sink, metric->role, value);
	else if (metric->role == GT_NCU_PROPERTY && value &&
		 !gt_pairs_get(&gt_sink_device(sink)->properties, metric->property))
		gt_pairs_set(&gt_sink_device(sink)->properties, metric->property,
			     gt_exact((gt_number)value).text);
}

void gt_ncu_value(struct gt_sink *sink, const struct gt_ncu_metric *metric, const char *text)
{
	gt_number value;

	if (metric->role == GT_NCU_DEVICE_NAME && !gt_sink_device(sink)->name && *text)
		gt_sink_device(sink)->name = gt_strdup(text);

	enum gt_cell_kind kind = gt_sink_number(sink, text, &metric->measure, &value);
	const char *instances = kind == GT_CELL_TEXT ? strstr(text, " {") : NULL;

	/* The GUI gives a total with its number of instances: "1,024 {8}". */
	if (instances) {
		GT_AUTO_FREE char *total = gt_strndup(text, (size_t)(instances - text));

		kind = gt_sink_number(sink, total, &metric->measure, &value);
	}
	if (kind != GT_CELL_NUMBER ||
	    (metric->quantity && !gt_sink_value(sink, metric->quantity, value)))
		return;
	if (metric->role != GT_NCU_PLAIN)
		play_role(sink, metric, gt_whole_or_unknown(value));
}

void gt_ncu_shape(struct gt_imported_launch *imported, const char *grid, const char *block)
{
	uint64_t groups[3];

	gt_read_size(grid, groups);
	gt_read_size(block, imported->group_size);
	for (int axis = 0; axis < 3; axis++)
		imported->work_items[axis] = groups[axis] * imported->group_size[axis];
}

void gt_ncu_capability(struct gt_sink *sink, const char *capability)
{
	gt_nvidia_capability(sink, gt_sink_device(sink), capability);
}

void gt_nvidia_capability(const struct gt_sink *sink, struct gt_device *device,
			  const char *capability)
{
	char *end, key[48];

	if (device->arch)
		return;

	/* A spreadsheet makes 8,6 of it, or 9 of 9.0. */
	long major = strtol(capability, &end, 10), minor = *end ? strtol(end + 1, NULL, 10) : 0;

	snprintf(key, sizeof(key), "%ld.%ld", major, minor);
	device->arch = gt_strdup(gt_sink_fact(sink, "capabilities", key));
	if (major > 0)
		gt_pairs_set(&device->properties, "compute_capability", key);
	gt_pairs_set(&device->properties, "wave_size", "32");
}

void gt_ncu_hear(struct gt_sink *sink, const char *line)
{
	static const char error[] = "==ERROR== ";

	if (*line != '=' || !gt_starts_with(line, error))
		return;
	GT_EACH(notice, sink->recorder.run.notices)
		if (gt_same(notice->code, "profiler-failed"))
			return;
	gt_run_notice(
		&sink->recorder.run, GT_WARNING, "profiler-failed",
		"the profiler reported an error (%.200s), so launches and values may be missing",
		line + sizeof(error) - 1);
}

void gt_ncu_aggregate(struct gt_sink *sink, struct gt_aggregates *aggregates,
		      const struct gt_ncu_metric *metric, const char *const texts[3])
{
	struct gt_aggregate aggregate = {.quantity = metric->quantity};

	gt_sink_number(sink, texts[0], &metric->measure, &aggregate.min);
	gt_sink_number(sink, texts[1], &metric->measure, &aggregate.max);
	if (gt_sink_number(sink, texts[2], &metric->measure, &aggregate.mean) != GT_CELL_NUMBER ||
	    !metric->quantity)
		return;
	*GT_PUSH(aggregates->list) = aggregate;
	aggregate.quantity = NULL;
	if (metric->role == GT_NCU_DURATION)
		*GT_PUSH(aggregates->list) = aggregate;
}
