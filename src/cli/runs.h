/* What a RUN on the command line means. */
#ifndef GT_CLI_RUNS_H
#define GT_CLI_RUNS_H

#include "store/runfile.h"

/* Opens a ledger id, "last", "last~N" or a file. NULL on a failure. */
struct gt_runfile *gt_open_run(const char *word);

#endif
