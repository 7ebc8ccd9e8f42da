#include "run/redaction.h"

#include "base/secrets.h"
#include "run/sql.h"

bool gt_run_redact(struct gt_run *run)
{
	bool changed = gt_redact_words(&run->command);

	return gt_redact_pairs(&run->tags) || changed;
}

static void redact_line(sqlite3_context *context, int count, sqlite3_value **values)
{
	const char *line = (const char *)sqlite3_value_text(values[count - 1]);

	if (line)
		sqlite3_result_text(context, gt_redact_line(line), -1, free);
}

static void redact_text(sqlite3_context *context, int count, sqlite3_value **values)
{
	const char *name = count > 1 ? (const char *)sqlite3_value_text(values[0]) : NULL;
	const char *text = (const char *)sqlite3_value_text(values[count - 1]);

	if (text)
		sqlite3_result_text(context,
				    name ? gt_redact_value(name, text) : gt_redact_text(text), -1,
				    free);
}

void gt_sql_add_redaction(sqlite3 *database)
{
	const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;

	sqlite3_create_function(database, "redact_line", 1, flags, NULL, redact_line, NULL, NULL);
	sqlite3_create_function(database, "redact_text", 1, flags, NULL, redact_text, NULL, NULL);
	sqlite3_create_function(database, "redact_value", 2, flags, NULL, redact_text, NULL, NULL);
}

int gt_redact_file(const char *path, const struct gt_run *run)
{
	sqlite3 *database = gt_sql_open(path, SQLITE_OPEN_READWRITE);

	if (!database)
		return -1;
	gt_sql_add_redaction(database);
	/* The file may come from anyone. */
	sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);

	int failed = gt_sql_script(
		database, "BEGIN; DELETE FROM lists WHERE list = 'command';"
			  "UPDATE pairs SET value = redact_value(key, value) WHERE owner = 'tag';"
			  "UPDATE notices SET text = redact_text(text)");

	for (size_t i = 0; i < run->command.count && !failed; i++)
		failed = gt_sql_run(
			database,
			"INSERT INTO lists (list, position, text) VALUES ('command', ?, ?)", "it",
			(int64_t)i, run->command.items[i]);
	failed = failed || gt_sql_script(database, "COMMIT; VACUUM");
	sqlite3_close(database);
	return failed ? -1 : 0;
}
