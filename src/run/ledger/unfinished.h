/* The ledger's runs that have begun on this host and have no end. */
#ifndef GT_RUN_LEDGER_UNFINISHED_H
#define GT_RUN_LEDGER_UNFINISHED_H

#include <stdbool.h>

#include "run/ledger/internal.h"

struct gt_unfinished {
	int64_t id, pid;
	char *folder;
};

/* `handle` may write to the ledger. */
void gt_ledger_each_unfinished(struct gt_ledger *ledger,
			       void (*handle)(const struct gt_unfinished *entry));
bool gt_ledger_is_unfinished(struct gt_ledger *ledger, int64_t id);
/* True too if the ledger cannot be read. */
bool gt_ledger_may_want_folder(struct gt_ledger *ledger, const char *folder);
/* If the run's file was moved in but never entered, moves it back to `path`. */
void gt_ledger_take_back(struct gt_ledger *ledger, int64_t id, const char *path);
/* Ends a run of which nothing is left, unless it has ended. */
void gt_ledger_give_up(struct gt_ledger *ledger, int64_t id);

#endif
