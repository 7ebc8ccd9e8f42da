/* Which kernel of one side is which of the other. */
#ifndef GT_DIFF_MATCH_H
#define GT_DIFF_MATCH_H

#include "diff/side.h"

/* Sets the `partner` of each subject that has one. */
void gt_match_sides(struct gt_side *before, struct gt_side *after);

#endif
