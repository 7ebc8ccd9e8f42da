#include "run/thinning.h"

#include <math.h>

#include "run/roles.h"
#include "run/sql.h"

#define FIRST_OF_A_KERNEL 100
/* Each doubling of the run adds the limit over 2 to this power to the sample. */
#define FIRST_STEP_BITS 3

int gt_thinning_start(struct gt_thinning *thinning, const struct gt_run *run, sqlite3 *database)
{
	gt_number limit = gt_pairs_number(&run->settings, GT_SETTING_KEEP_LAUNCHES);

	thinning->limit = limit >= 1 && limit < 1e18L ? (int64_t)limit : 0;
	if (!database || !gt_sql_has_table(database, "histogram"))
		return 0;
	return gt_histogram_load(&thinning->histogram, database, run) ||
			       gt_recall_graph_times(database)
		       ? -1
		       : 0;
}

static bool is_among_first(struct gt_thinning *thinning, size_t kernel)
{
	while (thinning->seen.count <= kernel)
		*GT_PUSH(thinning->seen) = 0;

	uint8_t *seen = &thinning->seen.items[kernel];

	return *seen < FIRST_OF_A_KERNEL && ++*seen;
}

/* Launches that two collectors see are paired by their start times when the run ends. */
static bool has_partner(struct gt_thinning *thinning, const struct gt_run *run, size_t source)
{
	if (thinning->has_partner.count != run->sources.count) {
		thinning->has_partner.count = 0;
		for (size_t i = 0; i < run->sources.count; i++)
			*GT_PUSH(thinning->has_partner) = gt_role_of(run, i) != GT_NO_ROLE;
	}
	return thinning->has_partner.items[source];
}

/* A fixed step would meet the same few kernels of a loop each time. SplitMix64's mixing. */
static uint64_t scramble(uint64_t number)
{
	number *= 0x9e3779b97f4a7c15;
	number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
	number = (number ^ number >> 27) * 0x94d049bb133111eb;
	return number ^ number >> 31;
}

bool gt_thinning_takes(struct gt_thinning *thinning, const struct gt_run *run, int64_t id,
		       struct gt_launch *launch)
{
	if (!thinning->limit)
		return false;

	bool is_first = is_among_first(thinning, launch->kernel);

	if (id < thinning->limit)
		return false;

	const struct gt_key *key = &run->kernels.items[launch->kernel].key;
	unsigned bits =
		FIRST_STEP_BITS + 63 - (unsigned)__builtin_clzll((uint64_t)(id / thinning->limit));

	if (bits >= GT_LAUNCH_WEIGHT_MASK)
		bits = GT_LAUNCH_WEIGHT_MASK - 1;
	if (is_first || launch->reading_count || key->kind == GT_GRAPH ||
	    has_partner(thinning, run, key->source))
		bits = 0;
	if (!bits || !(scramble((uint64_t)id) >> (64 - bits))) {
		launch->flags |= (bits + 1) << GT_LAUNCH_WEIGHT_SHIFT;
		return false;
	}
	gt_histogram_add(&thinning->histogram, launch);
	if (launch->flags & GT_LAUNCH_IN_GRAPH)
		gt_graph_pieces_add(&thinning->graph_pieces, launch);
	return true;
}

int gt_thinning_checkpoint(struct gt_thinning *thinning, sqlite3 *database, bool is_last)
{
	thinning->has_partner.count = 0;
	return gt_histogram_save(&thinning->histogram, database, is_last) ||
			       gt_graph_pieces_save(&thinning->graph_pieces, database)
		       ? -1
		       : 0;
}

void gt_thinning_free(struct gt_thinning *thinning)
{
	gt_histogram_free(&thinning->histogram);
	free(thinning->graph_pieces.items);
	free(thinning->seen.items);
	free(thinning->has_partner.items);
}

int gt_thinning_describe(struct gt_run *run, sqlite3 *database, int64_t *launches)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_prepare(
		database,
		"SELECT total(launches), max(100.0 * (max_ns - min_ns) / min_ns) FROM histogram");

	if (gt_sql_step(row) <= 0)
		return -1;

	double widest = sqlite3_column_double(row, 1);
	GT_AUTO_FREE char *medians =
		widest > 0 ? gt_format("medians are within %.2f%%", ceil(widest * 100) / 100)
			   : gt_strdup("so are medians");

	*launches = gt_sql_integer(row, 0);
	gt_run_notice(
		run, GT_INFO, "launches-thinned",
		"%s later launches are kept as a histogram, so timelines and --by launch show "
		"only a sample of that part of the run. Counts, totals and extremes are exact, "
		"and %s. `stat --keep-launches all` keeps each",
		gt_grouped((uint64_t)*launches).text, medians);
	return 0;
}
