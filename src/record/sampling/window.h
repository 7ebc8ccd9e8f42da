/* What the attribution works on: windows of samples, and the times at which kernels ran. */
#ifndef GT_RECORD_SAMPLING_WINDOW_H
#define GT_RECORD_SAMPLING_WINDOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Samples of one pass at one interval. Each starts where the last one ended. */
struct gt_window {
	size_t pass, width; /* `width` counters in each sample */
	bool fine;
	size_t count;
	int64_t *edges; /* count + 1 rising times */
	double *values; /* count * width, each a sum over its sample */
};

/* The activity that taking one sample stirs up in an idle device, at most. */
#define GT_STIRRED_CYCLES 700

/* When one launch ran. */
struct gt_interval {
	size_t kernel; /* launches with one number count at about one rate */
	size_t site; /* what it is to the next launch, if not 0: its kernel, whatever its length */
	int64_t start_ns, end_ns;
	bool guessed;    /* it was not timed, and ran at about this time */
	bool is_other;   /* a copy, or a launch that gets no row */
	uint8_t stratum; /* set by the attribution */
};

/* Zeroed memory is an empty list. */
struct gt_intervals {
	struct gt_interval *items;
	size_t count, capacity;
};

/* A piece of the timeline: a window, and the intervals in and around it by their starts. */
struct gt_segment {
	struct gt_window window;
	struct gt_intervals intervals;
	int64_t slack_ns; /* by which their times may still be off */
	/* Nothing but the intervals ran in it. A count that lies beside one is then that one's. */
	bool is_whole;
	bool gaps_are_idle;   /* its samples are long, and its launches explain all activity */
	size_t shifts_before; /* its place in the backlog's list of clock shifts */
};

static inline int64_t gt_window_start(const struct gt_window *window)
{
	return window->edges[0];
}

static inline int64_t gt_window_end(const struct gt_window *window)
{
	return window->edges[window->count];
}

static inline int64_t gt_window_length(const struct gt_window *window)
{
	return gt_window_end(window) - gt_window_start(window);
}

static inline int64_t gt_window_overlap(const struct gt_window *window,
					const struct gt_interval *interval)
{
	int64_t from = interval->start_ns > gt_window_start(window) ? interval->start_ns
								    : gt_window_start(window);
	int64_t to =
		interval->end_ns < gt_window_end(window) ? interval->end_ns : gt_window_end(window);

	return to > from ? to - from : 0;
}

/* The sample that holds `ns`, or the nearest. */
size_t gt_window_find(const struct gt_window *window, int64_t ns);

/* Adds its samples up into one. */
void gt_window_coarsen(struct gt_window *window);
struct gt_window gt_window_copy(const struct gt_window *window);
void gt_window_free(struct gt_window *window);

#endif
