/* Making room. No statement here can reach a note. */
#include <string.h>
#include <unistd.h>

#include "run/ledger/internal.h"
#include "run/ledger/ledger.h"
#include "run/sql.h"

/* A run is too much when it and all the later ones are. */
static const char choose_runs[] =
	"CREATE TEMP TABLE doomed AS SELECT id, file, bytes, noted FROM ("
	"  SELECT id, file, bytes, time, sum(bytes) OVER (ORDER BY id DESC) AS with_later,"
	"    EXISTS (SELECT 1 FROM entries AS note WHERE note.run = entries.id) AS noted"
	"  FROM entries WHERE kind = 'run' AND outcome IS NOT NULL)"
	" WHERE (time < ? OR with_later > ?) AND (file IS NOT NULL OR NOT noted)";

static const char remove_entries[] =
	"UPDATE entries SET file = NULL, bytes = 0 WHERE id IN (SELECT id FROM doomed);"
	"DELETE FROM doomed WHERE noted;"
	"DELETE FROM entries WHERE id IN (SELECT id FROM doomed);"
	"DELETE FROM labels WHERE entry IN (SELECT id FROM doomed);"
	"DELETE FROM words WHERE rowid IN (SELECT id FROM doomed);"
	"INSERT INTO words (words) VALUES ('optimize')";

static bool is_run_file(const char *name)
{
	return name && gt_starts_with(name, "runs/") && !strchr(name + strlen("runs/"), '/');
}

static int list_files(struct gt_ledger *ledger, struct gt_pruning *pruning,
		      struct gt_strings *paths)
{
	sqlite3_stmt *row = gt_sql_prepare(ledger->database,
					   "SELECT file, ifnull(bytes, 0), noted FROM doomed");
	int result;

	while ((result = gt_sql_step(row)) > 0) {
		pruning->runs++;
		pruning->bytes += gt_sql_integer(row, 1);
		pruning->noted += gt_sql_integer(row, 2);
		if (is_run_file(gt_sql_text(row, 0)))
			*GT_PUSH(*paths) = gt_format("%s/%s", ledger->folder, gt_sql_text(row, 0));
	}
	sqlite3_finalize(row);
	if (result < 0 ||
	    gt_sql_number(ledger->database, "SELECT ifnull(sum(bytes), 0) FROM entries",
			  &pruning->bytes_left))
		return -1;
	pruning->bytes_left -= pruning->bytes;
	return 0;
}

int gt_ledger_prune(struct gt_ledger *ledger, struct gt_pruning *pruning)
{
	sqlite3 *database = ledger->database;
	GT_AUTO_STRINGS struct gt_strings paths = {0};
	int failed =
		gt_ledger_start(ledger) ||
		gt_sql_run(database, choose_runs, "tn", pruning->before, pruning->most_bytes) ||
		list_files(ledger, pruning, &paths);
	bool removes = !pruning->dry_run && pruning->runs;

	failed = gt_ledger_settle(ledger,
				  failed || (removes && gt_sql_script(database, remove_entries)) ||
					  gt_sql_script(database, "DROP TABLE doomed"));
	if (!failed && removes) {
		GT_EACH(path, paths)
			unlink(*path);
		/* It only gives space back, so a busy or full disk is no failure. */
		sqlite3_exec(database, "VACUUM", NULL, NULL, NULL);
	}
	return failed;
}
