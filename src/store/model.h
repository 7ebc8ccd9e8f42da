/* The run model to and from its tables, and the joins that finish a run file. For this room. */
#ifndef GT_STORE_MODEL_H
#define GT_STORE_MODEL_H

#include "core/run.h"
#include "store/sql.h"

/* Kernels below `first_kernel` are taken to be saved already. */
int gt_model_save(sqlite3 *database, const struct gt_run *run, size_t first_kernel);
int gt_model_load(sqlite3 *database, struct gt_run *run);
/* Fails with a message that the run file is damaged in `part`. */
int gt_model_damaged(sqlite3 *database, const char *part);

/* A graph lasts from its first kernel's start to its last one's end. Takes in ids from `first` on.
 */
int gt_time_graphs(sqlite3 *database, int64_t first);
/* Once that has seen all launches. A graph with no kernel never ran. */
int gt_drop_empty_graphs(sqlite3 *database);
int gt_join_attempts(sqlite3 *database, struct gt_run *run);

#endif
