/* The table of launches. Writing many rows at a time halves SQLite's work. For this room. */
#ifndef GT_RUN_LAUNCH_ROWS_H
#define GT_RUN_LAUNCH_ROWS_H

#include <sqlite3.h>

#include "run/model.h"
#include "run/packed.h"

#define GT_LAUNCH_COLUMNS                                                                          \
	"id, kernel, process, sequence, queue, start_ns, duration_ns, range, flags, readings, "    \
	"caller"
#define GT_LAUNCH_COLUMN_COUNT 11

/* Files count callers from 0. */
static inline int64_t gt_caller_stored(uint32_t caller)
{
	return (int64_t)caller - 1;
}

/* False for one that the run lacks. */
static inline bool gt_caller_restore(uint32_t *caller, int64_t stored, const struct gt_run *run)
{
	*caller = (uint32_t)stored + 1;
	return stored >= GT_UNKNOWN && stored < (int64_t)run->callers.count;
}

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
