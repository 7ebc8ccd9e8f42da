/* How evenly a run's kernel time is spread over its ranks. */
#include <inttypes.h>
#include <string.h>

#include "analysis/judge/internal.h"
#include "base/map.h"
#include "base/names.h"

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

/* Adds up each rank's time; and if `busiest` is a rank's position, each name's excess there. */
static int add_up(struct gt_runfile *file, struct ranks *ranks, size_t busiest, gt_number *excess)
{
	struct gt_launch launch;
	int result = gt_runfile_rewind(file, GT_DIGESTED);

	while (result >= 0 && (result = gt_runfile_next(file, &launch)) > 0) {
		const struct gt_key *key = &file->run.kernels.items[launch.kernel].key;
		size_t place = ranks->of_process[launch.process];
		gt_number ns =
			(gt_number)gt_launch_stored_ns(&launch) * (gt_number)(1 + launch.copies);

		if (place == SIZE_MAX || ns < 0 || key->kind == GT_GRAPH ||
		    launch.flags & GT_LAUNCH_REPEAT)
			continue;
		if (excess)
			excess[key->name - 1] +=
				(place == busiest ? ns : 0) - ns / (gt_number)ranks->loads.count;
		else
			ranks->loads.items[place].ns += ns;
	}
	return result;
}

static char *name_culprit(const struct gt_run *run, const gt_number *excess)
{
	size_t worst = 0;

	for (size_t i = 0; i < run->names.count; i++)
		worst = excess[i] > excess[worst] ? i : worst;
	return gt_symbol_shorten(run->names.items[worst], 50);
}

static int describe(struct gt_runfile *file, struct ranks *ranks)
{
	struct gt_run *run = &file->run;
	const struct load *least = ranks->loads.items, *most = least;
	gt_number mean = 0;

	GT_EACH(load, ranks->loads) {
		least = load->ns < least->ns ? load : least;
		most = load->ns > most->ns ? load : most;
		mean += load->ns / (gt_number)ranks->loads.count;
	}
	if (mean <= 0)
		return 0;

	GT_AUTO_FREE gt_number *excess = gt_alloc(run->names.count, sizeof(*excess));
	int failed = add_up(file, ranks, (size_t)(most - ranks->loads.items), excess);
	GT_AUTO_FREE char *culprit = name_culprit(run, excess);

	gt_run_notice(run, GT_INFO, "rank-imbalance",
		      "imbalance over %zu ranks: kernel time runs from %s (rank %" PRId64
		      ") to %s (rank %" PRId64
		      "), which is %s above the mean%s%s. --by process shows each",
		      ranks->loads.count, gt_scaled(least->ns, "ns").text, least->rank,
		      gt_scaled(most->ns, "ns").text, most->rank,
		      gt_scaled(100 * (most->ns / mean - 1), "percent").text,
		      most != least ? ", most of all through " : "", most != least ? culprit : "");
	return failed;
}

int gt_judge_imbalance(struct gt_runfile *file)
{
	struct ranks ranks = {0};

	list_ranks(&ranks, &file->run);

	bool failed = ranks.loads.count > 1 &&
		      (add_up(file, &ranks, SIZE_MAX, NULL) || describe(file, &ranks));

	free(ranks.loads.items);
	free(ranks.of_process);
	return failed ? -1 : 0;
}
