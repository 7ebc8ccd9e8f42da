/*
 * A thread that harvests for a program that makes no call: on a timer, so that a kill loses little
 * and --stall sees progress, and at the program's exit.
 */
#ifndef GT_COLLECT_TENDER_H
#define GT_COLLECT_TENDER_H

#include <stdbool.h>

struct gt_tended {
	/* Records what has ended, and says whether anything is left. */
	bool (*harvest)(void *subject, bool exiting);
	void *subject;
	struct gt_tended *prev, *next;
};

/* Call it once the driver has started, so that the last harvest comes before the driver's end. */
void gt_tender_add(struct gt_tended *tended);
void gt_tender_remove(struct gt_tended *tended);

#endif
