/* Writes the table of launches many rows at a time, which halves SQLite's work. For this room. */
#ifndef GT_STORE_LAUNCH_ROWS_H
#define GT_STORE_LAUNCH_ROWS_H

#include "core/run.h"
#include "store/sql.h"

struct gt_launch_rows;

/* With `packs`, the table has the column for packed readings. */
struct gt_launch_rows *gt_launch_rows_open(sqlite3 *database, bool packs);
int gt_launch_rows_add(struct gt_launch_rows *rows, int64_t id, const struct gt_launch *launch);
/* Until this is called, the last rows may be missing from the table. A failure lasts. */
int gt_launch_rows_flush(struct gt_launch_rows *rows);
/* Accepts NULL. */
void gt_launch_rows_close(struct gt_launch_rows *rows);

#endif
