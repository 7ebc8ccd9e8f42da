/* Brings the user's definitions to the catalogs, and keeps in the run what does not ship with us.
 */
#include "catalog/formula.h"
#include "session/stage.h"

static int apply(struct gt_session *session, void **state)
{
	const struct gt_request *request = session->request;

	(void)state;
	GT_EACH(target, session->targets) {
		target->plan.fewest = request->fewest_passes;
		if (target->catalog)
			gt_definitions_apply(&request->definitions, target->catalog);
	}
	if (!request->metrics.count) {
		gt_definitions_name(&request->definitions, &session->run.request);
		gt_definitions_name(&request->definitions, &session->run.metrics);
	}
	return 0;
}

static bool is_users(const struct gt_definitions *definitions, const struct gt_metric *metric)
{
	GT_EACH(definition, *definitions)
		if (gt_same(definition->name, metric->name) &&
		    gt_same(definition->origin, metric->origin))
			return true;
	return false;
}

static void store_installed(struct gt_session *session, const struct gt_target *target,
			    const char *name)
{
	struct gt_formula formula;

	gt_formula_compile(&formula, target->catalog, name);
	GT_EACH(part, formula.parts)
		if ((*part)->foreign && !is_users(&session->request->definitions, *part))
			gt_definition_store(&(struct gt_definition){.name = (*part)->name,
								    .formula = (*part)->formula,
								    .unit = (*part)->unit,
								    .chips = target->chip},
					    &session->run.settings);
	gt_formula_free(&formula);
}

static int store(struct gt_session *session, void **state)
{
	(void)state;
	GT_EACH(target, session->targets)
		GT_EACH(name, session->run.metrics)
			if (target->catalog)
				store_installed(session, target, *name);
	GT_EACH(definition, session->request->definitions)
		gt_definition_store(definition, &session->run.settings);
	return 0;
}

static int doubt_counters(struct gt_session *session, void **state)
{
	(void)state;
	GT_EACH(counter, session->run.counters) {
		const struct gt_source *source = &session->run.sources.items[counter->source];
		struct gt_target *target =
			gt_session_target(session, gt_backend_find(source->backend), source->chip);
		const struct gt_metric *metric =
			target && target->catalog ? gt_catalog_find(target->catalog, counter->name)
						  : NULL;

		if (metric && metric->suspect)
			gt_run_caveat(&session->run, counter->source, GT_UNKNOWN, counter->name,
				      GT_SUSPECT, metric->suspect);
	}
	return 0;
}

const struct gt_stage gt_stage_formulas = {
	.order = 0,
	.at = {[GT_BEFORE_PLANNING] = apply,
	       [GT_BEFORE_PROGRAM] = store,
	       [GT_AFTER_PROGRAM] = doubt_counters},
};
