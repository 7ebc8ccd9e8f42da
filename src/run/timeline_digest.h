/*
 * A long timeline's rows, joined and sorted once and packed, so that each report need not do that
 * again. schema/timeline.sql has the layout. For this room.
 */
#ifndef GT_RUN_TIMELINE_DIGEST_H
#define GT_RUN_TIMELINE_DIGEST_H

#include <sqlite3.h>
#include <stdint.h>

#define GT_TIMELINE_COLUMNS 16

/* Of timeline_reader.c: the rows of a traced run, by start. */
extern const char gt_timeline_by_start[];

/* For a file whose launches and spans are final. A short timeline gets none. */
int gt_timeline_digest_write(sqlite3 *database);

/* Start with `blocks` from gt_timeline_digest_query(). */
struct gt_timeline_digest {
	sqlite3_stmt *blocks;
	const unsigned char *at, *end;
	int64_t row[GT_TIMELINE_COLUMNS];
};

/* NULL, with no error, if the file has no digest. */
sqlite3_stmt *gt_timeline_digest_query(sqlite3 *database);
/* 1 with the next row, which is still to be checked; 0 at the end; or -1. */
int gt_timeline_digest_next(struct gt_timeline_digest *digest);

#endif
