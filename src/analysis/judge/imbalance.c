/* How evenly a run's kernel time is spread over its ranks. */
#include <inttypes.h>
#include <string.h>

#include "analysis/judge/internal.h"
#include "base/map.h"
#include "base/names.h"
#include "run/jobs.h"

struct load {
	int64_t rank;
	gt_number ns;
};

struct ranks {
	GT_ARRAY(struct load) loads;
	size_t *of_process; /* a position in `loads`, or SIZE_MAX */
	gt_number *excess;  /* for each name: its time in the busiest rank, less its mean time */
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
		ranks->of_process[i] =
			gt_map_number(&positions, &rank, sizeof(rank), ranks->loads.count);
		if (ranks->of_process[i] == ranks->loads.count)
			GT_PUSH(ranks->loads)->rank = rank;
	}
	gt_map_free(&positions, NULL);
}

/* Goes through all launches, or with `busiest` through those of that rank. */
static int add_up(struct gt_runfile *file, struct ranks *ranks, const struct load *busiest)
{
	struct gt_launch launch;
	int result = busiest ? gt_runfile_rewind_rank(file, busiest->rank)
			     : gt_runfile_rewind(file, GT_DIGESTED);

	while (result >= 0 && (result = gt_runfile_next(file, &launch)) > 0) {
		const struct gt_key *key = &file->run.kernels.items[launch.kernel].key;
		size_t place = ranks->of_process[launch.process];
		gt_number ns =
			(gt_number)gt_launch_stored_ns(&launch) * (gt_number)(1 + launch.copies);

		if (place == SIZE_MAX || ns < 0 || key->kind == GT_GRAPH ||
		    launch.flags & GT_LAUNCH_REPEAT)
			continue;
		ranks->excess[key->name - 1] += busiest ? ns : -ns / (gt_number)ranks->loads.count;
		if (!busiest)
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

	int failed = add_up(file, ranks, most);
	GT_AUTO_FREE char *culprit = name_culprit(run, ranks->excess);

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
	struct ranks ranks = {.excess = gt_alloc(file->run.names.count, sizeof(gt_number))};

	list_ranks(&ranks, &file->run);

	bool failed = ranks.loads.count > 1 && !gt_run_mixes_jobs(&file->run) &&
		      (add_up(file, &ranks, NULL) || describe(file, &ranks));

	free(ranks.loads.items);
	free(ranks.of_process);
	free(ranks.excess);
	return failed ? -1 : 0;
}
