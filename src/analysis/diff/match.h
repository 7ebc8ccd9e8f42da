/* Which kernel of one side is which of the other. */
#ifndef GT_ANALYSIS_DIFF_MATCH_H
#define GT_ANALYSIS_DIFF_MATCH_H

#include "analysis/diff/side.h"

/* Sets the `partner` of each subject that has one. */
void gt_match_sides(struct gt_side *before, struct gt_side *after);

#endif
