/* The table of launches. Writing many rows at a time halves SQLite's work. For this room. */
#ifndef GT_RUN_LAUNCH_ROWS_H
#define GT_RUN_LAUNCH_ROWS_H

#include <sqlite3.h>

#include "run/model.h"
#include "run/packed.h"

#define GT_LAUNCH_COLUMNS                                                                          \
	"id, kernel, process, sequence, queue, start_ns, duration_ns, range, flags, readings"
#define GT_LAUNCH_COLUMN_COUNT 10

/* From a row that starts with those columns, with its readings in `packed`. False if damaged. */
bool gt_launch_from_row(struct gt_launch *launch, sqlite3_stmt *row, bool with_times,
			const struct gt_run *run, struct gt_packed *packed);

struct gt_launch_rows;

struct gt_launch_rows *gt_launch_rows_open(sqlite3 *database);
int gt_launch_rows_add(struct gt_launch_rows *rows, int64_t id, const struct gt_launch *launch);
/* Until this is called, the last rows may be missing from the table. A failure lasts. */
int gt_launch_rows_flush(struct gt_launch_rows *rows);
/* Accepts NULL. */
void gt_launch_rows_close(struct gt_launch_rows *rows);

#endif
