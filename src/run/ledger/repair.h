/* Rebuilds the ledger from its run files and the copies of its other entries. */
#ifndef GT_RUN_LEDGER_REPAIR_H
#define GT_RUN_LEDGER_REPAIR_H

#include "base/text.h"
#include "run/runfile.h"

struct gt_repair {
	char *set_aside; /* where a damaged database now is, or NULL */
	int64_t run_files, notes_restored, others_restored;
	int64_t redacted;             /* run files that had secrets in them */
	struct gt_strings unreadable; /* why, for each run file that is */
};

/* A sound ledger keeps all that it has, and gains what it had lost. Stored secrets are removed. */
int gt_ledger_repair(struct gt_repair *repair, gt_run_judge *judge);

#endif
