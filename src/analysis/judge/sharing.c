/*
 * Processes that use one device in the same period share its caches. Where counters see the whole
 * device, they also see each other's kernels.
 */
#include <inttypes.h>

#include "analysis/judge/internal.h"
#include "base/map.h"

/* From the first start to the last end. Empty while `end_ns` is 0. */
struct period {
	int64_t start_ns, end_ns;
};

struct use {
	size_t source, process;
	struct period ran, counted;
};

struct uses {
	GT_ARRAY(struct use) all;
	struct gt_map *positions;
};

static void widen(struct period *period, const struct gt_launch *launch)
{
	if (launch->start_ns <= 0 || launch->duration_ns < 0 ||
	    launch->duration_ns > INT64_MAX - launch->start_ns)
		return;
	if (!period->end_ns || launch->start_ns < period->start_ns)
		period->start_ns = launch->start_ns;
	if (launch->start_ns + launch->duration_ns > period->end_ns)
		period->end_ns = launch->start_ns + launch->duration_ns;
}

static bool overlap(struct period first, struct period second)
{
	return first.start_ns < second.end_ns && second.start_ns < first.end_ns;
}

static int gather(struct uses *uses, struct gt_runfile *file, enum gt_launch_order order)
{
	struct gt_launch launch;
	int result = gt_runfile_rewind(file, order);

	while (result >= 0 && (result = gt_runfile_next(file, &launch)) > 0) {
		const size_t key[] = {file->run.kernels.items[launch.kernel].key.source,
				      launch.process};
		size_t position =
			gt_map_number(&uses->positions, key, sizeof(key), uses->all.count);

		if (position == uses->all.count)
			*GT_PUSH(uses->all) = (struct use){.source = key[0], .process = key[1]};
		widen(&uses->all.items[position].ran, &launch);
		if (launch.reading_count)
			widen(&uses->all.items[position].counted, &launch);
	}
	return result;
}

/* A merged run has one device for like GPUs of different hosts. Other tools' files name no host. */
static bool are_neighbours(const struct gt_run *run, const struct use *a, const struct use *b)
{
	const struct gt_process *first = &run->processes.items[a->process],
				*second = &run->processes.items[b->process];

	return run->sources.items[a->source].device == run->sources.items[b->source].device &&
	       first->pid != second->pid && first->attempt == second->attempt && first->host &&
	       gt_same(first->host, second->host);
}

static void judge_pair(struct gt_run *run, const struct use *use, const struct use *other)
{
	if (!use->counted.end_ns || !overlap(use->ran, other->ran))
		return;
	gt_run_notice(run, GT_INFO, "device-shared",
		      "several processes took turns on device %" PRId64
		      ". They share its L2 cache and memory, so those counts may include one "
		      "another's traffic",
		      gt_source_device(run, use->source)->index);
	if (!gt_pairs_get(&run->sources.items[use->source].facts, GT_SOURCE_WHOLE_DEVICE))
		return;
	if (use->source == other->source && overlap(use->counted, other->counted))
		gt_suspect(run, use->source, GT_UNKNOWN, NULL,
			   "several processes counted on this GPU in the same period, and each "
			   "resets the others' counters; count one, as with --ranks 0");
	else if (overlap(use->counted, other->ran))
		gt_run_caveat(run, use->source, GT_UNKNOWN, NULL, GT_ESTIMATED,
			      "another process of the program used this GPU in the same period, "
			      "and its counters see every process");
}

/* Says whether any two are neighbours. */
static bool judge_pairs(struct gt_run *run, const struct uses *uses)
{
	bool found = false;

	GT_EACH(use, uses->all) {
		GT_EACH(other, uses->all) {
			if (are_neighbours(run, use, other)) {
				judge_pair(run, use, other);
				found = true;
			}
		}
	}
	return found;
}

int gt_judge_sharing(struct gt_runfile *file)
{
	struct uses uses = {0};

	if (file->run.processes.count < 2)
		return 0;

	/* The digest has no start times, but shows quickly whether they are needed. */
	int failed = gather(&uses, file, GT_DIGESTED);

	if (!failed && judge_pairs(&file->run, &uses)) {
		failed = gather(&uses, file, GT_AS_STORED);
		judge_pairs(&file->run, &uses);
	}
	gt_map_free(&uses.positions, NULL);
	free(uses.all.items);
	return failed;
}
