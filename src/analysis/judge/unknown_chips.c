/* Formulas that may not hold on an unknown chip: see data/known/invariants.yaml. */
#include "analysis/judge/internal.h"
#include "metrics/chips.h"

static bool is_listed(const struct gt_catalog *catalog)
{
	GT_AUTO_FREE char *product = gt_chip_product(catalog->chip);

	GT_EACH(metric, catalog->metrics)
		if ((*metric)->block)
			return true;
	return product;
}

static bool holds(const struct gt_judge *judge, const struct gt_yaml *rule, size_t source)
{
	const struct gt_yaml *tools = gt_yaml_child(rule, "tools");

	return gt_matches_any(gt_yaml_child(rule, "chips"),
			      judge->run->sources.items[source].chip) &&
	       (!tools || gt_matches_any(tools, judge->run->source)) &&
	       !(gt_yaml_text(rule, "unlisted") && is_listed(judge->sources[source].catalog));
}

static bool is_made_of(const struct gt_bound_metric *bound, const struct gt_yaml *patterns)
{
	GT_EACH(part, bound->formula.parts)
		if ((*part)->kind == GT_METRIC_PORTABLE && gt_matches_any(patterns, (*part)->name))
			return true;
	return false;
}

static void doubt_formulas(struct gt_judge *judge, const struct gt_yaml *rule, size_t source)
{
	struct gt_catalog *catalog = judge->sources[source].catalog;

	/* Binding adds the names that are made on demand. */
	for (size_t i = 0; i < catalog->metrics.count; i++) {
		const struct gt_metric *metric = catalog->metrics.items[i];
		GT_AUTO(gt_bound_metric_free) struct gt_bound_metric bound = {0};

		if ((metric->kind == GT_METRIC_PORTABLE || metric->foreign) &&
		    !gt_bind_metric(&bound, judge->run, source, catalog, metric->name) &&
		    !bound.why_absent && !bound.formula.unsupported &&
		    is_made_of(&bound, gt_yaml_child(rule, "metrics")))
			gt_suspect(judge->run, source, GT_UNKNOWN, metric->name,
				   gt_yaml_text(rule, "why"));
	}
}

void gt_judge_unknown_chips(struct gt_judge *judge)
{
	for (size_t source = 0; source < judge->run->sources.count; source++)
		GT_EACH(rule, gt_invariants_of("unknown_chips")->children)
			if (holds(judge, rule, source))
				doubt_formulas(judge, rule, source);
}
