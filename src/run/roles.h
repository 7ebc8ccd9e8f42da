/* Where one API runs on another, two sources see the same launches. For this room. */
#ifndef GT_RUN_ROLES_H
#define GT_RUN_ROLES_H

#include "run/model.h"

enum gt_source_role {
	GT_NO_ROLE,
	GT_UPPER,
	GT_LOWER
};

enum gt_source_role gt_role_of(const struct gt_run *run, size_t source);

#endif
