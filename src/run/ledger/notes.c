/* Notes, and the copies from which they come back when the database is lost. */
#include <inttypes.h>
#include <json-c/json.h>
#include <string.h>

#include "base/files.h"
#include "base/secrets.h"
#include "run/ledger/internal.h"
#include "run/ledger/ledger.h"
#include "run/sql.h"

/* A note is also found by its run's command, and by that run's devices and tags. */
static int index_note(struct gt_ledger *ledger, int64_t id, const struct gt_note *note,
		      const struct gt_pairs *tags)
{
	sqlite3_stmt *run =
		gt_sql_query(ledger->database, "SELECT redact_line(text) FROM entries WHERE id = ?",
			     "i", note->run);
	GT_AUTO_FREE char *words = gt_format(
		"%s\n%s\n%s\n%s\n%s", note->text, gt_or(note->verdict, ""), gt_or(note->saw, ""),
		gt_or(note->could_not_see, ""), gt_sql_step(run) > 0 ? gt_sql_text(run, 0) : "");
	GT_AUTO(gt_labels_free) struct gt_labels labels = {0};
	int failed = gt_ledger_labels(ledger, note->run, &labels);

	sqlite3_finalize(run);
	gt_pairs_free(&labels.notices);
	gt_strings_free(&labels.metrics);
	GT_EACH(tag, *tags)
		gt_pairs_set(&labels.tags, tag->key, tag->value);
	failed = failed || gt_ledger_index(ledger, id, &labels, words);
	return failed;
}

/* Under `*id`, or a new id when that is GT_UNKNOWN. */
static int insert_note(struct gt_ledger *ledger, int64_t *id, const char *when,
		       const struct gt_note *note, const struct gt_pairs *tags)
{
	if (gt_sql_run(
		    ledger->database,
		    "INSERT INTO entries (id, kind, time, text, run, verdict, saw, could_not_see,"
		    " supersedes, failure_only)"
		    " VALUES (?, 'note', ?, ?, nullif(?, 0), ?, ?, ?, nullif(?, 0), ?)",
		    "nttitttii", *id, when, note->text, note->run, note->verdict, note->saw,
		    note->could_not_see, note->supersedes, (int64_t)note->failure_only))
		return -1;
	*id = sqlite3_last_insert_rowid(ledger->database);
	return index_note(ledger, *id, note, tags);
}

static int set_file(struct gt_ledger *ledger, int64_t id, const char *name)
{
	return gt_sql_run(ledger->database, "UPDATE entries SET file = ? WHERE id = ?", "ti", name,
			  id);
}

static void put_text(json_object *object, const char *key, const char *text)
{
	if (text)
		json_object_object_add(object, key, json_object_new_string(text));
}

/* An id may mean another entry in a rebuilt ledger, and the name of a file does not. */
static void put_link(json_object *copy, const char *key, struct gt_ledger *ledger, int64_t id)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_query(
		ledger->database, "SELECT time, file FROM entries WHERE id = ?", "i", id);

	if (gt_sql_step(row) > 0) {
		json_object *link = json_object_new_object();

		json_object_object_add(link, "id", json_object_new_int64(id));
		put_text(link, "time", gt_sql_text(row, 0));
		put_text(link, "file", gt_sql_text(row, 1));
		json_object_object_add(copy, key, link);
	}
}

static json_object *copy_of(struct gt_ledger *ledger, int64_t id, const char *when,
			    const struct gt_note *note, const struct gt_pairs *tags)
{
	json_object *copy = json_object_new_object(), *labels = json_object_new_object();

	json_object_object_add(copy, "id", json_object_new_int64(id));
	put_text(copy, "time", when);
	put_text(copy, "text", note->text);
	put_text(copy, "verdict", note->verdict);
	put_text(copy, "saw", note->saw);
	put_text(copy, "could_not_see", note->could_not_see);
	json_object_object_add(copy, "failure_only", json_object_new_boolean(note->failure_only));
	put_link(copy, "run", ledger, note->run);
	put_link(copy, "supersedes", ledger, note->supersedes);
	GT_EACH(tag, *tags)
		put_text(labels, tag->key, tag->value);
	json_object_object_add(copy, "tags", labels);
	return copy;
}

/* Under `earlier`, the name that its copy had, unless that is NULL. */
static int keep_copy(struct gt_ledger *ledger, int64_t id, const char *earlier, json_object *copy)
{
	/* Names sort as the notes were made, so a note is restored after one that it supersedes. */
	GT_AUTO_FREE char *name = earlier ? gt_strdup(earlier)
					  : gt_format("notes/%012" PRId64 "-%08" PRId64 ".json",
						      (int64_t)time(NULL), id);
	GT_AUTO_FREE char *path = gt_ledger_path(ledger, name);
	const char *text = json_object_to_json_string_ext(
		copy, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE);
	int failed = set_file(ledger, id, name) || (path && gt_ledger_write_file(path, text));

	json_object_put(copy);
	return failed;
}

