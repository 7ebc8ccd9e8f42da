/*
 * Launches that are not stored one by one, in bins by their duration. Counts, sums and extremes are
 * exact. Each duration has its own bin until those are too many; then the bins widen. For this
 * room.
 */
#ifndef GT_RUN_HISTOGRAM_H
#define GT_RUN_HISTOGRAM_H

#include <sqlite3.h>

#include "run/digest.h"

struct gt_tally_ns {
	int64_t launches, sum, min, max;
};

struct gt_duration_bin {
	struct gt_digest_kind kind; /* with the least duration of the bin */
	struct gt_tally_ns all;
	int64_t saved_launches, saved_sum;
};

/* Zeroed memory is an empty one. */
struct gt_histogram {
	GT_ARRAY(struct gt_duration_bin) bins;
	struct gt_map *positions;
	size_t rows_in_file;
	int widenings;
	bool has_news, must_rewrite;
};

/* With its copies. */
void gt_histogram_add(struct gt_histogram *histogram, const struct gt_launch *launch);
/* Adds rows for what is new, or with `compact` leaves one for each bin. */
int gt_histogram_save(struct gt_histogram *histogram, sqlite3 *database, bool compact);
int gt_histogram_load(struct gt_histogram *histogram, sqlite3 *database, const struct gt_run *run);
void gt_histogram_free(struct gt_histogram *histogram);

/* Gives each bin as up to four launches with copies, which have its count, sum and extremes. */
struct gt_histogram_reader {
	sqlite3_stmt *rows;
	struct gt_launch waiting[4];
	size_t count;
};

/* `rank` may be GT_UNKNOWN, for all. Finalise `rows` at the end. */
int gt_histogram_rewind(struct gt_histogram_reader *reader, sqlite3 *database, int64_t rank);
int gt_histogram_next(struct gt_histogram_reader *reader, const struct gt_run *run,
		      struct gt_launch *launch);

#endif
