/* Shared by the ledger's files alone. */
#ifndef GT_RUN_LEDGER_INTERNAL_H
#define GT_RUN_LEDGER_INTERNAL_H

#include <sqlite3.h>
#include <stdint.h>

struct gt_device;
struct gt_labels;

struct gt_ledger {
	char *folder;
	sqlite3 *database;
	sqlite3_stmt *labels_of_entry; /* prepared at its first use */
};

/* A transaction. The second commits it unless `failed`, and gives -1 if either did. */
int gt_ledger_start(struct gt_ledger *ledger);
int gt_ledger_settle(struct gt_ledger *ledger, int failed);

/* Files the labels of an entry, and makes them and `words` what a search finds it by. */
int gt_ledger_index(struct gt_ledger *ledger, int64_t id, const struct gt_labels *labels,
		    const char *words);
void gt_labels_add_device(struct gt_labels *labels, const struct gt_device *device);

#endif
