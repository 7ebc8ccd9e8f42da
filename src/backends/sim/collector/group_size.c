/* Oclgrind would make groups of one item, in which nothing coalesces, as no GPU's driver does. */
#include "backends/sim/collector/group_size.h"

#include "guest/collect.h"

/* The most that ROCm chooses. */
#define USUAL_GROUP 256

/* From OpenCL's headers, which the simulator is built without. */
enum {
	SLOT_GET_QUEUE_INFO = 12,
	SLOT_GET_GROUP_INFO = 40,
	SLOT_ENQUEUE = 59,
	QUERY_DEVICE = 0x1091,
	QUERY_LARGEST_GROUP = 0x11B0,
	QUERY_REQUIRED_GROUP = 0x11B1
};

static int32_t (*get_queue_info)(void *queue, uint32_t query, size_t room, void *value,
				 size_t *size);
static int32_t (*get_group_info)(void *kernel, void *device, uint32_t query, size_t room,
				 void *value, size_t *size);
static int32_t (*enqueue_below)(void *queue, void *kernel, uint32_t dimensions,
				const size_t *offset, const size_t *global, const size_t *local,
				uint32_t wait_count, const void *waits, void *event);

/* The first dimension takes the largest size that divides it, and each later one what is left. */
static void choose(void *queue, void *kernel, uint32_t dimensions, const size_t *global,
		   size_t group[3])
{
	static bool said;
	size_t room = USUAL_GROUP;
	void *device = NULL;

	get_queue_info(queue, QUERY_DEVICE, sizeof(device), &device, NULL);
	if (!get_group_info(kernel, device, QUERY_REQUIRED_GROUP, 3 * sizeof(*group), group,
			    NULL) &&
	    group[0])
		return;
	get_group_info(kernel, device, QUERY_LARGEST_GROUP, sizeof(room), &room, NULL);
	room = room && room < USUAL_GROUP ? room : USUAL_GROUP;
	for (uint32_t axis = 0; axis < dimensions; axis++) {
		for (group[axis] = global[axis] ? room : 1; global[axis] % group[axis];)
			group[axis]--;
		room /= group[axis];
	}
	if (gt_collect_is_attached() && !__atomic_exchange_n(&said, true, __ATOMIC_RELAXED))
		gt_collect_notice(
			GT_INFO, "group-size-chosen",
			"launches with no group size got the largest that divides their work, "
			"up to %d items; a GPU's driver may choose another",
			USUAL_GROUP);
}

static int32_t enqueue(void *queue, void *kernel, uint32_t dimensions, const size_t *offset,
		       const size_t *global, const size_t *local, uint32_t wait_count,
		       const void *waits, void *event)
{
	size_t group[3] = {0};

	if (!local && kernel && global && dimensions >= 1 && dimensions <= 3) {
		choose(queue, kernel, dimensions, global, group);
		local = group;
	}
	return enqueue_below(queue, kernel, dimensions, offset, global, local, wait_count, waits,
			     event);
}

void gt_sim_choose_group_sizes(void **table)
{
	get_queue_info = (__typeof__(get_queue_info))table[SLOT_GET_QUEUE_INFO];
	get_group_info = (__typeof__(get_group_info))table[SLOT_GET_GROUP_INFO];
	enqueue_below = (__typeof__(enqueue_below))table[SLOT_ENQUEUE];
	table[SLOT_ENQUEUE] = (void *)enqueue;
}
