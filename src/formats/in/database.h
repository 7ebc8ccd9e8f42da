/* Other tools' SQLite files, which are trusted no more than any other input. */
#ifndef GT_FORMATS_IN_DATABASE_H
#define GT_FORMATS_IN_DATABASE_H

#include "formats/in/sink.h"
#include "run/sql.h"

bool gt_is_database(const char *start, size_t length);
/* Of a table or a view. With a NULL column, whether that is there. */
bool gt_database_has(sqlite3 *database, const char *table, const char *column);
/* The column's name if it is there, and else "NULL", for a query. */
const char *gt_column_or_null(sqlite3 *database, const char *table, const char *column);
/* Opens the file at `sink->file.path`, and gives what `read` gives, or -1. */
int gt_read_database(struct gt_sink *sink,
		     int (*read)(struct gt_sink *sink, sqlite3 *database, void *context),
		     void *context);
/* Calls `take` for each row of a query, and frees the query. */
int gt_each_row(sqlite3 *database, char *query, int (*take)(void *context, sqlite3_stmt *row),
		void *context);

#endif
