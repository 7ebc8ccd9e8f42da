/* How often the program entered the range that a row's launches lie in. For this room alone. */
#ifndef GT_ANALYSIS_OCCURRENCES_H
#define GT_ANALYSIS_OCCURRENCES_H

#include "run/model.h"

/* Zeroed memory knows none. */
struct gt_occurrences {
	const struct gt_run *run;
	int64_t *of_selected; /* for each process: those of the ranges that --range names */
	bool *uses;           /* for each source and process, whether it launched there */
};

/* They stay unknown where launches are left out from within ranges. `pattern` may be NULL. */
void gt_occurrences_open(struct gt_occurrences *occurrences, const struct gt_run *run,
			 const char *pattern);
void gt_occurrences_see(struct gt_occurrences *occurrences, const struct gt_launch *launch);
/* `process` may be GT_UNKNOWN for all, and `range` NULL for those that --range names. Or
 * GT_UNKNOWN. */
int64_t gt_occurrences_count(const struct gt_occurrences *occurrences, size_t source,
			     int64_t process, const int64_t *range);
void gt_occurrences_close(struct gt_occurrences *occurrences);

#endif
