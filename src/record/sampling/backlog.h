/*
 * Windows and launches wait here for each other, since either may lag. They leave in batches, on
 * one clock.
 */
#ifndef GT_RECORD_SAMPLING_BACKLOG_H
#define GT_RECORD_SAMPLING_BACKLOG_H

#include "base/memory.h"
#include "record/sampling/window.h"

struct gt_segments {
	struct gt_segment *items;
	size_t count, capacity;
};

/* Zeroed memory is an empty backlog. */
struct gt_backlog {
	GT_ARRAY(struct gt_window) windows;
	size_t values;
	struct gt_intervals intervals;
	int64_t newest_start_ns, gone_until_ns;
	bool foreign_clock;       /* so it may be far off */
	GT_ARRAY(int64_t) shifts; /* between the clocks, as recent windows showed them */
	int64_t aligned_windows, shift_ns;
};

void gt_backlog_add_window(struct gt_backlog *backlog, const struct gt_window *window);
/* Gives the part of its time whose windows have gone already. */
int64_t gt_backlog_add_interval(struct gt_backlog *backlog, const struct gt_interval *interval);
/* Then everything must be taken, before another interval is added. */
bool gt_backlog_is_full(const struct gt_backlog *backlog);
/* Whether windows have shown the shift between the clocks often enough to rely on it. */
bool gt_backlog_knows_clock(const struct gt_backlog *backlog);

enum gt_haste {
	GT_TAKE_BATCH, /* nothing until many windows are ready */
	GT_TAKE_READY,
	GT_TAKE_ALL,
};

/* The next windows, in order of time. */
struct gt_segments gt_backlog_take(struct gt_backlog *backlog, enum gt_haste haste);
void gt_segments_free(struct gt_segments *segments);
void gt_backlog_free(struct gt_backlog *backlog);

#endif
