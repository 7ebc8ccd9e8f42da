/*
 * Calibrations, and runs with no file in runs/, would be in the database alone. So each has a copy
 * of its rows in entries/, from which a repair brings it back.
 */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/owner.h"
#include "run/ledger/internal.h"
#include "run/ledger/ledger.h"
#include "run/sql.h"

#define LARGEST_COPY ((size_t)64 << 20)

#define PLAIN_COLUMNS(X)                                                                           \
	X(kind)                                                                                    \
	X(time)                                                                                    \
	X(outcome)                                                                                 \
	X(status) X(launches) X(file) X(ending) X(bytes) X(machine) X(recipe) X(general) X(suspect)
#define COLUMNS(X) X(text) X(signature) X(trouble) PLAIN_COLUMNS(X)
#define AS_NAME(column) ", " #column
#define AS_MEMBER(column) ", '" #column "', " #column
#define AS_EXTRACT(column) ", json_extract(?1, '$." #column "')"
#define ITEM(position) "json_extract(item.value, '$[" #position "]')"

/* clang-format off */
static const char make_copy[] =
	"SELECT json_object('id', id" PLAIN_COLUMNS(AS_MEMBER) ", 'text', " GT_SHOWN_TEXT ","
	" 'signature', redact_text(signature), 'trouble', redact_text(trouble),"
	" 'words', (SELECT " GT_SHOWN_WORDS("entries.id") " FROM words WHERE rowid = entries.id),"
	" 'labels', (SELECT json_group_array(json_array(position, kind, key, " GT_SHOWN_LABEL "))"
	"  FROM labels WHERE entry = entries.id),"
	" 'findings', (SELECT json_group_array(json_array(fingerprint, name, mode, verdict, text))"
	"  FROM findings WHERE entry = entries.id)) FROM entries WHERE id = ?";

static const char insert_entry[] =
	"INSERT INTO entries (id" COLUMNS(AS_NAME) ") VALUES (?2" COLUMNS(AS_EXTRACT) ")";

static const char *const insert_parts[] = {
	"INSERT INTO words (rowid, body) VALUES (?2, json_extract(?1, '$.words'))",
	"INSERT INTO labels SELECT ?2, " ITEM(0) ", " ITEM(1) ", " ITEM(2) ", " ITEM(3)
	" FROM json_each(?1, '$.labels') AS item",
	"INSERT INTO findings SELECT " ITEM(0) ", ?2, " ITEM(1) ", " ITEM(2) ", " ITEM(3) ", " ITEM(4)
	" FROM json_each(?1, '$.findings') AS item",
};
/* clang-format on */

char *gt_ledger_copy_path(const struct gt_ledger *ledger, int64_t id, const char *time)
{
	GT_AUTO_TEXT struct gt_text digits = {0};

	for (const char *c = gt_or(time, ""); *c; c++)
		if (*c >= '0' && *c <= '9')
			gt_text_append(&digits, c, 1);
	return gt_format("%s/entries/%.14s-%08" PRId64 ".json", ledger->folder,
			 gt_or(digits.data, ""), id);
}

static int keep_copy(struct gt_ledger *ledger, int64_t id, const char *path)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_query(ledger->database, make_copy, "i", id);

	return gt_sql_step(row) > 0 ? gt_ledger_write_file(path, gt_sql_text(row, 0)) : -1;
}

int gt_ledger_keep_copies(struct gt_ledger *ledger)
{
	GT_AUTO_FREE char *folder = gt_format("%s/entries", ledger->folder);
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_prepare(
		ledger->database,
		"SELECT id, time FROM entries WHERE kind = 'calibration' OR (kind = 'run' AND "
		"outcome NOT NULL AND ifnull(file, '') NOT LIKE 'runs/%')");
	int result, failed = gt_folder_make_private(folder);

	while ((result = gt_sql_step(row)) > 0) {
		int64_t id = gt_sql_integer(row, 0);
		GT_AUTO_FREE char *path = gt_ledger_copy_path(ledger, id, gt_sql_text(row, 1));

		if (access(path, F_OK))
			failed |= keep_copy(ledger, id, path);
	}
	return failed || result < 0 ? -1 : 0;
}

/* Under its old id if that is free. */
static int enter(struct gt_ledger *ledger, const char *copy, const char *path, int64_t old_id,
		 bool is_taken)
{
	sqlite3 *database = ledger->database;
	int failed = gt_sql_run(database, insert_entry, "tn", copy, is_taken ? GT_UNKNOWN : old_id);
	int64_t id = sqlite3_last_insert_rowid(database);

	for (size_t i = 0; i < GT_COUNT(insert_parts); i++)
		failed = failed || gt_sql_run(database, insert_parts[i], "ti", copy, id);
	if (failed || !is_taken)
		return failed ? -1 : 0;
	return gt_sql_run(database,
			  "INSERT INTO renumbered SELECT ?, time, id, ? FROM entries WHERE id = ?",
			  "iti", old_id, path, id);
}

/* 1 when the entry came back, and 0 when it was there. */
static int restore(struct gt_ledger *ledger, const char *path)
{
	GT_AUTO_FREE char *copy = gt_file_read(path, LARGEST_COPY, NULL);
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_query(
		ledger->database,
		"SELECT old, id NOT NULL, time = json_extract(?1, '$.time') AND " GT_SHOWN_TEXT
		" = json_extract(?1, '$.text') FROM (SELECT json_extract(?1, '$.id') AS old)"
		" LEFT JOIN entries ON id = old WHERE old BETWEEN 1 AND 2147483647",
		"t", copy);

	if (gt_sql_step(row) <= 0)
		return -1;

	int64_t old_id = gt_sql_integer(row, 0);
	bool is_taken = gt_sql_integer(row, 1) > 0, is_there = gt_sql_integer(row, 2) > 0;

	sqlite3_reset(row);
	if (is_there)
		return 0;
	return gt_ledger_settle(ledger, gt_ledger_start(ledger) ||
						enter(ledger, copy, path, old_id, is_taken))
		       ? -1
		       : 1;
}

int gt_ledger_restore_copies(struct gt_ledger *ledger)
{
	GT_AUTO_STRINGS struct gt_strings paths = {0};
	int count = 0;

	if (gt_sql_script(ledger->database, "CREATE TEMP TABLE renumbered (old, time, new, copy)"))
		return -1;
	gt_glob_under(&paths, ledger->folder, "entries/*.json");
	GT_EACH(path, paths) {
		int result = restore(ledger, *path);

		if (result < 0)
			gt_say("warning: %s is not an entry as gputally wrote it, and is left out",
			       *path);
		count += result > 0;
	}
	return count;
}

int gt_ledger_renew_copies(struct gt_ledger *ledger)
{
	if (gt_ledger_keep_copies(ledger) ||
	    gt_ledger_settle(ledger,
			     gt_ledger_start(ledger) ||
				     gt_ledger_rewrite_notes(
					     ledger, "run IN (SELECT new FROM renumbered)", false)))
		return -1;

	GT_AUTO_SQL sqlite3_stmt *row =
		gt_sql_prepare(ledger->database, "SELECT copy FROM renumbered");
	int result;

	while ((result = gt_sql_step(row)) > 0)
		unlink(gt_sql_text(row, 0));
	return result;
}
