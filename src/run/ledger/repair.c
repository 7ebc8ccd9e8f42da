#include "run/ledger/repair.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "run/ledger/internal.h"
#include "run/ledger/ledger.h"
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

static int set_aside_if_damaged(struct gt_repair *repair, const char *folder)
{
	GT_AUTO_FREE char *path = gt_format("%s/ledger.db", folder),
			  *journal = gt_format("%s-journal", path);
	int failed = 0;

	if (is_damaged(path)) {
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

static int refill(struct gt_repair *repair, struct gt_ledger *ledger, gt_run_judge *judge)
{
	GT_AUTO_STRINGS struct gt_strings paths = {0};

	gt_glob_under(&paths, ledger->folder, "runs/*" GT_RUNFILE_SUFFIX);
	GT_SORT(paths, by_version);
	GT_EACH(path, paths) {
		GT_AUTO_RUNFILE struct gt_runfile *file = gt_runfile_open(*path);

		if (!file || judge(file) || gt_ledger_reenter_file(ledger, file))
			gt_strings_add(&repair->unreadable, gt_error());
		else
			repair->run_files++;
	}
	repair->notes_restored = gt_ledger_restore_notes(ledger);
	return repair->notes_restored < 0 ? -1 : 0;
}

int gt_ledger_repair(struct gt_repair *repair, gt_run_judge *judge)
{
	GT_AUTO_FREE char *folder = gt_ledger_folder();
	GT_AUTO_LEDGER struct gt_ledger *ledger =
		folder && set_aside_if_damaged(repair, folder) ? NULL : gt_ledger_open(true);

	return ledger ? refill(repair, ledger, judge) : -1;
}
