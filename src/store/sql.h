/* A thin layer over SQLite. Users' text only ever reaches it as a bound value. */
#ifndef GT_STORE_SQL_H
#define GT_STORE_SQL_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

/* All of these set gt_error(), with the file's name, when they fail. */
int gt_sql_fail(sqlite3 *database);
sqlite3 *gt_sql_open(const char *path, int flags);
int gt_sql_script(sqlite3 *database, const char *script);
sqlite3_stmt *gt_sql_prepare(sqlite3 *database, const char *text);

/*
 * `types` has a letter for each value that follows: t text (or NULL), i int64_t, n int64_t of
 * which GT_UNKNOWN is NULL. Texts must outlive the statement's use.
 */
int gt_sql_run(sqlite3 *database, const char *text, const char *types, ...);
/* The same for a prepared statement, which is then ready for its next use. */
int gt_sql_rerun(sqlite3_stmt *statement, const char *types, ...);
/* Prepares and binds. The caller steps and finalises. */
sqlite3_stmt *gt_sql_query(sqlite3 *database, const char *text, const char *types, ...);
/* 1 for a row, 0 at the end, -1 on a failure. A NULL statement is a failure. */
int gt_sql_step(sqlite3_stmt *statement);
/* The first column of the first row, or GT_UNKNOWN if that is NULL or there is none. */
int gt_sql_number(sqlite3 *database, const char *text, int64_t *number);
bool gt_sql_has_table(sqlite3 *database, const char *name);

/* NULL and GT_UNKNOWN for an SQL NULL. The text holds until the next step. */
const char *gt_sql_text(sqlite3_stmt *statement, int column);
int64_t gt_sql_integer(sqlite3_stmt *statement, int column);

#endif
