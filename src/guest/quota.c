/*
 * --per-kernel: each shape gets every pass once, and then the rest of its launches. Changing the
 * pass can cost as much as tens of counted launches, so beyond a few free changes a shape must wait
 * until no other shape has a use for the current pass.
 */
#include "guest/budget.h"
#include "guest/internal.h"

#define PATIENCE_IN_LAUNCHES 4
#define MANY_LAUNCHES 20
/* With --per-kernel all, a pass is kept until it has this many times the launches of another. */
#define LEAD_FACTOR 8

static uint64_t limit(void)
{
	return gt_collector.per_kernel < 0 ? UINT64_MAX : (uint64_t)gt_collector.per_kernel;
}

bool gt_quota_allows(const struct gt_collect_shape *shape, size_t pass)
{
	if (shape->never_count || shape->uncounted ||
	    (gt_collector.only_pass != GT_UNKNOWN && (int64_t)pass != gt_collector.only_pass))
		return false;
	/* Only a single kernel can be replayed. */
	if (shape->kind != GT_KERNEL && shape->device->passes[pass].replays > 1)
		return false;
	return shape->counted[pass] < limit();
}

/* Of the passes that have been counted least, the current one or the next after it. */
static int neediest_pass(const struct gt_collect_shape *shape)
{
	const struct gt_collect_device *device = shape->device;
	int neediest = GT_NO_PASS;

	for (size_t step = 0; step < device->pass_count; step++) {
		size_t pass = (device->current_pass + step) % device->pass_count;

		if (gt_quota_allows(shape, pass) &&
		    (neediest == GT_NO_PASS || shape->counted[pass] < shape->counted[neediest]))
			neediest = (int)pass;
	}
	return neediest;
}

static bool was_never_counted(const struct gt_collect_shape *shape)
{
	for (size_t pass = 0; pass < shape->device->pass_count; pass++)
		if (shape->counted[pass])
			return false;
	return true;
}

static bool may_switch(struct gt_collect_shape *shape)
{
	struct gt_collect_device *device = shape->device;

	/* A first launch may be the only one. */
	if (was_never_counted(shape))
		return true;
	if (device->free_switches) {
		device->free_switches--;
		return true;
	}
	if (shape->useful_counts_seen != device->useful_counts)
		shape->launches_waited = 0;
	/* In a loop of many kernels, one round shows it. */
	return ++shape->launches_waited >=
	       (device->launches_since_useful >= MANY_LAUNCHES ? 2 : PATIENCE_IN_LAUNCHES);
}

static int choose(struct gt_collect_shape *shape, bool *useful)
{
	const struct gt_collect_device *device = shape->device;
	int neediest = neediest_pass(shape), current = (int)device->current_pass;

	if (neediest == GT_NO_PASS || device->switches_freely)
		return neediest;

	uint64_t least = shape->counted[neediest];
	uint64_t enough = !least ? 1 : limit() == UINT64_MAX ? LEAD_FACTOR * least : limit();
	bool can_stay =
		shape->kind == device->current_kind && gt_quota_allows(shape, (size_t)current);

	if (can_stay && shape->counted[current] < enough)
		return current;
	if (may_switch(shape) || (!can_stay && limit() == UINT64_MAX))
		return neediest;
	*useful = false;
	return can_stay ? current : GT_NO_PASS;
}

bool gt_quota_is_open(const struct gt_collect_shape *shape)
{
	return neediest_pass(shape) != GT_NO_PASS;
}

int gt_quota_choose(struct gt_collect_shape *shape)
{
	struct gt_collect_device *device = shape->device;
	bool useful = true;
	int pass = choose(shape, &useful);

	device->launches_since_useful++;
	if (pass != GT_NO_PASS && useful) {
		device->useful_counts++;
		device->launches_since_useful = 0;
		shape->launches_waited = 0;
	}
	shape->useful_counts_seen = device->useful_counts;
	return pass;
}
