/* Which kernel of one side is which of the other. */
#ifndef GT_ANALYSIS_DIFF_MATCH_H
#define GT_ANALYSIS_DIFF_MATCH_H

#include "analysis/diff/side.h"

/* Makes the kernel `old` of one side and `new` of the other one kernel. Each is a name or a part of
 * one. */
int gt_pair_renamed(struct gt_side *before, const char *old, struct gt_side *after,
		    const char *new);
/* Sets the `partner` of each subject that has one. */
void gt_match_sides(struct gt_side *before, struct gt_side *after);

/* What the shapes of one kernel share, on both sides. */
struct gt_key gt_kernel_key(struct gt_interner *names, const struct gt_subject *subject);

#endif
