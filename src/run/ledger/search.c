/* Queries. Users' text reaches SQLite only as bound values. */
#include <inttypes.h>
#include <string.h>

#include "base/host.h"
#include "run/ledger/internal.h"
#include "run/ledger/ledger.h"
#include "run/ledger/symptoms.h"
#include "run/sql.h"

/* The index holds groups of this many characters, and cannot find a shorter word. */
#define TRIGRAM 3

#define COLUMNS                                                                                    \
	"id, kind, time, " GT_SHOWN_TEXT ", outcome, status, launches, ending, recipe, "           \
	"redact_text(signature), redact_text(trouble), general, suspect, file IS NOT NULL, "       \
	"verdict, redact_text(saw), redact_text(could_not_see), ifnull(run, 0), "                  \
	"ifnull(supersedes, 0), failure_only, "                                                    \
	"(SELECT later.id FROM entries AS later WHERE later.supersedes = entries.id)"

const char *const gt_ledger_outcomes[GT_OUTCOME_COUNT] = {
	"ok",    "failed",      "suspect",   "unfinished", "signal", "timeout",
	"stall", "interrupted", "confirmed", "refuted",    "open"};

/* For the first outcomes. Each of the others is a run's ending or a note's verdict. */
static const char *const conditions[] = {
	"outcome IS NOT NULL AND ifnull(status, 0) = 0 AND NOT ifnull(suspect, 0)",
	"(status > 0 OR ending != 'exit')",
	"suspect",
	"kind = 'run' AND outcome IS NULL",
};

struct statement {
	struct gt_text where;
	struct gt_strings values;
};

/* `condition` has one place for the value. Nothing is asked when that is NULL. */
static void require(struct statement *statement, const char *condition, const char *value)
{
	if (!value)
		return;
	gt_text_add(&statement->where, " AND %s", condition);
	gt_strings_add(&statement->values, value);
}

static void require_outcome(struct statement *statement, const char *outcome)
{
	int position =
		outcome ? gt_word_index(gt_ledger_outcomes, GT_COUNT(conditions), outcome) : -1;

	if (position >= 0)
		gt_text_add(&statement->where, " AND %s", conditions[position]);
	else
		require(statement, "? IN (ending, verdict)", outcome);
}

static size_t characters(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += (*text & 0xc0) != 0x80;
	return count;
}

/* The index's own table of texts is several times faster to go through than the index is. */
static void require_short_word(struct statement *statement, const char *word)
{
	GT_AUTO_TEXT struct gt_text pattern = {0};

	gt_text_add(&pattern, "%%");
	for (const char *c = word; *c; c++)
		gt_text_add(&pattern, "%s%c", strchr("%_!", *c) ? "!" : "", *c);
	gt_text_add(&pattern, "%%");
	require(statement,
		"(SELECT c0 LIKE ? ESCAPE '!' FROM words_content WHERE words_content.id = "
		"entries.id)",
		pattern.data);
}

static void require_words(struct statement *statement, const struct gt_strings *words)
{
	GT_AUTO_TEXT struct gt_text phrases = {0};

	GT_EACH(word, *words) {
		const char *symptom = gt_symptom_condition(*word);

		if (symptom) {
			GT_AUTO_FREE char *either = gt_format(
				"(id IN (SELECT rowid FROM words WHERE words MATCH ?) OR %s)",
				symptom);

			require(statement, either, *word);
		}
		if (symptom || characters(*word) < TRIGRAM)
			continue;
		gt_text_add(&phrases, " \"");
		for (const char *c = *word; *c; c++)
			gt_text_add(&phrases, "%s%c", *c == '"' ? "\"" : "", *c);
		gt_text_add(&phrases, "\"");
	}
	require(statement, "id IN (SELECT rowid FROM words WHERE words MATCH ?)", phrases.data);
	GT_EACH(word, *words)
		if (characters(*word) < TRIGRAM)
			require_short_word(statement, *word);
}

static void require_labels(struct statement *statement, const struct gt_query *query)
{
	int64_t number;

	GT_EACH(tag, query->tags) {
		require(statement,
			"EXISTS (SELECT 1 FROM labels WHERE entry = id AND labels.kind = 'tag' "
			"AND key = ? AND value = ?)",
			tag->key);
		gt_strings_add(&statement->values, tag->value);
	}
	if (!query->device)
		return;
	require(statement,
		gt_parse_count(query->device, &number) == 0 && number < 100
			? "EXISTS (SELECT 1 FROM labels WHERE entry = id AND labels.kind = "
			  "'device' AND key = ?)"
			: "EXISTS (SELECT 1 FROM labels WHERE entry = id AND labels.kind = "
			  "'device' AND instr(lower(value), lower(?)))",
		query->device);
}

