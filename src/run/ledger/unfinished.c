#include "run/ledger/unfinished.h"

#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "base/files.h"
#include "base/host.h"
#include "run/ledger/ledger.h"
#include "run/runfile.h"
#include "run/sql.h"

void gt_ledger_each_unfinished(struct gt_ledger *ledger,
			       void (*handle)(const struct gt_unfinished *entry))
{
	GT_AUTO_FREE GT_ARRAY(struct gt_unfinished) entries = {0};
	const struct gt_host host = gt_host();
	sqlite3_stmt *row = gt_sql_query(ledger->database,
					 "SELECT id, pid, work_folder FROM entries "
					 "WHERE work_folder IS NOT NULL AND pid > 0 AND host = ?",
					 "t", host.name);

	while (gt_sql_step(row) > 0)
		*GT_PUSH(entries) =
			(struct gt_unfinished){gt_sql_integer(row, 0), gt_sql_integer(row, 1),
					       gt_strdup(gt_sql_text(row, 2))};
	sqlite3_finalize(row);
	GT_EACH(entry, entries) {
		handle(entry);
		free(entry->folder);
	}
}

bool gt_ledger_is_unfinished(struct gt_ledger *ledger, int64_t id)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_query(
		ledger->database, "SELECT 1 FROM entries WHERE id = ? AND work_folder IS NOT NULL",
		"i", id);

	return gt_sql_step(row) > 0;
}

bool gt_ledger_may_want_folder(struct gt_ledger *ledger, const char *folder)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_query(
		ledger->database, "SELECT 1 FROM entries WHERE work_folder = ?", "t", folder);

	return gt_sql_step(row) != 0;
}

void gt_ledger_take_back(struct gt_ledger *ledger, int64_t id, const char *path)
{
	GT_AUTO_STRINGS struct gt_strings kept = {0};
	GT_AUTO_FREE char *pattern = gt_format("runs/%" PRId64 "-*" GT_RUNFILE_SUFFIX, id);

	if (access(path, F_OK))
		gt_glob_under(&kept, ledger->folder, pattern);
	if (kept.count)
		gt_file_move(kept.items[kept.count - 1], path);
}

void gt_ledger_give_up(struct gt_ledger *ledger, int64_t id)
{
	gt_sql_run(ledger->database,
		   "UPDATE entries SET outcome = 'was interrupted, and nothing of it was kept',"
		   " status = ?, host = NULL, pid = NULL, work_folder = NULL"
		   " WHERE id = ? AND work_folder IS NOT NULL",
		   "ii", (int64_t)128 + SIGKILL, id);
}
