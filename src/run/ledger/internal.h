/* Shared by the ledger's files alone. */
#ifndef GT_RUN_LEDGER_INTERNAL_H
#define GT_RUN_LEDGER_INTERNAL_H

#include <sqlite3.h>
#include <stdbool.h>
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

/* folder.c */

#define GT_KEPT_OUTSIDE                                                                            \
	"gputally-run-" /* starts the name of a file that the folder had no room for */

int gt_ledger_create_file(const char *folder, const char *path);
int gt_ledger_write_file(const char *path, const char *text);
void gt_ledger_keep_private(const char *folder, bool every_file);
/* From an entry's `file`. NULL unless that is a name which we give. The caller frees it. */
char *gt_ledger_path(const struct gt_ledger *ledger, const char *name);
/* What to add to a message that `path` cannot be used, or "". */
const char *gt_ledger_remedy(const char *path);
bool gt_ledger_is_cramped(const struct gt_ledger *ledger);

/* copies.c */

/* The caller frees it. */
char *gt_ledger_copy_path(const struct gt_ledger *ledger, int64_t id, const char *time);
/* Writes those that are missing. */
int gt_ledger_keep_copies(struct gt_ledger *ledger);
/* Gives their number or -1. Those whose id was taken are in the temporary table `renumbered`. */
int gt_ledger_restore_copies(struct gt_ledger *ledger);
/* After the notes are restored: brings the copies in line with the new ids. */
int gt_ledger_renew_copies(struct gt_ledger *ledger);

/* Enters the copies that the database lacks, and gives their number or -1. Enter all else first. */
int gt_ledger_restore_notes(struct gt_ledger *ledger);
/*
 * Enters and copies anew, without secrets, the notes that meet an SQL condition. With `detach` they
 * lose their links to what the table `doomed` lists. A transaction is open.
 */
int gt_ledger_rewrite_notes(struct gt_ledger *ledger, const char *condition, bool detach);
/* Leaves no bytes of removed rows in the database. */
int gt_ledger_wipe(struct gt_ledger *ledger);
/* Says that the ledger is large, if it is and that was not said in the last day. */
void gt_ledger_hint_daily(struct gt_ledger *ledger);

/* Release 0.1 stored secrets, so an entry's text, labels and words are read through these. */
#define GT_SHOWN_TEXT "iif(kind = 'run', redact_line(text), redact_text(text))"
#define GT_SHOWN_LABEL "iif(kind = 'tag', redact_value(key, value), redact_text(value))"
#define GT_SHOWN_WORDS(id)                                                                         \
	"redact_text(ifnull((SELECT replace(body, subject.text, redact_line(subject.text))"        \
	" FROM entries AS subject WHERE subject.id = " id " AND subject.kind = 'run'), body))"

#endif
