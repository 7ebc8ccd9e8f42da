/* The counters of a plan as the hardware knows them, for a vendor's library that does not. */
#ifndef GT_BACKENDS_EVENTS_H
#define GT_BACKENDS_EVENTS_H

#include "metrics/plan/plan.h"

/* Adds "CHIP NAME BLOCK EVENT" for each counter that has an event number, unless it is there. */
void gt_list_events(struct gt_text *lines, struct gt_catalog *catalog, const struct gt_plan *plan);

#endif
