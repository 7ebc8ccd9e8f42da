#include "store/imbalance.h"

#include <inttypes.h>
#include <string.h>

#include "core/names.h"
#include "store/sql.h"

struct load {
	int64_t rank;
	gt_number ns;
};

struct ranks {
	GT_ARRAY(struct load) loads;
	size_t *of_process; /* a position in `loads`, or SIZE_MAX */
};

static void list_ranks(struct ranks *ranks, const struct gt_run *run)
{
	struct gt_map *positions = NULL;

	ranks->of_process = gt_alloc(run->processes.count, sizeof(*ranks->of_process));
	for (size_t i = 0; i < run->processes.count; i++) {
		int64_t rank = run->processes.items[i].rank;

		ranks->of_process[i] = SIZE_MAX;
		if (rank == GT_UNKNOWN)
			continue;
		if (gt_map_claim(&positions, &rank, sizeof(rank), ranks->loads.count) < 0)
			GT_PUSH(ranks->loads)->rank = rank;
		ranks->of_process[i] = (size_t)gt_map_position(positions, &rank, sizeof(rank));
	}
	gt_map_free(&positions, NULL);
}

/* Adds up each rank's time; and if `busiest` is a rank's position, each kernel's excess there. */
static int add_up(sqlite3 *database, const struct gt_run *run, struct ranks *ranks, size_t busiest,
		  gt_number *excess)
{
	sqlite3_stmt *row =
		gt_sql_prepare(database, "SELECT process, kernel, duration_ns FROM launches "
					 "WHERE duration_ns > 0 AND NOT flags & 4");
	int result;

	while ((result = gt_sql_step(row)) > 0) {
		size_t place = ranks->of_process[sqlite3_column_int64(row, 0)];
		size_t kernel = (size_t)sqlite3_column_int64(row, 1);
		gt_number ns = (gt_number)sqlite3_column_int64(row, 2);

		if (place == SIZE_MAX || run->kernels.items[kernel].kind == GT_GRAPH)
			continue;
		if (excess)
			excess[kernel] +=
				(place == busiest ? ns : 0) - ns / (gt_number)ranks->loads.count;
		else
			ranks->loads.items[place].ns += ns;
	}
	sqlite3_finalize(row);
	return result;
}

/* Ranks run on different devices, so a kernel's excess is the sum over all with its name. */
static char *name_culprit(const struct gt_run *run, gt_number *excess)
{
	struct gt_map *firsts = NULL;
	size_t worst = 0;

	for (size_t i = 0; i < run->kernels.count; i++) {
		const char *symbol = run->kernels.items[i].symbol;
		ptrdiff_t first = gt_map_claim(&firsts, symbol, strlen(symbol), i);

		if (first >= 0) {
			excess[first] += excess[i];
			excess[i] = 0;
		}
	}
	for (size_t i = 0; i < run->kernels.count; i++)
		worst = excess[i] > excess[worst] ? i : worst;
	gt_map_free(&firsts, NULL);

	char *name = gt_name_demangle(run->kernels.items[worst].symbol),
	     *brief = gt_name_shorten(name, 50);

	free(name);
	return brief;
}

static int describe(sqlite3 *database, struct gt_run *run, struct ranks *ranks)
{
	const struct load *least = ranks->loads.items, *most = least;
	gt_number mean = 0;

	GT_EACH(load, ranks->loads) {
		least = load->ns < least->ns ? load : least;
		most = load->ns > most->ns ? load : most;
		mean += load->ns / (gt_number)ranks->loads.count;
	}
	if (mean <= 0)
		return 0;

	gt_number *excess = gt_alloc(run->kernels.count, sizeof(*excess));
	int failed = add_up(database, run, ranks, (size_t)(most - ranks->loads.items), excess);
	char *culprit = name_culprit(run, excess);

	gt_run_notice(run, GT_INFO, GT_NOTICE_IMBALANCE,
		      "imbalance over %zu ranks: kernel time runs from %s (rank %" PRId64
		      ") to %s (rank %" PRId64
		      "), which is %s above the mean%s%s. --by process shows each",
		      ranks->loads.count, gt_scaled(least->ns, "ns").text, least->rank,
		      gt_scaled(most->ns, "ns").text, most->rank,
		      gt_scaled(100 * (most->ns / mean - 1), "percent").text,
		      most != least ? ", most of all through " : "", most != least ? culprit : "");
	free(culprit);
	free(excess);
	return failed;
}

int gt_note_imbalance(struct gt_runfile_writer *writer, struct gt_run *run)
{
	sqlite3 *database = gt_runfile_writer_database(writer);
	struct ranks ranks = {0};

	list_ranks(&ranks, run);

	bool failed = ranks.loads.count > 1 && (add_up(database, run, &ranks, SIZE_MAX, NULL) ||
						describe(database, run, &ranks));

	free(ranks.loads.items);
	free(ranks.of_process);
	return failed ? -1 : 0;
}
