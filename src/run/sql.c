#include "run/sql.h"

#include <string.h>

#include "base/text.h"

#define BUSY_LIMIT_MS 20000

int gt_sql_fail(sqlite3 *database)
{
	const char *path = sqlite3_db_filename(database, "main");

	return gt_fail("%s: %s", path && *path ? path : "database", sqlite3_errmsg(database));
}

sqlite3 *gt_sql_open(const char *path, int flags)
{
	/* SQLite gives names such as ":memory:" and "file:x" a meaning of their own. */
	GT_AUTO_FREE char *plain = gt_format("%s%s", *path == '/' ? "" : "./", path);
	sqlite3 *database = NULL;
	int failed = sqlite3_open_v2(plain, &database, flags | SQLITE_OPEN_NOMUTEX, NULL);

	if (failed) {
		int cause = sqlite3_system_errno(database);

		gt_error_set("cannot open %s: %s", path,
			     cause ? strerror(cause) : sqlite3_errmsg(database));
		sqlite3_close(database);
		return NULL;
	}
	sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_busy_timeout(database, BUSY_LIMIT_MS);
	return database;
}

int gt_sql_script(sqlite3 *database, const char *script)
{
	return sqlite3_exec(database, script, NULL, NULL, NULL) ? gt_sql_fail(database) : 0;
}

sqlite3_stmt *gt_sql_prepare(sqlite3 *database, const char *text)
{
	sqlite3_stmt *statement = NULL;

	if (sqlite3_prepare_v2(database, text, -1, &statement, NULL))
		gt_sql_fail(database);
	return statement;
}

void gt_sql_bind(sqlite3_stmt *statement, const char *types, va_list values)
{
	for (int column = 1; statement && *types; types++, column++) {
		if (*types == 't') {
			sqlite3_bind_text(statement, column, va_arg(values, const char *), -1,
					  SQLITE_STATIC);
			continue;
		}
		if (*types == 'd') {
			sqlite3_bind_double(statement, column, va_arg(values, double));
			continue;
		}

		int64_t number = va_arg(values, int64_t);

		if (*types == 'n' && number == GT_UNKNOWN)
			sqlite3_bind_null(statement, column);
		else
			sqlite3_bind_int64(statement, column, number);
	}
}

int gt_sql_step(sqlite3_stmt *statement)
{
	if (!statement)
		return -1;

	int result = sqlite3_step(statement);

	if (result == SQLITE_ROW || result == SQLITE_DONE)
		return result == SQLITE_ROW;
	return gt_sql_fail(sqlite3_db_handle(statement));
}

sqlite3_stmt *gt_sql_query(sqlite3 *database, const char *text, const char *types, ...)
{
	sqlite3_stmt *statement = gt_sql_prepare(database, text);
	va_list values;

	va_start(values, types);
	gt_sql_bind(statement, types, values);
	va_end(values);
	return statement;
}

int gt_sql_run(sqlite3 *database, const char *text, const char *types, ...)
{
	GT_AUTO_SQL sqlite3_stmt *statement = gt_sql_prepare(database, text);
	va_list values;

	va_start(values, types);
	gt_sql_bind(statement, types, values);
	va_end(values);
	return gt_sql_step(statement) < 0 ? -1 : 0;
}

int gt_sql_rerun(sqlite3_stmt *statement, const char *types, ...)
{
	va_list values;

	va_start(values, types);
	gt_sql_bind(statement, types, values);
	va_end(values);

	int result = gt_sql_step(statement);

	sqlite3_reset(statement);
	return result < 0 ? -1 : 0;
}

int gt_sql_number(sqlite3 *database, const char *text, int64_t *number)
{
	GT_AUTO_SQL sqlite3_stmt *statement = gt_sql_prepare(database, text);
	int result = gt_sql_step(statement);

	*number = result > 0 ? gt_sql_integer(statement, 0) : GT_UNKNOWN;
	return result < 0 ? -1 : 0;
}

bool gt_sql_has_table(sqlite3 *database, const char *name)
{
	return gt_sql_has_column(database, name, NULL);
}

bool gt_sql_has_column(sqlite3 *database, const char *table, const char *name)
{
	return !sqlite3_table_column_metadata(database, "main", table, name, NULL, NULL, NULL, NULL,
					      NULL);
}

const char *gt_sql_text(sqlite3_stmt *statement, int column)
{
	return (const char *)sqlite3_column_text(statement, column);
}

/* Every launch that is read comes through here, and a value is quicker to ask than a column. */
int64_t gt_sql_integer(sqlite3_stmt *statement, int column)
{
	sqlite3_value *value = sqlite3_column_value(statement, column);

	return sqlite3_value_type(value) == SQLITE_NULL ? GT_UNKNOWN : sqlite3_value_int64(value);
}
