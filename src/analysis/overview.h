/* What a timeline comes to: when each device was busy, why it was idle, and where time went. */
#ifndef GT_ANALYSIS_OVERVIEW_H
#define GT_ANALYSIS_OVERVIEW_H

#include "run/timeline.h"

#define GT_LONGEST_GAPS 10

/* A gap is shared out by what the thread that ended it was doing. */
enum gt_idle_cause {
	GT_IDLE_HOST,    /* it was outside the API: computing, reading or asleep */
	GT_IDLE_CALLS,   /* in other calls of the API */
	GT_IDLE_WAITS,   /* still in a wait, though this device had nothing left to do */
	GT_IDLE_LAUNCH,  /* in the call that made the next work */
	GT_IDLE_QUEUED,  /* that call had returned, and the work had not begun */
	GT_IDLE_UNKNOWN, /* the call is not known */
	GT_IDLE_CAUSE_COUNT
};

extern const char *const gt_idle_cause_names[GT_IDLE_CAUSE_COUNT];

/* From the start of a device's first launch or copy to the end of its last. */
struct gt_device_use {
	int64_t first_ns, last_ns; /* GT_UNKNOWN for a device with no work */
	int64_t busy_ns, idle_ns, gap_count;
	int64_t causes[GT_IDLE_CAUSE_COUNT];
};

struct gt_gap {
	size_t device;
	int64_t start_ns, duration_ns;
	int64_t causes[GT_IDLE_CAUSE_COUNT];
	struct gt_span next; /* the work that ended it */
	/* The rest is about the thread of that work's call, and NULL or GT_UNKNOWN without one. */
	const char *range; /* the innermost that covers most of the gap */
	const char *call;  /* the one that took most of it, over all its uses */
	int64_t call_ns;
	int64_t frame; /* the deepest that over half of the samples share */
	int64_t samples, frame_samples, asleep_samples;
};

struct gt_total {
	const char *name;
	const char *module; /* of a function */
	int64_t count;
	gt_number ns, longest_ns, bytes;
	gt_number idle_ns; /* of a function: in gaps; if asleep, in those that its thread ended */
	bool asleep;
};

struct gt_totals {
	struct gt_total *items; /* longest first; functions by their idle time */
	size_t count, capacity;
	struct gt_map *positions;
};

struct gt_overview {
	struct gt_timeline *timeline;
	int64_t origin_ns;             /* the start of the first span */
	struct gt_device_use *devices; /* one for each of the run's */
	GT_ARRAY(struct gt_gap) gaps;  /* the longest, in that order */
	struct gt_totals calls, copies, ranges, functions;
	int64_t launches, linked_launches, samples;
	bool filtered; /* launches were left out, and their time counts as idle */
};

struct gt_overview *gt_overview_open(struct gt_runfile *file);
/* Accepts NULL. */
void gt_overview_close(struct gt_overview *overview);

/* The cause with the largest share. */
enum gt_idle_cause gt_main_cause(const int64_t causes[GT_IDLE_CAUSE_COUNT]);

#endif
