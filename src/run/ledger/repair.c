#include "run/ledger/repair.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "run/ledger/internal.h"
#include "run/ledger/ledger.h"
#include "run/redaction.h"
#include "run/sql.h"

/* A database that is only busy, or not ours to read, is not damaged. */
static bool is_damaged(const char *path)
{
	sqlite3 *database = access(path, F_OK) ? NULL : gt_sql_open(path, SQLITE_OPEN_READWRITE);

	if (!database)
		return false;

	sqlite3_stmt *check = gt_sql_prepare(database, "PRAGMA integrity_check(1)");
	bool damaged = gt_sql_step(check) > 0 ? !gt_same(gt_sql_text(check, 0), "ok")
					      : sqlite3_errcode(database) == SQLITE_CORRUPT ||
							sqlite3_errcode(database) == SQLITE_NOTADB;

	sqlite3_finalize(check);
	sqlite3_close(database);
	return damaged;
}

/* What was entered by a release that kept no copies may still be readable. */
static void salvage(char *folder, const char *path)
{
	struct gt_ledger damaged = {.folder = folder,
				    .database = gt_sql_open(path, SQLITE_OPEN_READONLY)};

	if (!damaged.database)
		return;
	gt_sql_add_redaction(damaged.database);
	gt_ledger_keep_copies(&damaged);
	sqlite3_close(damaged.database);
}

static int set_aside_if_damaged(struct gt_repair *repair, char *folder)
{
	GT_AUTO_FREE char *path = gt_format("%s/ledger.db", folder),
			  *journal = gt_format("%s-journal", path);
	int failed = 0;

	if (is_damaged(path)) {
		salvage(folder, path);
		repair->set_aside = gt_format("%s.damaged-%s", path, gt_timestamp(time(NULL)).text);
		if (rename(path, repair->set_aside))
			failed = gt_fail("cannot move %s away: %s", path, strerror(errno));
		else
			unlink(journal);
	}
	return failed;
}

/* A name starts with its run's id, so this is the order in which they ran. */
static int by_version(const void *left, const void *right)
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

static int redact_file(struct gt_repair *repair, const struct gt_runfile *file)
{
	repair->redacted += file->has_secrets;
	return file->has_secrets ? gt_redact_file(file->path, &file->run) : 0;
}

static int redact_index(struct gt_ledger *ledger)
{
	static const char notes_with_secrets[] =
		"text != redact_text(text) OR saw != redact_text(saw) OR could_not_see != "
		"redact_text(could_not_see) OR run IN (SELECT id FROM entries WHERE kind = 'run' "
		"AND "
		"text != redact_line(text)) OR id IN (SELECT entry FROM labels WHERE value "
		"!= " GT_SHOWN_LABEL ")";
	static const char the_rest[] = "UPDATE words SET body = " GT_SHOWN_WORDS(
		"words.rowid") " WHERE body != " GT_SHOWN_WORDS("words.rowid") ";"
									       "UPDATE labels SET "
									       "value "
									       "= " GT_SHOWN_LABEL
									       ";"
									       "UPDATE entries SET "
									       "text "
									       "= " GT_SHOWN_TEXT
									       ", signature = "
									       "redact_text("
									       "signature),"
									       " trouble = "
									       "redact_text("
									       "trouble)";

	return gt_ledger_settle(
		       ledger, gt_ledger_start(ledger) ||
				       gt_ledger_rewrite_notes(ledger, notes_with_secrets, false) ||
				       gt_sql_script(ledger->database, the_rest)) ||
	       gt_ledger_wipe(ledger);
}

/* An entry whose id is taken then gets one that no other entry is waiting for. */
static int reserve_ids(struct gt_ledger *ledger)
{
	GT_AUTO_STRINGS struct gt_strings paths = {0};
	int64_t highest = 0;

	gt_glob_under(&paths, ledger->folder, "runs/*" GT_RUNFILE_SUFFIX);
	gt_glob_under(&paths, ledger->folder, "notes/*-*.json");
	gt_glob_under(&paths, ledger->folder, "entries/*-*.json");
	GT_EACH(path, paths) {
		int64_t id = strtoll(strrchr(*path, gt_ends_with(*path, ".json") ? '-' : '/') + 1,
				     NULL, 10);

		if (id > highest && id < INT32_MAX)
			highest = id;
	}
	return gt_sql_script(ledger->database,
			     "INSERT INTO sqlite_sequence SELECT 'entries', 0 WHERE NOT EXISTS "
			     "(SELECT 1 FROM sqlite_sequence WHERE name = 'entries')") ||
	       gt_sql_run(ledger->database,
			  "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = 'entries'",
			  "i", highest);
}

static int refill(struct gt_repair *repair, struct gt_ledger *ledger, gt_run_judge *judge)
{
	GT_AUTO_STRINGS struct gt_strings paths = {0};

	gt_glob_under(&paths, ledger->folder, "runs/*" GT_RUNFILE_SUFFIX);
	GT_SORT(paths, by_version);
	GT_EACH(path, paths) {
		GT_AUTO_RUNFILE struct gt_runfile *file = gt_runfile_open(*path);

		if (!file || judge(file) || gt_ledger_reenter_file(ledger, file) ||
		    redact_file(repair, file))
			gt_strings_add(&repair->unreadable, gt_error());
		else
			repair->run_files++;
	}
	repair->others_restored = gt_ledger_restore_copies(ledger);
	if (repair->others_restored < 0)
		return -1;
	repair->notes_restored = gt_ledger_restore_notes(ledger);
	return repair->notes_restored < 0 || gt_ledger_renew_copies(ledger) || redact_index(ledger)
		       ? -1
		       : 0;
}

int gt_ledger_repair(struct gt_repair *repair, gt_run_judge *judge)
{
	GT_AUTO_FREE char *folder = gt_ledger_folder();
	GT_AUTO_LEDGER struct gt_ledger *ledger =
		folder && set_aside_if_damaged(repair, folder) ? NULL : gt_ledger_open(true);

	if (!ledger)
		return -1;
	gt_ledger_keep_private(folder, true);
	return reserve_ids(ledger) ? -1 : refill(repair, ledger, judge);
}
