#include "run/histogram.h"

#include "base/data.h"
#include "base/map.h"
#include "run/launch_rows.h"
#include "run/model_tables.h"
#include "run/sql.h"

#define SPARE_ROWS 50000
#define MOST_IN_A_BIN ((int64_t)1 << 40)

/*
 * How many of a duration's leading bits tell its bin, and at how many bins they widen. Few bins
 * stay in the CPU's cache, so more are spent only to keep them under 0.4% wide. The last are
 * under 1.6%.
 */
static const struct {
	int bits;
	size_t most_bins;
} widths[] = {{63, 1 << 15}, {13, 1 << 15}, {11, 1 << 15}, {10, 1 << 15},
	      {9, 1 << 17},  {8, 1 << 17},  {7, SIZE_MAX}};

static int64_t least_of_bin(int64_t ns, int widenings)
{
	int dropped = ns > 0 ? 64 - __builtin_clzll((uint64_t)ns) - widths[widenings].bits : 0;

	return dropped > 0 ? ns >> dropped << dropped : ns;
}

static void enter(struct gt_histogram *histogram, struct gt_digest_kind kind,
		  const struct gt_tally_ns *more)
{
	kind.duration_ns = least_of_bin(kind.duration_ns, histogram->widenings);

	size_t position =
		gt_map_number(&histogram->positions, &kind, sizeof(kind), histogram->bins.count);

	if (position == histogram->bins.count) {
		*GT_PUSH(histogram->bins) = (struct gt_duration_bin){.kind = kind, .all = *more};
		return;
	}

	struct gt_tally_ns *all = &histogram->bins.items[position].all;

	all->launches += more->launches;
	if (__builtin_add_overflow(all->sum, more->sum, &all->sum))
		all->sum = INT64_MAX;
	all->min = more->min < all->min ? more->min : all->min;
	all->max = more->max > all->max ? more->max : all->max;
}

/* In place, since no bin moves to a later position. */
static void widen(struct gt_histogram *histogram)
{
	size_t count = histogram->bins.count;

	histogram->widenings++;
	histogram->must_rewrite = true;
	histogram->bins.count = 0;
	gt_map_free(&histogram->positions, NULL);
	for (size_t i = 0; i < count; i++) {
		const struct gt_duration_bin old = histogram->bins.items[i];

		enter(histogram, old.kind, &old.all);
	}
}

void gt_histogram_add(struct gt_histogram *histogram, const struct gt_launch *launch)
{
	const struct gt_digest_kind kind = gt_digest_kind_of(launch);
	struct gt_tally_ns more = {1 + launch->copies, 0, kind.duration_ns, kind.duration_ns};

	if (__builtin_mul_overflow(more.launches, kind.duration_ns, &more.sum))
		more.sum = INT64_MAX;
	enter(histogram, kind, &more);
	histogram->has_news = true;
	while (histogram->bins.count >= widths[histogram->widenings].most_bins)
		widen(histogram);
}

/* What a bin has gained is given the bin's own extremes, which are right once it is compacted. */
static int save_bin(sqlite3_stmt *insert, struct gt_duration_bin *bin, bool whole)
{
	int64_t launches = bin->all.launches - (whole ? 0 : bin->saved_launches);
	int64_t sum = bin->all.sum - (whole ? 0 : bin->saved_sum);

	bin->saved_launches = bin->all.launches;
	bin->saved_sum = bin->all.sum;
	return gt_sql_rerun(insert, "iiniinnnn", bin->kind.kernel, bin->kind.process,
			    bin->kind.range, bin->kind.flags, launches,
			    bin->all.min == GT_UNKNOWN ? GT_UNKNOWN : sum, bin->all.min,
			    bin->all.max, gt_caller_stored((uint32_t)bin->kind.caller));
}

/* To append costs far less than to find each bin's row, so rows pile up between compactions. */
int gt_histogram_save(struct gt_histogram *histogram, sqlite3 *database, bool compact)
{
	if (!histogram->bins.count || !(histogram->has_news || compact))
		return 0;
	compact |= histogram->must_rewrite ||
		   histogram->rows_in_file > 2 * histogram->bins.count + SPARE_ROWS;
	if (gt_sql_script(database, gt_data_find("schema/histogram.sql")->text) ||
	    (compact && gt_sql_script(database, "DELETE FROM histogram")))
		return -1;

	GT_AUTO_SQL sqlite3_stmt *insert = gt_sql_prepare(
		database, "INSERT OR FAIL INTO histogram VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");

	histogram->rows_in_file *= !compact;
	histogram->has_news = histogram->must_rewrite = false;
	GT_EACH(bin, histogram->bins) {
		if (!compact && bin->all.launches == bin->saved_launches)
			continue;
		histogram->rows_in_file++;
		if (save_bin(insert, bin, compact))
			return -1;
	}
	return 0;
}

