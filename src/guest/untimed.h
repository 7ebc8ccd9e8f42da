/*
 * Which launches go untimed, where to stamp each would slow the program. Stretches in which all are
 * timed take turns with pauses. Nothing here reads a clock or takes a lock.
 */
#ifndef GT_GUEST_UNTIMED_H
#define GT_GUEST_UNTIMED_H

#include "guest/collect.h"

/* One for a device. Set `stamp_ns`, and leave the rest zeroed. */
struct gt_duty_cycle {
	int64_t stamp_ns; /* what the timing of one launch costs; 0 times them all */
	int64_t due_ns;   /* when the launches so far should have ended */
	int64_t elapsed_ns, length_ns, stamps; /* of the current stretch or pause */
	bool in_pause;
	unsigned seed;
};

void gt_recent_times_add(struct gt_recent_times *recent, int64_t duration_ns);
/* Call for each launch: whether it may go untimed. */
bool gt_duty_cycle_skips(struct gt_duty_cycle *cycle, const struct gt_recent_times *recent,
			 int64_t now_ns);

/*
 * Guesses when untimed launches of one queue ran, between two known times. Each comes with the time
 * of its call as its start, and its usual duration. `to_ns` may be GT_UNKNOWN.
 */
void gt_place_untimed(struct gt_record_launch *launches, size_t count, int64_t from_ns,
		      int64_t to_ns);

#endif
