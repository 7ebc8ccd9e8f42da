/* Whether a run lacks launches that its program made. Its stored notices are the record of that. */
#ifndef GT_RUN_UNDERCOUNT_H
#define GT_RUN_UNDERCOUNT_H

#include "run/model.h"

/* The gravest notice that data/undercount.yaml lists, or NULL when the totals are whole. */
const struct gt_notice *gt_run_undercount(const struct gt_run *run);

#endif
