/* Removing entries: the oldest runs to make room, or chosen ones with every trace of them. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "run/ledger/internal.h"
#include "run/ledger/ledger.h"
#include "run/sql.h"

#define LARGE_BYTES 500000000
#define LARGE_RUNS 2000
#define SECONDS_BETWEEN_HINTS 86400

/* A run is too much when it and all the later ones are. */
static const char choose_oldest[] =
	"INSERT INTO doomed SELECT id, time, file, bytes, noted FROM ("
	"  SELECT id, file, bytes, time, sum(bytes) OVER (ORDER BY id DESC) AS with_later,"
	"    EXISTS (SELECT 1 FROM entries AS note WHERE note.run = entries.id) AS noted"
	"  FROM entries WHERE kind = 'run' AND outcome IS NOT NULL)"
	" WHERE (time < ? OR with_later > ?) AND (file IS NOT NULL OR NOT noted)";

#define GONE "(SELECT id FROM doomed WHERE NOT stays)"

static const char remove_rows[] =
	"UPDATE entries SET file = NULL, bytes = 0 WHERE id IN (SELECT id FROM doomed);"
	"DELETE FROM entries WHERE id IN " GONE ";"
	"DELETE FROM labels WHERE entry IN " GONE ";"
	"DELETE FROM findings WHERE entry IN " GONE ";"
	"DELETE FROM words WHERE rowid IN " GONE;

/* Nothing is written to a disk until some files have gone, since it may be full. */
static int start_choosing(struct gt_ledger *ledger)
{
	return gt_sql_script(ledger->database,
			     "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON;"
			     "DROP TABLE IF EXISTS temp.doomed;"
			     "CREATE TEMP TABLE doomed (id PRIMARY KEY, time, file, bytes, stays)");
}

static int remove_file(const char *path)
{
	return path && unlink(path) && errno != ENOENT
		       ? gt_fail("cannot remove %s: %s%s", path, strerror(errno),
				 gt_ledger_remedy(path))
		       : 0;
}

static int remove_files(struct gt_ledger *ledger)
{
	GT_AUTO_SQL sqlite3_stmt *row =
		gt_sql_prepare(ledger->database, "SELECT id, time, file FROM doomed");
	int result;

	while ((result = gt_sql_step(row)) > 0) {
		GT_AUTO_FREE char *file = gt_ledger_path(ledger, gt_sql_text(row, 2));
		GT_AUTO_FREE char *copy =
			gt_ledger_copy_path(ledger, gt_sql_integer(row, 0), gt_sql_text(row, 1));

		if (remove_file(file) || remove_file(copy))
			return -1;
	}
	return result;
}

/* One run's file may free less room than a journal takes. A repair can make up for the risk. */
static int start_removing(struct gt_ledger *ledger)
{
	if (gt_ledger_is_cramped(ledger) &&
	    gt_sql_script(ledger->database, "PRAGMA journal_mode = MEMORY"))
		return -1;
	return gt_ledger_start(ledger) || remove_files(ledger);
}

static int count_doomed(struct gt_ledger *ledger, struct gt_pruning *pruning)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_prepare(
		ledger->database, "SELECT count(*), total(stays), total(bytes), (SELECT "
				  "total(bytes) FROM entries) - total(bytes) FROM doomed");

	if (gt_sql_step(row) <= 0)
		return -1;
	pruning->runs = gt_sql_integer(row, 0);
	pruning->noted = gt_sql_integer(row, 1);
	pruning->bytes = gt_sql_integer(row, 2);
	pruning->bytes_left = gt_sql_integer(row, 3);
	return 0;
}

int gt_ledger_prune(struct gt_ledger *ledger, struct gt_pruning *pruning)
{
	sqlite3 *database = ledger->database;

	if (start_choosing(ledger) ||
	    gt_sql_run(database, choose_oldest, "tn", pruning->before, pruning->most_bytes) ||
	    count_doomed(ledger, pruning))
		return -1;
	if (pruning->dry_run || !pruning->runs)
		return 0;
	if (gt_ledger_settle(ledger,
			     start_removing(ledger) || gt_sql_script(database, remove_rows)) ||
	    gt_ledger_keep_copies(ledger) ||
	    gt_ledger_settle(ledger,
			     gt_ledger_start(ledger) ||
				     gt_ledger_rewrite_notes(
					     ledger, "run IN (SELECT id FROM doomed)", false)))
		return -1;
	/* It only gives space back, so a busy or full disk is no failure. */
	sqlite3_exec(database, "INSERT INTO words (words) VALUES ('optimize'); VACUUM", NULL, NULL,
		     NULL);
	return 0;
}

