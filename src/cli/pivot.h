/* `report --pivot`. */
#ifndef GT_CLI_PIVOT_H
#define GT_CLI_PIVOT_H

#include "cli/presentation.h"

/* Shows the runs, or with none the last, against `presentation->pivot`. Returns as gt_present(). */
int gt_present_pivot(struct gt_presentation *presentation, const struct gt_strings *runs);

#endif
