/* Passes for a chip whose limits are a number of slots in each block. */
#include <string.h>

#include "base/map.h"
#include "metrics/plan/plan.h"
#include "metrics/plan/search.h"

/* No block of any chip has fewer, so this is safe for one that only a newer install knows. */
#define SLOTS_OF_UNKNOWN_BLOCK 2

struct builder {
	struct gt_catalog *catalog;
	struct gt_puzzle puzzle;
	struct gt_strings counters, blocks; /* the names of the puzzle's items and blocks */
	struct gt_map *items, *events;
};

static int slots_of(const struct gt_metric *metric)
{
	return metric->accumulates ? 2 : 1;
}

int gt_plan_slots_taken(struct gt_catalog *catalog, const struct gt_strings *counters,
			const struct gt_block *block)
{
	int taken = 0;

	GT_EACH(counter, *counters) {
		const struct gt_metric *metric = gt_catalog_find(catalog, *counter);

		if (metric && gt_same(metric->block, block->name))
			taken += slots_of(metric);
	}
	return taken;
}

/* A counter of no block competes with none. */
static size_t add_block(struct builder *builder, const struct gt_metric *metric)
{
	const struct gt_block *block = gt_catalog_block(builder->catalog, metric->block);
	size_t position =
		gt_strings_intern(&builder->blocks, metric->block ? metric->block : metric->name);

	if (position == builder->puzzle.slots.count)
		*GT_PUSH(builder->puzzle.slots) =
			block && block->slots > 0 ? block->slots : SLOTS_OF_UNKNOWN_BLOCK;
	return position;
}

/*
 * An event may be in a pass only once. Under two names it aborts the program, and beside its own
 * accumulation both come back mixed.
 */
static char *event_of(struct gt_catalog *catalog, const struct gt_metric *metric)
{
	if (metric->accumulates)
		metric = gt_catalog_find(catalog, metric->accumulates);
	return metric->event ? gt_format("%s:%s", metric->block, metric->event)
			     : gt_strdup(metric->name);
}

static size_t add_item(struct builder *builder, const char *name)
{
	size_t position = builder->counters.count;
	ptrdiff_t known = gt_map_claim(&builder->items, name, strlen(name), position);

	if (known >= 0)
		return (size_t)known;

	const struct gt_metric *metric = gt_catalog_find(builder->catalog, name);
	GT_AUTO_FREE char *event = event_of(builder->catalog, metric);
	ptrdiff_t first = gt_map_claim(&builder->events, event, strlen(event), position);
	const struct gt_item item = {add_block(builder, metric), slots_of(metric),
				     first < 0 ? position : (size_t)first};

	gt_strings_add(&builder->counters, name);
	*GT_PUSH(builder->puzzle.items) = item;
	return position;
}

static void add_need(struct builder *builder, const struct gt_need *need, bool keep_whole)
{
	struct gt_item_group group = {0};

	GT_EACH(counter, need->counters) {
		size_t item = add_item(builder, *counter);

		*GT_PUSH(group.items) = item;
	}
	if (keep_whole && gt_puzzle_fits(&builder->puzzle, &group)) {
		*GT_PUSH(builder->puzzle.groups) = group;
		return;
	}
	GT_EACH(item, group.items) {
		struct gt_item_group *alone = GT_PUSH(builder->puzzle.groups);

		*GT_PUSH(alone->items) = *item;
	}
	free(group.items.items);
}

static void add_set(struct builder *builder, const struct gt_plan *plan, const char *set)
{
	GT_AUTO_STRINGS struct gt_strings metrics = {0}, counters = {0};

	gt_strings_split(&metrics, set, "\n");
	GT_EACH(need, plan->needs)
		if (gt_strings_find(&metrics, need->metric) >= 0)
			gt_strings_extend(&counters, &need->counters);
	if (counters.count)
		add_need(builder, &(struct gt_need){.counters = counters}, true);
}

/* The user's own passes hold counters that are meant to be compared. */
static void try_sets(struct builder *builder, const struct gt_plan *plan,
		     struct gt_solution *solution)
{
	GT_EACH(set, *plan->sets)
		add_set(builder, plan, *set);

	struct gt_solution kept = gt_puzzle_solve(&builder->puzzle);
	bool is_as_short = kept.pass_count <= solution->pass_count;

	free(is_as_short ? solution->holds : kept.holds);
	if (is_as_short) {
		solution->holds = kept.holds;
		solution->pass_count = kept.pass_count;
	}
}

/* A kernel that is launched once gets only the first pass, which should hold the first metrics. */
static void put_in_order(struct gt_plan *plan)
{
	size_t settled = 0;

	GT_EACH(need, plan->needs) {
		size_t pass = 0;

		while (pass < plan->passes.count && !gt_pass_holds(&plan->passes.items[pass], need))
			pass++;
		if (pass < settled || pass == plan->passes.count)
			continue;

		struct gt_pass moved = plan->passes.items[pass];

		plan->passes.items[pass] = plan->passes.items[settled];
		plan->passes.items[settled++] = moved;
	}
}

int gt_plan_by_blocks(struct gt_plan *plan, struct gt_catalog *catalog,
		      const struct gt_machine *machine, enum gt_passes how)
{
	struct builder builder = {.catalog = catalog};

	(void)machine;
	(void)how;
	GT_EACH(need, plan->needs)
		add_need(&builder, need, !plan->fewest);

	struct gt_solution solution = gt_puzzle_solve(&builder.puzzle);

	if (solution.pass_count > 1 && plan->sets && plan->sets->count)
		try_sets(&builder, plan, &solution);
	for (size_t i = 0; i < solution.pass_count; i++) {
		struct gt_pass *pass = GT_PUSH(plan->passes);

		pass->replays = 1;
		for (size_t item = 0; item < builder.counters.count; item++)
			if (solution.holds[i * builder.counters.count + item])
				gt_strings_add(&pass->counters, builder.counters.items[item]);
	}
	put_in_order(plan);
	plan->lower_bound = solution.lower_bound;
	plan->unproven = !solution.proven;
	free(solution.holds);
	gt_puzzle_free(&builder.puzzle);
	gt_strings_free(&builder.counters);
	gt_strings_free(&builder.blocks);
	gt_map_free(&builder.items, NULL);
	gt_map_free(&builder.events, NULL);
	return 0;
}
