/* Finds or announces the track for a thing. Tracks last as long as the layout. */
#ifndef GT_TRACKS_LAYOUT_H
#define GT_TRACKS_LAYOUT_H

#include "tracks/tracks.h"

/* Start with the first two fields. */
struct gt_layout {
	const struct gt_timeline *timeline;
	const struct gt_track_sink *sink;
	struct gt_map *rows;
	uint64_t track_count;
};

const struct gt_track *gt_layout_thread(struct gt_layout *layout, int64_t pid, int64_t thread);
const struct gt_track *gt_layout_counter(struct gt_layout *layout, size_t device, const char *name,
					 const char *unit);
/* Spans must come in order of start. One that overlaps another gets a further track. */
const struct gt_track *gt_layout_place(struct gt_layout *layout, const struct gt_span *span);
void gt_layout_free(struct gt_layout *layout);

#endif