static int choose_entry(struct gt_ledger *ledger, const char *reference,
			struct gt_deletion *deletion)
{
	int64_t id = 0;

	if (!gt_ledger_is_reference(reference))
		return gt_fail("'%s' is no id; `gputally log` lists them", reference);
	if (gt_starts_with(reference, "last") ? (id = gt_ledger_run_id(ledger, reference)) < 0
					      : gt_parse_count(reference, &id))
		return -1;

	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_query(
		ledger->database,
		"SELECT kind, kind = 'run' AND outcome IS NULL FROM entries WHERE id = ?", "i", id);
	int found = gt_sql_step(row);

	if (!found)
		return gt_fail("the ledger has no entry %s; `gputally log` lists them", reference);
	if (found < 0)
		return -1;
	if (gt_sql_integer(row, 1))
		return gt_fail("run %" PRId64 " has not ended; delete it when it has", id);

	GT_AUTO_FREE char *name = gt_format("%s %" PRId64, gt_sql_text(row, 0), id);

	gt_strings_intern(&deletion->entries, name);
	return gt_sql_run(
		ledger->database,
		"REPLACE INTO doomed SELECT id, time, file, bytes, 0 FROM entries WHERE id = ?",
		"i", id);
}

#define ON_DOOMED "id NOT IN " GONE " AND (run IN " GONE " OR supersedes IN " GONE ")"

static int list_notes(struct gt_ledger *ledger, struct gt_strings *notes)
{
	GT_AUTO_SQL sqlite3_stmt *row =
		gt_sql_prepare(ledger->database,
			       "SELECT id FROM entries WHERE id NOT IN " GONE " AND run IN " GONE);
	int result;

	while ((result = gt_sql_step(row)) > 0)
		gt_strings_add(notes, gt_sql_text(row, 0));
	return result;
}

int gt_ledger_delete(struct gt_ledger *ledger, const struct gt_strings *references,
		     struct gt_deletion *deletion)
{
	if (start_choosing(ledger))
		return -1;
	GT_EACH(reference, *references)
		if (choose_entry(ledger, *reference, deletion))
			return -1;
	if (list_notes(ledger, &deletion->notes) ||
	    gt_ledger_settle(ledger, start_removing(ledger) ||
					     gt_ledger_rewrite_notes(ledger, ON_DOOMED, true) ||
					     gt_sql_script(ledger->database, remove_rows)))
		return -1;
	gt_glob_under(&deletion->old_indexes, ledger->folder, "ledger.db.damaged-*");
	GT_EACH(path, deletion->old_indexes)
		if (remove_file(*path))
			return -1;
	return gt_ledger_wipe(ledger);
}

char *gt_ledger_size_hint(struct gt_ledger *ledger)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_prepare(
		ledger->database, "SELECT count(*), total(bytes) FROM entries WHERE bytes > 0");

	if (gt_sql_step(row) <= 0)
		return NULL;

	int64_t runs = gt_sql_integer(row, 0), bytes = gt_sql_integer(row, 1);

	if (runs < LARGE_RUNS && bytes < LARGE_BYTES)
		return NULL;
	return gt_format("the ledger holds %s run%s in %s; `gputally prune --older-than 90d` or "
			 "`gputally prune --max-size 100M` removes the oldest",
			 gt_grouped((uint64_t)runs).text, runs == 1 ? "" : "s",
			 gt_scaled(bytes, "bytes").text);
}

void gt_ledger_hint_daily(struct gt_ledger *ledger)
{
	GT_AUTO_FREE char *stamp = gt_format("%s/hinted", ledger->folder);
	struct stat last;

	if (!stat(stamp, &last) && time(NULL) - last.st_mtime < SECONDS_BETWEEN_HINTS)
		return;

	GT_AUTO_FREE char *hint = gt_ledger_size_hint(ledger);

	if (hint) {
		gt_say("%s", hint);
		gt_ledger_write_file(stamp, "");
	}
}