int gt_histogram_load(struct gt_histogram *histogram, sqlite3 *database, const struct gt_run *run)
{
	struct gt_histogram_reader reader = {0};
	struct gt_launch launch = {0};
	int result = gt_histogram_rewind(&reader, database, GT_UNKNOWN);

	while (result >= 0 && (result = gt_histogram_next(&reader, run, &launch)) > 0)
		gt_histogram_add(histogram, &launch);
	sqlite3_finalize(reader.rows);
	histogram->must_rewrite = true;
	return result;
}

void gt_histogram_free(struct gt_histogram *histogram)
{
	gt_map_free(&histogram->positions, NULL);
	free(histogram->bins.items);
	*histogram = (struct gt_histogram){0};
}

int gt_histogram_rewind(struct gt_histogram_reader *reader, sqlite3 *database, int64_t rank)
{
	sqlite3_finalize(reader->rows);
	reader->count = 0;
	reader->rows = gt_sql_query(
		database,
		"SELECT kernel, process, range, flags, launches, sum_ns, min_ns, max_ns, caller "
		"FROM "
		"histogram"
		" WHERE ?1 IS NULL OR process IN (SELECT id FROM processes WHERE rank = ?1)",
		"n", rank);
	return reader->rows ? 0 : -1;
}

static void queue(struct gt_histogram_reader *reader, struct gt_launch launch, int64_t launches,
		  int64_t ns)
{
	if (!launches)
		return;
	launch.copies = launches - 1;
	gt_launch_restore_ns(&launch, ns);
	reader->waiting[reader->count++] = launch;
}

static bool unfold(struct gt_histogram_reader *reader, const struct gt_run *run)
{
	sqlite3_stmt *row = reader->rows;
	struct gt_launch like = {.kernel = (size_t)gt_sql_integer(row, 0),
				 .process = (size_t)gt_sql_integer(row, 1),
				 .range = gt_sql_integer(row, 2),
				 .flags = (uint32_t)gt_sql_integer(row, 3),
				 .sequence = GT_UNKNOWN,
				 .queue = GT_UNKNOWN,
				 .start_ns = GT_UNKNOWN};
	struct gt_tally_ns left = {gt_sql_integer(row, 4), gt_sql_integer(row, 5),
				   gt_sql_integer(row, 6), gt_sql_integer(row, 7)};

	if (like.kernel >= run->kernels.count || like.process >= run->processes.count ||
	    like.range < GT_UNKNOWN || like.range >= (int64_t)run->ranges.count ||
	    !gt_caller_restore(&like.caller, gt_sql_integer(row, 8), run) || left.launches < 1 ||
	    left.launches > MOST_IN_A_BIN || left.min < GT_UNKNOWN || left.max < left.min ||
	    (left.min != left.max && (left.min < 0 || left.sum < 0)))
		return false;
	if (left.min == left.max) {
		queue(reader, like, left.launches, left.min);
		return true;
	}

	/* A row that holds only a part of its bin may not have the extremes among its launches. */
	__int128 inner = (__int128)left.sum - left.min - left.max, others = left.launches - 2;

	if (others >= 0 && inner >= others * left.min && inner <= others * left.max) {
		queue(reader, like, 1, left.min);
		queue(reader, like, 1, left.max);
		left.launches -= 2;
		left.sum = (int64_t)inner;
	}
	if (left.launches) {
		int64_t mean = left.sum / left.launches, longer = left.sum % left.launches;

		queue(reader, like, left.launches - longer, mean);
		queue(reader, like, longer, mean + (longer > 0));
	}
	return true;
}

int gt_histogram_next(struct gt_histogram_reader *reader, const struct gt_run *run,
		      struct gt_launch *launch)
{
	if (!reader->count) {
		int result = gt_sql_step(reader->rows);

		if (result <= 0)
			return result;
		if (!unfold(reader, run))
			return gt_model_damaged(sqlite3_db_handle(reader->rows), "histogram");
	}
	*launch = reader->waiting[--reader->count];
	return 1;
}
