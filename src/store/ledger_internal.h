/* Shared by the ledger's files alone. */
#ifndef GT_STORE_LEDGER_INTERNAL_H
#define GT_STORE_LEDGER_INTERNAL_H

#include "store/ledger.h"
#include "store/sql.h"

struct gt_ledger {
	char *folder;
	sqlite3 *database;
};

#endif
