#include "metrics/plan/plan.h"

#include "metrics/formula.h"

/* The caller frees the reason. NULL when the chip has all that the formula needs. */
static char *why_unsupported(const struct gt_formula *formula, const char *chip)
{
	if (formula->why_unsupported)
		return gt_strdup(formula->why_unsupported);
	if (formula->unsupported)
		return gt_format("gputally has no formula for it on %s", chip);
	GT_EACH(input, formula->inputs)
		if (!input->metric)
			return gt_format("%s has no counter %s", chip, input->name);
	return NULL;
}

static void add_need(struct gt_plan *plan, const char *metric, const struct gt_formula *formula)
{
	struct gt_need need = {.ratio = formula->ratio};

	GT_EACH(input, formula->inputs)
		if (gt_input_is_counter(input))
			gt_strings_add(&need.counters, input->name);
	if (need.counters.count) {
		need.metric = gt_strdup(metric);
		*GT_PUSH(plan->needs) = need;
	}
}

int gt_plan_resolve(struct gt_plan *plan, struct gt_catalog *catalog,
		    const struct gt_strings *metrics)
{
	GT_EACH(metric, *metrics) {
		struct gt_formula formula;

		if (gt_formula_compile(&formula, catalog, *metric)) {
			gt_formula_free(&formula);
			return -1;
		}

		GT_AUTO_FREE char *why =
			why_unsupported(&formula, gt_or(catalog->chip, "this device"));

		if (why)
			gt_pairs_set(&plan->unsupported, *metric, why);
		else
			add_need(plan, *metric, &formula);
		gt_formula_free(&formula);
	}
	return 0;
}

size_t gt_plan_runs(const struct gt_plan *plan)
{
	size_t runs = 0;

	GT_EACH(pass, plan->passes)
		runs += (size_t)pass->replays;
	return runs;
}

bool gt_pass_holds(const struct gt_pass *pass, const struct gt_need *need)
{
	GT_EACH(counter, need->counters)
		if (gt_strings_find(&pass->counters, *counter) < 0)
			return false;
	return true;
}

bool gt_plan_splits(const struct gt_plan *plan, const struct gt_need *need)
{
	GT_EACH(pass, plan->passes)
		if (gt_pass_holds(pass, need))
			return false;
	return true;
}

void gt_plan_free(struct gt_plan *plan)
{
	GT_EACH(need, plan->needs) {
		free(need->metric);
		gt_strings_free(&need->counters);
	}
	GT_EACH(pass, plan->passes)
		gt_strings_free(&pass->counters);
	free(plan->needs.items);
	free(plan->passes.items);
	gt_pairs_free(&plan->unsupported);
	*plan = (struct gt_plan){0};
}
