/* Several RUNs on the command line, as one. */
#ifndef GT_CLI_MERGED_RUNS_H
#define GT_CLI_MERGED_RUNS_H

#include "run/recorder.h"
#include "run/runfile.h"

/* Merges them, whatever they are. */
struct gt_runfile *gt_merge_runs(const struct gt_strings *words, enum gt_entry_time ledger);
/* No word is the last run. Several are merged, in a file that goes when it is closed. */
struct gt_runfile *gt_open_runs(const struct gt_strings *words);

#endif
