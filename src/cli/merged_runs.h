/* Several RUNs on the command line, as one. */
#ifndef GT_CLI_MERGED_RUNS_H
#define GT_CLI_MERGED_RUNS_H

#include "store/runfile.h"

/* Merges the runs into a new run file at `path`. */
int gt_merge_runs(const struct gt_strings *words, const char *path);
/* No word is the last run. Several are merged, in a file that goes when it is closed. */
struct gt_runfile *gt_open_runs(const struct gt_strings *words);

#endif
