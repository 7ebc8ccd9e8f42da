/* What a timeline comes to: when each device was busy, why it was idle, and where time went. */
#ifndef GT_ANALYSIS_OVERVIEW_H
#define GT_ANALYSIS_OVERVIEW_H

#include "analysis/gaps.h"
#include "analysis/totals.h"

struct gt_overview {
	struct gt_timeline *timeline;
	int64_t origin_ns; /* the start of the first span */
	struct gt_idle_time idle;
	struct gt_totals calls, copies, ranges, functions;
	int64_t launches, linked_launches, samples;
	bool filtered; /* launches were left out, and their time counts as idle */
};

struct gt_overview *gt_overview_open(struct gt_runfile *file);
/* Accepts NULL. */
void gt_overview_close(struct gt_overview *overview);

#endif
