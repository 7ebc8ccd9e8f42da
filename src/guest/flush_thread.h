/*
 * A thread that harvests for a program that makes no call: on a timer, so that a kill loses little
 * and --stall sees progress, and at the program's exit.
 */
#ifndef GT_GUEST_FLUSH_THREAD_H
#define GT_GUEST_FLUSH_THREAD_H

#include <stdbool.h>

struct gt_flushable {
	/* Records what has ended, and says whether anything is left. */
	bool (*harvest)(void *subject, bool exiting);
	void *subject;
	struct gt_flushable *prev, *next;
};

/* Call it once the driver has started, so that the last harvest comes before the driver's end. */
void gt_flush_thread_add(struct gt_flushable *flushable);
void gt_flush_thread_remove(struct gt_flushable *flushable);

/* Has it harvest now, and does not wait for that. */
void gt_flush_thread_wake(void);

#endif
