/* Whether a run lacks launches that its program made. Its stored notices are the record of that. */
#ifndef GT_RUN_UNDERCOUNT_H
#define GT_RUN_UNDERCOUNT_H

#include "run/model.h"

/* Whether a notice with this code says that launches are missing. */
bool gt_tells_of_undercount(const char *code);
/* The gravest such notice of the run, or NULL when its totals are whole. */
const struct gt_notice *gt_run_undercount(const struct gt_run *run);

#endif