static int check_superseded(struct gt_ledger *ledger, int64_t id)
{
	sqlite3_stmt *row = gt_sql_query(ledger->database,
					 "SELECT (SELECT id FROM entries WHERE supersedes = ?1) "
					 "FROM entries WHERE id = ?1 AND kind = 'note'",
					 "i", id);
	int found = gt_sql_step(row);
	int64_t later = found > 0 ? gt_sql_integer(row, 0) : GT_UNKNOWN;

	sqlite3_finalize(row);
	if (!found)
		return gt_fail(
			"there is no note %" PRId64 "; `gputally log --kind note` lists them", id);
	if (later != GT_UNKNOWN)
		return gt_fail("note %" PRId64 " is superseded already, by note %" PRId64
			       "; supersede that one",
			       id, later);
	return found < 0 ? -1 : 0;
}

static char *redacted(const char *text)
{
	return text ? gt_redact_text(text) : NULL;
}

static int store_note(struct gt_ledger *ledger, int64_t *id, const char *when, const char *name,
		      const struct gt_note *note, const struct gt_pairs *tags)
{
	GT_AUTO_FREE char *text = redacted(note->text), *saw = redacted(note->saw),
			  *unseen = redacted(note->could_not_see);
	GT_AUTO_PAIRS struct gt_pairs safe_tags = {0};
	struct gt_note safe = *note;

	safe.text = text;
	safe.saw = saw;
	safe.could_not_see = unseen;
	gt_pairs_merge(&safe_tags, tags, false);
	gt_redact_pairs(&safe_tags);
	return insert_note(ledger, id, when, &safe, &safe_tags) ||
	       keep_copy(ledger, *id, name, copy_of(ledger, *id, when, &safe, &safe_tags));
}

int64_t gt_ledger_add_note(struct gt_ledger *ledger, const struct gt_note *note,
			   const struct gt_pairs *tags)
{
	int64_t id = GT_UNKNOWN;
	int failed = gt_ledger_start(ledger) ||
		     (note->supersedes && check_superseded(ledger, note->supersedes)) ||
		     store_note(ledger, &id, gt_timestamp(time(NULL)).text, NULL, note, tags);

	return gt_ledger_settle(ledger, failed) ? -1 : id;
}

/* A note has its run's tags too. */
static int find_own_tags(struct gt_ledger *ledger, int64_t id, int64_t run, struct gt_pairs *tags)
{
	GT_AUTO(gt_labels_free) struct gt_labels all = {0}, of_run = {0};

	if (gt_ledger_labels(ledger, id, &all) || gt_ledger_labels(ledger, run, &of_run))
		return -1;
	GT_EACH(tag, all.tags)
		if (!gt_same(tag->value, gt_pairs_get(&of_run.tags, tag->key)))
			gt_pairs_set(tags, tag->key, tag->value);
	return 0;
}

static int rewrite_note(struct gt_ledger *ledger, sqlite3_stmt *row)
{
	int64_t id = gt_sql_integer(row, 0);
	const struct gt_note note = {.text = gt_sql_text(row, 3),
				     .verdict = gt_sql_text(row, 4),
				     .saw = gt_sql_text(row, 5),
				     .could_not_see = gt_sql_text(row, 6),
				     .failure_only = gt_sql_integer(row, 7) > 0,
				     .run = gt_sql_integer(row, 8),
				     .supersedes = gt_sql_integer(row, 9)};
	GT_AUTO_PAIRS struct gt_pairs tags = {0};

	return find_own_tags(ledger, id, gt_sql_integer(row, 10), &tags) ||
	       gt_sql_run(ledger->database, "DELETE FROM entries WHERE id = ?", "i", id) ||
	       store_note(ledger, &id, gt_sql_text(row, 1), gt_sql_text(row, 2), &note, &tags);
}

