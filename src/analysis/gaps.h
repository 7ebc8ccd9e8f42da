/* When each device was idle, and why. */
#ifndef GT_ANALYSIS_GAPS_H
#define GT_ANALYSIS_GAPS_H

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

struct gt_idle_time {
	struct gt_device_use *devices; /* one for each of the run's */
	GT_ARRAY(struct gt_gap) gaps;  /* the longest, in that order */
};

/* The cause with the largest share. */
enum gt_idle_cause gt_main_cause(const int64_t causes[GT_IDLE_CAUSE_COUNT]);

struct gt_gap_finder;

/* It fills the gaps, and the devices, whose first and last times must be set. */
struct gt_gap_finder *gt_gap_finder_open(const struct gt_run *run, struct gt_idle_time *idle);
/* Takes every span, in order of start. Gives the length of the gap that it ends, or 0. */
int64_t gt_gap_finder_add(struct gt_gap_finder *finder, const struct gt_span *span);
/* Whether some device is in a gap at a time no earlier than the start of the last span. */
bool gt_gap_finder_is_idle(const struct gt_gap_finder *finder, int64_t at_ns);
void gt_gap_finder_close(struct gt_gap_finder *finder);

/* Goes through the timeline again for what the CPU did in each of the longest gaps. */
int gt_gaps_explain(struct gt_timeline *timeline, struct gt_idle_time *idle);

static inline size_t gt_span_device(const struct gt_run *run, const struct gt_span *work)
{
	return run->sources.items[work->source].device;
}

#endif
