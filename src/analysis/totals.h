/* Durations added up by name. */
#ifndef GT_ANALYSIS_TOTALS_H
#define GT_ANALYSIS_TOTALS_H

#include "run/timeline.h"

struct gt_total {
	const char *name;
	const char *module; /* of a function */
	bool asleep;
	int64_t count, shortest_ns, longest_ns;
	gt_number ns, bytes;
	gt_number squares; /* of the distances from the mean */
	gt_number idle_ns; /* of a function: in gaps; if asleep, in those that its thread ended */
};

/* Zeroed memory is empty. */
struct gt_totals {
	struct gt_total *items;
	size_t count, capacity;
	struct gt_map *positions;
	struct gt_interner names; /* for a caller whose names do not last */
	gt_number ns;
};

/* The texts are told apart by their addresses, so each must be held once, and must last. */
struct gt_total *gt_totals_add(struct gt_totals *totals, const char *name, const char *module,
			       const struct gt_span *span);
/* The same for any text. */
void gt_totals_add_time(struct gt_totals *totals, const char *name, int64_t duration_ns);
/* Most idle time first, then longest. Nothing can be added after it. */
void gt_totals_sort(struct gt_totals *totals);
void gt_totals_free(struct gt_totals *totals);

#endif
