/* Finishes the runs of gputally processes on this host that were killed, and removes their folders.
 */
#ifndef GT_RECORD_RECOVERY_H
#define GT_RECORD_RECOVERY_H

#include "run/runfile.h"

/* Takes a recovered run that is outside the ledger, with the path of its GT_ORDER_FILE. */
typedef void gt_deliverer(const char *order, struct gt_runfile *file);

/* A rank must keep away from the ledger, and leaves its runs to another command. */
void gt_recover_runs(bool with_ledger, gt_deliverer *deliver);
/* One folder that is not the ledger's, unless it is in use. */
void gt_recover_folder(const char *folder, gt_deliverer *deliver);

#endif