int gt_ledger_rewrite_notes(struct gt_ledger *ledger, const char *condition, bool detach)
{
	const char *gone = detach ? "(SELECT id FROM doomed)" : "()";
	/* That of `doctor --bisect` quotes its run's command. */
	GT_AUTO_FREE char *choose = gt_format(
		"DROP TABLE IF EXISTS temp.rewritten; CREATE TEMP TABLE rewritten AS SELECT id, "
		"time,"
		" file, ifnull((SELECT replace(entries.text, ' of ' || subject.text || ':', ' of ' "
		"||"
		"  iif(subject.id IN %s, 'a deleted run', redact_line(subject.text)) || ':')"
		"  FROM entries AS subject WHERE subject.id = entries.run), text),"
		" verdict, saw, could_not_see, failure_only, iif(run IN %s, 0, ifnull(run, 0)),"
		" iif(supersedes IN %s, 0, ifnull(supersedes, 0)), ifnull(run, 0)"
		" FROM entries WHERE kind = 'note' AND (%s)",
		gone, gone, gone, condition);

	if (gt_sql_script(ledger->database, choose))
		return -1;

	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_prepare(ledger->database, "SELECT * FROM rewritten");
	int result;

	while ((result = gt_sql_step(row)) > 0)
		if (rewrite_note(ledger, row))
			return -1;
	return result;
}

static const char *text_of(json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}

/* The entry that a link means, or 0. A run has no file before its end, and after a pruning. */
static int64_t follow_link(struct gt_ledger *ledger, json_object *link)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_query(
		ledger->database,
		"SELECT id FROM entries WHERE file = ?1"
		" UNION ALL SELECT new FROM renumbered WHERE old = ?2 AND time = ?3"
		" UNION ALL SELECT id FROM entries WHERE id = ?2 AND kind = 'run' AND (?1 IS NULL "
		"OR "
		"file IS NULL) AND abs(julianday(time) - julianday(?3)) * 86400 < 30",
		"tit", text_of(link, "file"),
		json_object_get_int64(json_object_object_get(link, "id")), text_of(link, "time"));

	return link && gt_sql_step(row) > 0 ? gt_sql_integer(row, 0) : 0;
}

static bool has_entry(struct gt_ledger *ledger, int64_t id, const char *file)
{
	GT_AUTO_SQL sqlite3_stmt *row =
		gt_sql_query(ledger->database,
			     "SELECT 1 FROM entries WHERE id = ? OR (kind = 'note' AND file = ?)",
			     "it", id, file);

	return gt_sql_step(row) > 0;
}

static void read_tags(struct gt_pairs *tags, json_object *object)
{
	if (!json_object_is_type(object, json_type_object))
		return;
	json_object_object_foreach(object, key, value)
	{
		gt_pairs_set(tags, key, gt_or(json_object_get_string(value), ""));
	}
}

static int restore(struct gt_ledger *ledger, json_object *copy, const char *name)
{
	struct gt_note note = {
		.text = text_of(copy, "text"),
		.verdict = text_of(copy, "verdict"),
		.saw = text_of(copy, "saw"),
		.could_not_see = text_of(copy, "could_not_see"),
		.run = follow_link(ledger, json_object_object_get(copy, "run")),
		.supersedes = follow_link(ledger, json_object_object_get(copy, "supersedes")),
		.failure_only =
			json_object_get_boolean(json_object_object_get(copy, "failure_only")),
	};
	int64_t id = json_object_get_int64(json_object_object_get(copy, "id"));
	GT_AUTO_PAIRS struct gt_pairs tags = {0};

	if (id <= 0 || id > INT32_MAX || has_entry(ledger, id, NULL))
		id = GT_UNKNOWN;
	read_tags(&tags, json_object_object_get(copy, "tags"));
	return insert_note(ledger, &id, text_of(copy, "time"), &note, &tags) ||
	       set_file(ledger, id, name);
}

/* 1 when the note came back, 0 when it was there or its copy is unreadable, or -1. */
static int restore_file(struct gt_ledger *ledger, const char *path)
{
	GT_AUTO_FREE char *name = gt_format("notes%s", strrchr(path, '/'));
	json_object *copy = json_object_from_file(path);
	int result = 0;

	/* Its run's file may have been unreadable at an earlier repair. */
	if (has_entry(ledger, GT_UNKNOWN, name))
		result = gt_sql_run(
			ledger->database,
			"UPDATE entries SET run = nullif(?, 0) WHERE file = ? AND run IS NULL",
			"it", follow_link(ledger, json_object_object_get(copy, "run")), name);
	else if (text_of(copy, "text") && text_of(copy, "time"))
		result = restore(ledger, copy, name) ? -1 : 1;
	else
		gt_say("warning: %s is not a note as gputally wrote it, and is left out", path);
	json_object_put(copy);
	return result;
}

int gt_ledger_restore_notes(struct gt_ledger *ledger)
{
	GT_AUTO_STRINGS struct gt_strings paths = {0};
	int count = 0, result = gt_ledger_start(ledger);

	gt_glob_under(&paths, ledger->folder, "notes/*.json");
	GT_EACH(path, paths)
		if (result >= 0 && (result = restore_file(ledger, *path)) > 0)
			count++;
	return gt_ledger_settle(ledger, result < 0) ? -1 : count;
}
