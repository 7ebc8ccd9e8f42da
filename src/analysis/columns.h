/* Which metrics a summary shows, and their gauges on each source. For this room alone. */
#ifndef GT_ANALYSIS_COLUMNS_H
#define GT_ANALYSIS_COLUMNS_H

#include "analysis/group.h"

struct gt_columns {
	struct gt_strings names;
	struct gt_catalog *portable;
	struct gt_estimates *estimates;
	GT_ARRAY(struct gt_gauges) by_source;
};

/* Fills `summary->columns`. Release with gt_columns_free(), also after a failure. */
int gt_columns_init(struct gt_columns *columns, struct gt_summary *summary,
		    const struct gt_view *view);
void gt_columns_free(struct gt_columns *columns);

#endif
