/* For a message about a filter that matched nothing. */
#ifndef GT_RUN_KERNEL_NAMES_H
#define GT_RUN_KERNEL_NAMES_H

#include "run/model.h"

/* "add, sub, mul": the first few, shortened. The caller frees it. */
char *gt_run_kernel_names(const struct gt_run *run);

#endif
