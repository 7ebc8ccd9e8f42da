/* A launch that two collectors saw, since one API runs on the other, is kept once. */
#ifndef GT_STORE_TWINS_H
#define GT_STORE_TWINS_H

#include "store/runfile.h"

/* Whether the API of the first source can run on that of the second. */
typedef bool gt_runs_on(const struct gt_source *upper, const struct gt_source *lower);

/*
 * Twins have the same process, GPU, name and work items, and the lower API's starts while the
 * upper's runs. The lower one stays, with its readings, and takes over what only the upper knows.
 * Gives the number of launches that went from the program's first run, or -1.
 */
int64_t gt_join_twins(struct gt_runfile_writer *writer, struct gt_run *run, gt_runs_on *runs_on);

#endif
