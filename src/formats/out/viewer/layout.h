/* Finds or announces the track for a thing. Tracks last as long as the layout. */
#ifndef GT_FORMATS_OUT_VIEWER_LAYOUT_H
#define GT_FORMATS_OUT_VIEWER_LAYOUT_H

#include "formats/out/viewer/viewer.h"
#include "run/timeline.h"

enum gt_row_role {
	GT_ROW_PROCESS,
	GT_ROW_DEVICE,
	GT_ROW_THREAD,
	GT_ROW_RANGES,
	GT_ROW_STACKS,
	GT_ROW_QUEUE,
	GT_ROW_EXTRA
};

/* The row that a span is drawn in. A picture in which slices cannot nest keeps ranges apart. */
struct gt_timeline_row {
	int64_t role, process, source, number; /* the number of a queue or a thread */
} gt_layout_row(const struct gt_span *span, bool nests);

/* Start with the first two fields. */
struct gt_layout {
	const struct gt_timeline *timeline;
	const struct gt_viewer *viewer;
	struct gt_map *rows;
	uint64_t track_count;
};

const struct gt_viewer_track *gt_layout_thread(struct gt_layout *layout, int64_t pid,
					       int64_t thread);
/* Always a new one. It takes `name`, and `unit` must last as long as the track is used. */
const struct gt_viewer_track *gt_layout_on_device(struct gt_layout *layout, size_t device,
						  enum gt_viewer_track_kind kind, char *name,
						  const char *unit);
/* Spans must come in order of start. One that overlaps another gets a further track. */
const struct gt_viewer_track *gt_layout_place(struct gt_layout *layout, const struct gt_span *span);
void gt_layout_free(struct gt_layout *layout);

/* counters.c. What was sampled before `from_ns` is left out. */
int gt_layout_add_counters(struct gt_layout *layout, int64_t from_ns);

#endif
