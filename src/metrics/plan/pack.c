/* First-fit packing, for limits that can only be asked, one set at a time. */
#include "metrics/plan/plan.h"

struct packer {
	struct gt_plan *plan;
	const struct gt_limits *limits;
	/* Counters that take several runs even alone, with the rest of any sum that they are in. */
	struct gt_strings replayed;
};

static void unite(struct gt_strings *set, const struct gt_strings *more)
{
	GT_EACH(counter, *more)
		gt_strings_intern(set, *counter);
}

static int runs_needed(const struct packer *packer, const struct gt_strings *counters)
{
	return packer->limits->runs_needed(packer->limits->context, counters);
}

static void add_pass(struct gt_plan *plan, const struct gt_strings *counters, int replays)
{
	struct gt_pass *pass = GT_PUSH(plan->passes);

	unite(&pass->counters, counters);
	pass->replays = replays;
}

/* 1 when the counters were placed together, 0 when they fit no single pass, -1 on a failure. */
static int place(struct packer *packer, const struct gt_strings *counters)
{
	const struct gt_need as_need = {.counters = *counters};

	if (!gt_plan_splits(packer->plan, &as_need))
		return 1;
	GT_EACH(pass, packer->plan->passes) {
		GT_AUTO_STRINGS struct gt_strings both = {0};

		unite(&both, &pass->counters);
		unite(&both, counters);

		int runs = runs_needed(packer, &both);

		if (runs == 1)
			unite(&pass->counters, counters);
		if (runs <= 1)
			return runs;
	}

	int runs = runs_needed(packer, counters);

	if (runs == 1)
		add_pass(packer->plan, counters, 1);
	return runs > 1 ? 0 : runs;
}

/* 1 when one of the counters takes several runs even alone. */
static int has_replayed_counter(const struct packer *packer, const struct gt_need *need)
{
	GT_EACH(counter, need->counters) {
		const struct gt_strings one = {counter, 1, 1};
		int runs = runs_needed(packer, &one);

		if (runs != 1)
			return runs < 0 ? -1 : 1;
	}
	return 0;
}

/*
 * A replayed launch finds the caches changed, so the other side of a ratio stays out of the replay.
 * The terms of a sum go in together, to keep it a measured value.
 */
static int place_apart(struct packer *packer, const struct gt_need *need)
{
	int whole = need->ratio ? 0 : has_replayed_counter(packer, need);

	if (whole < 0)
		return -1;
	GT_EACH(counter, need->counters) {
		const struct gt_strings one = {counter, 1, 1};

		if (gt_strings_find(&packer->replayed, *counter) >= 0)
			continue;

		int placed = whole ? 0 : place(packer, &one);

		if (placed < 0)
			return -1;
		if (!placed)
			gt_strings_add(&packer->replayed, *counter);
	}
	return 0;
}

static int pack_needs(struct packer *packer)
{
	GT_EACH(need, packer->plan->needs) {
		int placed = packer->plan->fewest ? 0 : place(packer, &need->counters);

		if (placed < 0 || (!placed && place_apart(packer, need)))
			return -1;
	}
	if (!packer->replayed.count)
		return 0;

	int runs = runs_needed(packer, &packer->replayed);

	if (runs < 0)
		return -1;
	add_pass(packer->plan, &packer->replayed, runs);
	return 0;
}

int gt_plan_pack(struct gt_plan *plan, const struct gt_limits *limits, enum gt_passes how)
{
	struct packer packer = {plan, limits, {0}};
	GT_AUTO_STRINGS struct gt_strings all = {0};

	GT_EACH(need, plan->needs)
		unite(&all, &need->counters);

	int runs = all.count ? runs_needed(&packer, &all) : 0;

	plan->lower_bound = runs > 0 ? (size_t)runs : 0;
	if (runs == 1 || (runs > 1 && how == GT_REPLAY))
		add_pass(plan, &all, runs);
	else if (runs > 1)
		runs = pack_needs(&packer);
	gt_strings_free(&packer.replayed);
	return runs < 0 ? -1 : 0;
}
