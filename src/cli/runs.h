/* What a RUN on the command line means. */
#ifndef GT_CLI_RUNS_H
#define GT_CLI_RUNS_H

#include "run/runfile.h"

/* Opens a ledger id, "last", "last~N", a run file, or what `import` reads. NULL on a failure. */
struct gt_runfile *gt_open_run(const char *word);

bool gt_is_run_file(const char *path);
/* Whether the word names a file or folder that is no run file. */
bool gt_is_foreign(const char *word);

#endif
