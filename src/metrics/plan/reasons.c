/* Why a plan has the passes that it has. */
#include "metrics/plan/plan.h"

static void unite_passes(struct gt_strings *all, const struct gt_pass *passes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		GT_EACH(counter, passes[i].counters)
			gt_strings_intern(all, *counter);
}

/* Names the blocks in which these counters need more than `passes` passes. */
static void add_overflows(struct gt_catalog *catalog, const struct gt_strings *counters,
			  size_t passes, struct gt_strings *blocks, struct gt_text *text)
{
	GT_EACH(block, catalog->blocks) {
		int taken = gt_plan_slots_taken(catalog, counters, block);

		if (taken <= (int)passes * block->slots ||
		    gt_strings_find(blocks, block->name) >= 0)
			continue;
		gt_text_add(text, "%s%s (%d slots wanted, %d in a pass)",
			    text->length ? " and " : "forced by ", block->name, taken,
			    block->slots);
		gt_strings_add(blocks, block->name);
	}
}

/* The blocks' totals do not call for this pass, so something keeps it from each earlier one. */
static char *why_apart(const struct gt_plan *plan, struct gt_catalog *catalog, size_t position,
		       struct gt_strings *blocks)
{
	GT_AUTO_TEXT struct gt_text unused = {0};
	const struct gt_pass *pass = &plan->passes.items[position];

	for (size_t i = 0; i < position; i++) {
		GT_AUTO_STRINGS struct gt_strings both = {0};

		unite_passes(&both, &plan->passes.items[i], 1);
		unite_passes(&both, pass, 1);
		add_overflows(catalog, &both, 1, blocks, &unused);
	}
	if (blocks->count) {
		GT_AUTO_FREE char *names = gt_strings_join(blocks, " and ");
		char *why =
			gt_format("forced by %s, to keep each metric's counters together", names);

		return why;
	}
	GT_EACH(counter, pass->counters) {
		const struct gt_metric *metric = gt_catalog_find(catalog, *counter);

		if (metric->block)
			gt_strings_intern(blocks, metric->block);
	}
	return gt_strdup(catalog->blocks.count
				 ? "an event cannot share a pass with its own accumulation or with "
				   "its other name"
				 : "the chip cannot count these beside those of an earlier pass");
}

char *gt_plan_why_pass(const struct gt_plan *plan, struct gt_catalog *catalog, size_t position,
		       struct gt_strings *blocks)
{
	struct gt_strings all = {0};
	struct gt_text text = {0};

	if (plan->passes.items[position].replays > 1)
		return gt_format(
			"these cannot be parted, so each counted launch is replayed to run %d "
			"times",
			plan->passes.items[position].replays);
	if (!position)
		return NULL;
	unite_passes(&all, plan->passes.items, plan->passes.count);
	/* Only the fullest blocks are named, since relieving the others would save nothing. */
	if (position < plan->lower_bound)
		add_overflows(catalog, &all, plan->lower_bound - 1, blocks, &text);
	gt_strings_free(&all);
	return text.length ? text.data : why_apart(plan, catalog, position, blocks);
}
