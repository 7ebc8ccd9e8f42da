/* The ledger: an index of every run, beside their files. data/schema/ledger.sql has the tables. */
#ifndef GT_STORE_LEDGER_H
#define GT_STORE_LEDGER_H

#include "core/run.h"

#define GT_LEDGER_APPLICATION 0x47544c47 /* "GTLG" */
#define GT_LEDGER_VERSION 1

struct gt_ledger;

struct gt_entry {
	int64_t id;
	const char *kind, *time, *text;
	const char *outcome; /* NULL for a run that has not ended */
	int64_t status, launches;
};

typedef void gt_entry_handler(void *context, const struct gt_entry *entry);

/* Without `create`, a ledger that does not exist yet opens as an empty one. */
struct gt_ledger *gt_ledger_open(bool create);
void gt_ledger_close(struct gt_ledger *ledger);

/* Enters a run that is being recorded in `work_folder`, and sets its id. */
int gt_ledger_begin_run(struct gt_ledger *ledger, struct gt_run *run, const char *work_folder);
/* Moves the run's file in, and gives its new path, which the caller frees. NULL on a failure. */
char *gt_ledger_end_run(struct gt_ledger *ledger, const struct gt_run *run, int64_t launches,
			const char *path);

/* Whether `word` has the form of a ledger id, "last" or "last~N". */
bool gt_ledger_is_reference(const char *word);
/* The file of such a run, which the caller frees, or NULL. */
char *gt_ledger_find_run(struct gt_ledger *ledger, const char *reference);
/* The newest `limit` entries that hold all the words, oldest first. A limit of 0 is none. */
int gt_ledger_list(struct gt_ledger *ledger, const struct gt_strings *words, int64_t limit,
		   gt_entry_handler *handle, void *context);

#endif
