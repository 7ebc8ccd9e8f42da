/* Which metrics a summary shows, and their formulas on each source. For this room alone. */
#ifndef GT_ANALYSIS_COLUMNS_H
#define GT_ANALYSIS_COLUMNS_H

#include "analysis/group.h"
#include "run/runfile.h"

struct gt_columns {
	struct gt_strings names;
	size_t shown;
	struct gt_catalogs catalogs; /* the portable one, and each source's */
	struct gt_catalog *portable;
	struct gt_estimates *estimates;
	struct gt_slowdown *slowdowns;
	GT_ARRAY(struct gt_bound_metrics) by_source;
};

/* Release with gt_columns_free(), also after a failure. `unlisted` follow those that are shown. */
int gt_columns_init(struct gt_columns *columns, struct gt_runfile *file,
		    const struct gt_strings *wanted, const struct gt_strings *unlisted);
void gt_columns_free(struct gt_columns *columns);

#endif
