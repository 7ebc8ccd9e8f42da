/* Several runs as one: the files of a job's ranks, or repeats of one program. */
#ifndef GT_STORE_MERGE_H
#define GT_STORE_MERGE_H

#include "store/runfile.h"

struct gt_merge;

/* `path` must be new. */
struct gt_merge *gt_merge_begin(const char *path, size_t file_count);
/* Copies the run in. The file can then be closed, so any number may be merged. */
int gt_merge_add(struct gt_merge *merge, struct gt_runfile *file);
int gt_merge_finish(struct gt_merge *merge);
/* Accepts NULL. */
void gt_merge_close(struct gt_merge *merge);

#endif
