/* Other programs on a device whose counters see every process. */
#ifndef GT_RECORD_NEIGHBOURS_H
#define GT_RECORD_NEIGHBOURS_H

#include "record/targets.h"

/* Start with the first two fields. */
struct gt_neighbours {
	const struct gt_targets *targets;
	struct gt_run *run;
	/* The devices on which launches may be counted. */
	GT_ARRAY(struct gt_watched_device {
		const struct gt_source *source; /* the machine's */
		long busy_percent;              /* before the program started */
		bool is_marked;
	})
	devices;
	struct gt_device_users at_start, at_last_look;
	size_t sources_seen;
	int64_t look_at;
};

/* Call it before the program starts. */
void gt_neighbours_start(struct gt_neighbours *neighbours);
/* Looks again when that is due, and marks the counts of a device that the program shares. */
void gt_neighbours_update(struct gt_neighbours *neighbours);
void gt_neighbours_free(struct gt_neighbours *neighbours);

#endif
