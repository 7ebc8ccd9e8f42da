/* A run's timeline as viewers want it: tracks, and on each of them slices that nest. */
#ifndef GT_FORMATS_OUT_VIEWER_VIEWER_H
#define GT_FORMATS_OUT_VIEWER_VIEWER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum gt_viewer_track_kind {
	GT_TRACK_GROUP, /* a process or a device */
	GT_TRACK_THREAD,
	GT_TRACK_OTHER,
	GT_TRACK_COUNTER
};

/* What is no process or thread has a pid or a tid above those of Linux. */
struct gt_viewer_track {
	enum gt_viewer_track_kind kind;
	uint64_t id, group; /* from 1 */
	int64_t pid, tid;
	const char *name, *unit;
};

struct gt_slice_detail {
	const char *key;
	const char *text; /* NULL for a number */
	int64_t number;
};

struct gt_slice {
	const char *name, *category;
	int64_t start_ns;
	int64_t duration_ns; /* GT_UNKNOWN: it lasts until end() is called for its track */
	bool instant;
	uint64_t flow; /* the same for a call and its work, or 0 */
	/* For work: the thread of its call, and a moment in that call. */
	const struct gt_viewer_track *caller;
	int64_t called_ns;
	struct gt_slice_detail details[12];
	size_t detail_count;
};

/* A track comes before its use. Slices of one track come in order of start. */
struct gt_viewer {
	void *context;
	void (*track)(void *context, const struct gt_viewer_track *track);
	void (*slice)(void *context, const struct gt_viewer_track *track,
		      const struct gt_slice *slice);
	void (*end)(void *context, const struct gt_viewer_track *track, int64_t at_ns);
	void (*count)(void *context, const struct gt_viewer_track *track, int64_t at_ns,
		      double value);
};

#endif
