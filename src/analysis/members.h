/* The kernels whose launches make up a row. */
#ifndef GT_ANALYSIS_MEMBERS_H
#define GT_ANALYSIS_MEMBERS_H

#include "base/map.h"
#include "run/model.h"

struct gt_member {
	int64_t kernel;
	double launches;
	bool counted;
};

/* Zeroed memory is none. */
struct gt_members {
	struct gt_member *items;
	size_t count, capacity;
	struct gt_map *positions;
};

static inline void gt_members_add(struct gt_members *members, const struct gt_launch *launch)
{
	int64_t kernel = (int64_t)launch->kernel;
	size_t position = 0;

	/* Most rows have one kernel, and need no map. */
	if (members->count && members->items[0].kernel != kernel)
		position =
			gt_map_number(&members->positions, &kernel, sizeof(kernel), members->count);
	if (position == members->count)
		GT_PUSH(*members)->kernel = kernel;
	if (!(launch->flags & GT_LAUNCH_REPEAT))
		members->items[position].launches += (double)(1 + launch->copies);
	members->items[position].counted |= launch->reading_count > 0;
}

static inline void gt_members_free(struct gt_members *members)
{
	gt_map_free(&members->positions, NULL);
	free(members->items);
}

#endif
