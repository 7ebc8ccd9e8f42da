/* The run model to and from its tables, and the join that finishes a run file. For this room. */
#ifndef GT_STORE_MODEL_H
#define GT_STORE_MODEL_H

#include "core/run.h"
#include "store/sql.h"

/* Kernels below `first_kernel` are taken to be saved already. */
int gt_model_save(sqlite3 *database, const struct gt_run *run, size_t first_kernel);
int gt_model_load(sqlite3 *database, struct gt_run *run);
/* Fails with a message that the run file is damaged in `part`. */
int gt_model_damaged(sqlite3 *database, const char *part);

int gt_join_attempts(sqlite3 *database, struct gt_run *run);

#endif
