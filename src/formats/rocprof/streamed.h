/*
 * Streamed counters (SPM): each instance's count in each of many short intervals. A launch's value
 * is the sum of them all, and they come in any order.
 */
#ifndef GT_FORMATS_ROCPROF_STREAMED_H
#define GT_FORMATS_ROCPROF_STREAMED_H

#include "formats/in/sink.h"

/* Zeroed memory is empty. */
struct gt_streamed {
	GT_ARRAY(struct gt_streamed_launch) launches;
	struct gt_map *positions;
	struct gt_interner names;
	size_t sum_count;
};

/* `counter` may end in its instance, as "SQ_WAVES[XCC: 0, SE: 1]". */
int gt_streamed_add(struct gt_streamed *streamed, struct gt_sink *sink,
		    const struct gt_imported_launch *imported, const char *counter,
		    gt_number value);
/* Hands the launches to the sink, unless `failed`, and releases them. */
int gt_streamed_finish(struct gt_streamed *streamed, struct gt_sink *sink, bool failed);

#endif
