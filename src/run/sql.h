/* A thin layer over SQLite. Users' text only ever reaches it as a bound value. */
#ifndef GT_RUN_SQL_H
#define GT_RUN_SQL_H

#include <sqlite3.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/shared/vocabulary.h"

/* Flags of launches, for the text of a statement. */
#define GT_SQL_IN_GRAPH "(flags & 2)"
#define GT_SQL_REPEAT "(flags & 4)"
_Static_assert(GT_LAUNCH_IN_GRAPH == 2 && GT_LAUNCH_REPEAT == 4, "the texts above spell them out");

/* All of these set gt_error(), with the file's name, when they fail. */
int gt_sql_fail(sqlite3 *database);
sqlite3 *gt_sql_open(const char *path, int flags);
int gt_sql_script(sqlite3 *database, const char *script);
sqlite3_stmt *gt_sql_prepare(sqlite3 *database, const char *text);

/*
 * `types` has a letter for each value that follows: t text (or NULL), i int64_t, n int64_t of
 * which GT_UNKNOWN is NULL, d double. Texts must outlive the statement's use.
 */
int gt_sql_run(sqlite3 *database, const char *text, const char *types, ...);
/* The same for a prepared statement, which is then ready for its next use. */
int gt_sql_rerun(sqlite3_stmt *statement, const char *types, ...);
void gt_sql_bind(sqlite3_stmt *statement, const char *types, va_list values);
/* Prepares and binds. The caller steps and finalises. */
sqlite3_stmt *gt_sql_query(sqlite3 *database, const char *text, const char *types, ...);
/* 1 for a row, 0 at the end, -1 on a failure. A NULL statement is a failure. */
int gt_sql_step(sqlite3_stmt *statement);
/* The first column of the first row, or GT_UNKNOWN if that is NULL or there is none. */
int gt_sql_number(sqlite3 *database, const char *text, int64_t *number);
bool gt_sql_has_table(sqlite3 *database, const char *name);
bool gt_sql_has_column(sqlite3 *database, const char *table, const char *name);

/* NULL and GT_UNKNOWN for an SQL NULL. The text holds until the next step. */
const char *gt_sql_text(sqlite3_stmt *statement, int column);
int64_t gt_sql_integer(sqlite3_stmt *statement, int column);

static inline void gt_sql_finalize(sqlite3_stmt **statement)
{
	sqlite3_finalize(*statement);
}

#define GT_AUTO_SQL GT_AUTO(gt_sql_finalize)

#endif
