/* Run files of earlier formats. For this room. */
#ifndef GT_RUN_MIGRATION_H
#define GT_RUN_MIGRATION_H

#include <sqlite3.h>
#include <stdint.h>

/* Makes the tables of an open file read as those of today's format. The file is not changed. */
int gt_migrate(sqlite3 *database, int64_t version);

#endif
