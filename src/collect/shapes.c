/* The tables of devices, kernel names and launch shapes. Each is announced once. */
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "collect/budget.h"
#include "collect/internal.h"
#include "collect/table.h"
#include "collect/trace.h"

struct name {
	uint32_t id;
	bool selected, never_count, uncounted;
};

struct demangled {
	char *text;
	size_t length;
};

static struct gt_table *devices, *names, *shapes;
static uint32_t device_count, name_count, shape_count;

static struct gt_collect_device *add_device(const struct gt_device_description *description)
{
	struct gt_collect_device *device =
		gt_table_add(&devices, description->key, strlen(description->key), sizeof(*device));

	if (!device)
		return NULL;
	if (gt_orders_apply(device, description->key)) {
		gt_table_remove(&devices, device);
		return NULL;
	}
	device->id = device_count++;
	device->bell = gt_bell_find(description->key);
	gt_budget_init(device);

	struct gt_record_device record = {device->id};
	const char *texts[] = {description->key, description->vendor, description->name,
			       description->arch, description->chip};

	gt_spool_write(&gt_collector.spool, GT_RECORD_DEVICE, &record, sizeof(record), texts, 5);
	return device;
}

struct gt_collect_device *gt_collect_device(const struct gt_device_description *description)
{
	pthread_mutex_lock(&gt_collector.lock);

	struct gt_collect_device *device =
		gt_table_find(devices, description->key, strlen(description->key));

	if (!device)
		device = add_device(description);
	pthread_mutex_unlock(&gt_collector.lock);
	return device;
}

static void append_piece(const char *piece, size_t length, void *context)
{
	struct demangled *name = context;
	size_t room = GT_SPOOL_LONGEST_TEXT - name->length;

	length = length < room ? length : room;
	memcpy(name->text + name->length, piece, length);
	name->length += length;
}

/* Users write patterns against the names that they read, and sometimes against symbols. */
static bool matches(const regex_t *pattern, const char *symbol)
{
	if (regexec(pattern, symbol, 0, NULL, 0) == 0)
		return true;
	if (strncmp(symbol, "_Z", 2) != 0)
		return false;

	struct demangled name = {calloc(GT_SPOOL_LONGEST_TEXT + 1, 1), 0};
	bool found = false;

	/* With its parameters, and bare, so that ^vadd$ finds vadd(float*). */
	for (int options = DMGL_PARAMS; name.text && !found; options = 0) {
		name.length = 0;
		if (cplus_demangle_v3_callback(symbol, options | DMGL_ANSI, append_piece, &name)) {
			name.text[name.length] = '\0';
			found = regexec(pattern, name.text, 0, NULL, 0) == 0;
		}
		if (!options)
			break;
	}
	free(name.text);
	return found;
}

static const struct name *intern_name(const char *symbol)
{
	size_t length = strlen(symbol);
	struct name *name = gt_table_find(names, symbol, length);

	if (name)
		return name;
	name = gt_table_add(&names, symbol, length, sizeof(*name));
	if (!name)
		return NULL;
	name->id = name_count++;
	name->selected = !gt_collector.kernel_filter || matches(gt_collector.kernel_filter, symbol);
	name->never_count = gt_collector.never_count && matches(gt_collector.never_count, symbol);
	name->uncounted = (gt_collector.only_count && !matches(gt_collector.only_count, symbol)) ||
			  (gt_collector.uncounted && matches(gt_collector.uncounted, symbol));

	struct gt_record_name record = {name->id};

	gt_spool_write(&gt_collector.spool, GT_RECORD_NAME, &record, sizeof(record), &symbol, 1);
	return name;
}

/* `record`, with the budget of its range for an id, is the key. */
static struct gt_collect_shape *add_shape(struct gt_collect_device *device, const struct name *name,
					  struct gt_record_shape *record)
{
	struct gt_collect_shape *shape =
		gt_table_add(&shapes, record, sizeof(*record),
			     sizeof(*shape) + device->pass_count * sizeof(*shape->counted));

	if (!shape)
		return NULL;
	*shape = (struct gt_collect_shape){
		.id = shape_count++,
		.kind = (enum gt_kind)record->kind,
		.device = device,
		.selected = name->selected && device->selected,
		.uncounted = name->uncounted,
		.never_count = name->never_count,
		.counted = (uint64_t *)(void *)(shape + 1),
	};
	record->id = shape->id;
	gt_spool_write(&gt_collector.spool, GT_RECORD_SHAPE, record, sizeof(*record), NULL, 0);
	if ((shape->never_count || shape->uncounted) && shape->selected && device->pass_count) {
		struct gt_record_caveat caveat = {shape->id, device->id, GT_NOT_COLLECTED};
		const char *texts[] = {
			"", shape->uncounted
				    ? "the filters on kernels left it out"
				    : "it may wait for another process, so running it alone "
				      "could hang; see --never-count"};

		gt_spool_write(&gt_collector.spool, GT_RECORD_CAVEAT, &caveat, sizeof(caveat),
			       texts, 2);
	}
	return shape;
}

struct gt_collect_shape *gt_collect_shape(struct gt_collect_device *device, enum gt_kind kind,
					  const char *symbol, const uint64_t *work_items,
					  const uint64_t *group_size)
{
	if (!device)
		return NULL;

	struct gt_record_shape record = {
		.id = gt_range_budget(), .device = device->id, .kind = kind};
	struct gt_collect_shape *shape = NULL;

	if (work_items)
		memcpy(record.work_items, work_items, sizeof(record.work_items));
	if (group_size)
		memcpy(record.group_size, group_size, sizeof(record.group_size));
	pthread_mutex_lock(&gt_collector.lock);

	const struct name *name = intern_name(symbol && *symbol ? symbol : "(unnamed)");

	if (name) {
		record.name = name->id;
		shape = gt_table_find(shapes, &record, sizeof(record));
		if (!shape && (shape = add_shape(device, name, &record)))
			gt_bell_ring(shape);
	}
	pthread_mutex_unlock(&gt_collector.lock);
	return shape;
}
