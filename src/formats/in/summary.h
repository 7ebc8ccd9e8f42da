/*
 * A kernel of which a file gives only a count, with means and perhaps extremes. It becomes that
 * many launches, whose values are filled in to match, and are marked as estimates.
 */
#ifndef GT_FORMATS_IN_SUMMARY_H
#define GT_FORMATS_IN_SUMMARY_H

#include "formats/in/sink.h"

/* The extremes may be NAN. */
struct gt_aggregate {
	struct gt_quantity *quantity; /* NULL for the duration in ns */
	gt_number mean, min, max;
};

/* Zeroed memory is one with no aggregates. */
struct gt_aggregates {
	GT_ARRAY(struct gt_aggregate) list;
};

/* Adds the launches, and empties `aggregates`. The last launch, if there is one, is left open. */
int gt_add_summarised(struct gt_sink *sink, const struct gt_imported_launch *imported,
		      int64_t launches, struct gt_aggregates *aggregates);

#endif
