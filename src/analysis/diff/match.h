/* Which kernel of one side is which of the other. */
#ifndef GT_ANALYSIS_DIFF_MATCH_H
#define GT_ANALYSIS_DIFF_MATCH_H

#include "analysis/diff/side.h"

/* Sets the `partner` of each subject that has one. */
void gt_match_sides(struct gt_side *before, struct gt_side *after);

/* What the shapes of one kernel share, on both sides. */
struct gt_key gt_kernel_key(struct gt_interner *names, const struct gt_subject *subject);

#endif
