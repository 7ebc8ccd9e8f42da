#include "formats/in/database.h"

#include <string.h>
#include <sys/stat.h>

/* A view can run without end. A real one needs far fewer of SQLite's steps than this. */
#define STEPS_PER_BYTE 30
#define STEPS_PER_CALL 10000

bool gt_is_database(const char *start, size_t length)
{
	return length >= 16 && !memcmp(start, "SQLite format 3", 16);
}

bool gt_database_has(sqlite3 *database, const char *table, const char *column)
{
	GT_AUTO_SQL sqlite3_stmt *row = NULL;
	GT_AUTO_FREE char *query = gt_format("SELECT %s FROM %s", gt_or(column, "1"), table);

	return sqlite3_prepare_v2(database, query, -1, &row, NULL) == SQLITE_OK;
}

const char *gt_column_or_null(sqlite3 *database, const char *table, const char *column)
{
	return gt_database_has(database, table, column) ? column : "NULL";
}

static int spend_steps(void *calls_left)
{
	return --*(int64_t *)calls_left < 0;
}

static int check(const struct gt_sink *sink, sqlite3 *database)
{
	int64_t application, tables;

	if (gt_sql_number(database, "PRAGMA application_id", &application) ||
	    gt_sql_number(database, "SELECT count(*) FROM sqlite_master", &tables))
		return gt_fail("%s is damaged (%s); use another copy of the file",
			       sink->file.lines.name, sqlite3_errmsg(database));
	if (application == GT_RUNFILE_APPLICATION)
		return gt_fail("%s is a run already; `gputally report` shows it",
			       sink->file.lines.name);
	return 0;
}

int gt_read_database(struct gt_sink *sink,
		     int (*read)(struct gt_sink *sink, sqlite3 *database, void *context),
		     void *context)
{
	sqlite3 *database = gt_sql_open(sink->file.path, SQLITE_OPEN_READONLY);
	struct stat status = {0};

	if (!database)
		return -1;
	stat(sink->file.path, &status);

	int64_t calls_left = status.st_size * STEPS_PER_BYTE / STEPS_PER_CALL + 100;

	sqlite3_limit(database, SQLITE_LIMIT_LENGTH, GT_LONGEST_LINE);
	sqlite3_progress_handler(database, STEPS_PER_CALL, spend_steps, &calls_left);

	int result = check(sink, database) ? -1 : read(sink, database, context);

	if (result < 0 && calls_left < 0)
		gt_error_set("%s: its views do not come to an end", sink->file.lines.name);
	sqlite3_close(database);
	return result;
}

int gt_each_row(sqlite3 *database, char *query, int (*take)(void *context, sqlite3_stmt *row),
		void *context)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_prepare(database, query);
	int result;

	free(query);
	while ((result = gt_sql_step(row)) > 0)
		if (take(context, row))
			return -1;
	return result;
}
