/* What the ledger knows that bears on a run. Both do nothing with no ledger. */
#ifndef GT_CLI_RECALL_H
#define GT_CLI_RECALL_H

#include "run/ledger/internal.h"
#include "run/model.h"

/* Says whether it warned of the recipe. */
bool gt_recall_before(struct gt_ledger *ledger, const struct gt_run *run);
/* For a judged run that went wrong. */
void gt_recall_after(struct gt_ledger *ledger, const struct gt_run *run, bool has_warned);

#endif
