/* The tables of devices, kernel names and launch shapes. Each is announced once. */

#include <stdlib.h>
#include <string.h>

#include "base/shared/symbols.h"
#include "guest/budget.h"
#include "guest/hash.h"
#include "guest/internal.h"
#include "guest/trace.h"

struct gt_collect_name {
	uint32_t id;
	uint64_t generation; /* of the control page that `fits` follows */
	bool fits[GT_FILTER_COUNT];
	char symbol[];
};

static struct gt_hash *devices, *names, *shapes;
static uint32_t device_count, name_count, shape_count;

static struct gt_collect_device *add_device(const struct gt_device_description *description)
{
	struct gt_collect_device *device =
		gt_hash_add(&devices, description->key, strlen(description->key), sizeof(*device));

	if (!device)
		return NULL;
	if (gt_config_apply(device, description->key)) {
		gt_hash_remove(&devices, device);
		return NULL;
	}
	device->id = device_count++;
	device->wakeup = gt_wakeup_find(description->key);
	gt_budget_init(device);

	struct gt_record_device record = {device->id};
	const char *texts[] = {description->key, description->vendor, description->name,
			       description->arch, description->chip};

	gt_spool_write(&gt_collector.spool, GT_RECORD_DEVICE, &record, texts);
	return device;
}

struct gt_collect_device *gt_collect_device(const struct gt_device_description *description)
{
	pthread_mutex_lock(&gt_collector.lock);

	struct gt_collect_device *device =
		gt_hash_find(devices, description->key, strlen(description->key));

	if (!device)
		device = add_device(description);
	pthread_mutex_unlock(&gt_collector.lock);
	if (device && !__atomic_load_n(&device->settled, __ATOMIC_ACQUIRE))
		gt_config_settle(device, description->key);
	return device;
}

uint32_t gt_name_id(const struct gt_collect_name *name)
{
	return name->id;
}

static struct gt_collect_name *intern_name(const char *symbol)
{
	size_t length = strlen(symbol);
	struct gt_collect_name *name = gt_hash_find(names, symbol, length);

	if (name)
		return name;
	name = gt_hash_add(&names, symbol, length, sizeof(*name) + length + 1);
	if (!name)
		return NULL;
	name->id = ++name_count;
	memcpy(name->symbol, symbol, length);
	gt_spool_write(&gt_collector.spool, GT_RECORD_NAME, &(struct gt_record_name){name->id},
		       &symbol);
	return name;
}

uint32_t gt_name_announce(const char *text)
{
	pthread_mutex_lock(&gt_collector.lock);

	const struct gt_collect_name *name = intern_name(text);

	pthread_mutex_unlock(&gt_collector.lock);
	return name ? name->id : 0;
}

static void explain_uncounted(const struct gt_collect_shape *shape)
{
	struct gt_record_caveat caveat = {shape->id, shape->device->id, GT_NOT_COLLECTED};
	const char *texts[] = {"", "the filters on kernels left it out"};

	if (!shape->uncounted)
		texts[1] = "it may wait for another process, so running it alone could hang; see "
			   "--never-count";
	gt_spool_write(&gt_collector.spool, GT_RECORD_CAVEAT, &caveat, texts);
}

/* With the lock held: decides anew for a shape that has not met this control page yet. */
static void apply_filters(struct gt_collect_shape *shape)
{
	struct gt_collect_name *name = shape->name;
	regex_t *const *filters = gt_collector.filters;
	gt_config_refresh();
	if (shape->generation == gt_collector.generation)
		return;
	for (size_t i = 0; name->generation != gt_collector.generation && i < GT_FILTER_COUNT; i++)
		name->fits[i] = filters[i] && gt_name_matches(filters[i], name->symbol);
	name->generation = gt_collector.generation;
	shape->selected = shape->device->selected &&
			  (!filters[GT_FILTER_KERNEL] || name->fits[GT_FILTER_KERNEL]);
	shape->never_count = name->fits[GT_FILTER_NEVER_COUNT];
	shape->uncounted = name->fits[GT_FILTER_UNCOUNTED] ||
			   (filters[GT_FILTER_ONLY_COUNT] && !name->fits[GT_FILTER_ONLY_COUNT]);
	__atomic_store_n(&shape->generation, gt_collector.generation, __ATOMIC_RELEASE);
	if ((shape->never_count || shape->uncounted) && shape->selected &&
	    shape->device->pass_count)
		explain_uncounted(shape);
}

static struct gt_collect_shape *add_shape(struct gt_collect_device *device,
					  struct gt_collect_name *name, const struct gt_key *key)
{
	struct gt_collect_shape *shape =
		gt_hash_add(&shapes, key, sizeof(*key),
			    sizeof(*shape) + device->pass_count * sizeof(*shape->counted));

	if (!shape)
		return NULL;
	*shape = (struct gt_collect_shape){.id = shape_count++,
					   .kind = key->kind,
					   .device = device,
					   .name = name,
					   .counted = (uint64_t *)(void *)(shape + 1)};
	gt_spool_write(&gt_collector.spool, GT_RECORD_SHAPE,
		       &(struct gt_record_shape){shape->id, *key}, NULL);
	apply_filters(shape);
	gt_wake_sampler(shape);
	return shape;
}

struct gt_collect_shape *gt_collect_shape_of_code(struct gt_collect_device *device,
						  enum gt_kind kind, const char *symbol,
						  const char *code, const uint64_t *work_items,
						  const uint64_t *group_size)
{
	if (!device)
		return NULL;

	struct gt_key key = {.source = device->id, .kind = kind, .range = gt_range_budget()};
	struct gt_collect_shape *shape = NULL;

	if (work_items)
		memcpy(key.work_items, work_items, sizeof(key.work_items));
	if (group_size)
		memcpy(key.group_size, group_size, sizeof(key.group_size));
	pthread_mutex_lock(&gt_collector.lock);

	struct gt_collect_name *name = intern_name(symbol && *symbol ? symbol : "(unnamed)");

	const struct gt_collect_name *code_name = code ? intern_name(code) : NULL;

	if (name) {
		key.name = name->id;
		key.code = code_name ? code_name->id : 0;
		shape = gt_hash_find(shapes, &key, sizeof(key));
		if (shape)
			apply_filters(shape);
		else
			shape = add_shape(device, name, &key);
	}
	pthread_mutex_unlock(&gt_collector.lock);
	return shape;
}

bool gt_collect_admit(struct gt_collect_shape *shape)
{
	if (!shape)
		return false;
	/* A back end may keep a shape for many launches. */
	if (__atomic_load_n(&shape->generation, __ATOMIC_ACQUIRE) !=
	    __atomic_load_n(&gt_collector.page->generation, __ATOMIC_RELAXED)) {
		pthread_mutex_lock(&gt_collector.lock);
		apply_filters(shape);
		pthread_mutex_unlock(&gt_collector.lock);
	}
	if (!shape->selected)
		return false;
	if (!gt_collect_has_launch_range())
		return true;

	int64_t place = __atomic_fetch_add(&gt_collector.matching_launches, 1, __ATOMIC_RELAXED) -
			gt_collector.skip;

	if (gt_collector.spool.status)
		__atomic_fetch_add(&gt_collector.spool.status->matching, 1, __ATOMIC_RELAXED);

	return place >= 0 && (gt_collector.count == GT_EVERY_LAUNCH || place < gt_collector.count);
}