static sqlite3_stmt *prepare(struct gt_ledger *ledger, const struct gt_query *query)
{
	struct statement statement = {0};

	gt_text_add(&statement.where, "1");
	/* The plus keeps SQLite from the index of kinds when there is a narrower way. */
	require(&statement,
		query->run || query->recipe || query->signature ? "+kind = ?" : "kind = ?",
		query->kind);
	require(&statement, "time >= ?", query->since);
	require(&statement, "time < ?", query->until);
	require(&statement, "redact_line(text) = ?", query->command);
	require(&statement,
		"(SELECT redact_line(text) FROM entries AS subject WHERE subject.id = entries.run) "
		"= ?",
		query->about);
	require(&statement, "recipe = ?", query->recipe);
	require(&statement, "signature = ?", query->signature);
	require(&statement, "machine = ?", query->here ? gt_host().name : NULL);
	require(&statement, "id = ?", query->id ? gt_exact(query->id).text : NULL);
	require(&statement, "run = ?", query->run ? gt_exact(query->run).text : NULL);
	require_outcome(&statement, query->outcome);
	require_labels(&statement, query);
	require_words(&statement, &query->words);

	GT_AUTO_FREE char *text =
		query->limit > 0
			? gt_format("SELECT " COLUMNS " FROM entries WHERE id IN (SELECT id FROM "
				    "entries WHERE %s ORDER BY id DESC LIMIT %" PRId64
				    ") ORDER BY id %s",
				    statement.where.data, query->limit,
				    query->newest_first ? "DESC" : "")
			: gt_format("SELECT " COLUMNS " FROM entries WHERE %s ORDER BY id %s",
				    statement.where.data, query->newest_first ? "DESC" : "");
	sqlite3_stmt *row = gt_sql_prepare(ledger->database, text);

	for (size_t i = 0; row && i < statement.values.count; i++)
		sqlite3_bind_text(row, (int)i + 1, statement.values.items[i], -1, SQLITE_TRANSIENT);
	free(statement.where.data);
	gt_strings_free(&statement.values);
	return row;
}

static struct gt_entry entry_of(sqlite3_stmt *row)
{
	return (struct gt_entry){
		.id = gt_sql_integer(row, 0),
		.kind = gt_sql_text(row, 1),
		.time = gt_sql_text(row, 2),
		.text = gt_sql_text(row, 3),
		.outcome = gt_sql_text(row, 4),
		.status = gt_sql_integer(row, 5),
		.launches = gt_sql_integer(row, 6),
		.ending = gt_sql_text(row, 7),
		.recipe = gt_sql_text(row, 8),
		.signature = gt_sql_text(row, 9),
		.trouble = gt_sql_text(row, 10),
		.general = gt_sql_integer(row, 11) > 0,
		.suspect = gt_sql_integer(row, 12) > 0,
		.has_file = gt_sql_integer(row, 13) > 0,
		.note = {.text = gt_sql_text(row, 3),
			 .verdict = gt_sql_text(row, 14),
			 .saw = gt_sql_text(row, 15),
			 .could_not_see = gt_sql_text(row, 16),
			 .run = gt_sql_integer(row, 17),
			 .supersedes = gt_sql_integer(row, 18),
			 .failure_only = gt_sql_integer(row, 19) > 0},
		.superseded_by = gt_sql_integer(row, 20),
	};
}

int gt_ledger_search(struct gt_ledger *ledger, const struct gt_query *query,
		     gt_entry_handler *handle, void *context)
{
	GT_AUTO_SQL sqlite3_stmt *row = prepare(ledger, query);
	int result;

	while ((result = gt_sql_step(row)) > 0) {
		struct gt_entry entry = entry_of(row);

		if (!handle(context, &entry))
			break;
	}
	return result < 0 ? -1 : 0;
}

static bool take_id(void *id, const struct gt_entry *entry)
{
	*(int64_t *)id = entry->id;
	return false;
}

int64_t gt_ledger_last_failure(struct gt_ledger *ledger, const char *command)
{
	const struct gt_query query = {
		.kind = "run", .outcome = "failed", .command = command, .newest_first = true};
	int64_t id = 0;

	gt_ledger_search(ledger, &query, take_id, &id);
	return id;
}
