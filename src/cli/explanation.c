#include "cli/explanation.h"

#include <string.h>

#include "cli/chip_choice.h"
#include "metrics/chips.h"
#include "metrics/definitions.h"
#include "metrics/dimensions.h"
#include "metrics/formula.h"

/* Whose formulas stand for their vendors as counterparts. */
static const char *const leading_chips[] = {"gfx942", "gh100"};

/* "name = formula" for each step down, but for a plain X_sum, which says it itself. */
static void add_steps(struct gt_strings *lines, const struct gt_formula *formula)
{
	for (size_t i = 0; i < formula->parts.count; i++) {
		const char *name = formula->parts.items[i]->name, *text = formula->texts.items[i];

		if (!i || !gt_ends_with(name, "_sum") || !gt_starts_with(text, "reduce("))
			*GT_PUSH(*lines) = gt_format("%s = %s", name, text);
	}
}

/* The steps on one line, or why there are none. */
static char *formula_on(const char *chip, const char *name)
{
	GT_AUTO_CATALOG struct gt_catalog *catalog = gt_catalog_open(chip);
	GT_AUTO(gt_formula_free) struct gt_formula formula = {0};
	GT_AUTO_STRINGS struct gt_strings steps = {0};
	char *text = NULL;

	if (catalog && gt_formula_compile(&formula, catalog, name) == 0) {
		add_steps(&steps, &formula);
		text = formula.unsupported ? gt_format("unsupported: %s",
						       formula.why_unsupported
							       ? formula.why_unsupported
							       : "gputally has no formula for it")
					   : gt_strings_join(&steps, "; ");
	}
	return text;
}

static void add_every_formula(struct gt_explanation *explanation,
			      const struct gt_meanings *meanings)
{
	GT_AUTO_STRINGS struct gt_strings chips = {0};
	GT_AUTO_PAIRS struct gt_pairs chips_by_formula = {0};

	gt_chips_list(&chips, NULL);
	GT_EACH(chip, chips) {
		GT_AUTO_FREE char *text = formula_on(*chip, explanation->name);
		const char *before = text ? gt_pairs_get(&chips_by_formula, text) : NULL;
		GT_AUTO_FREE char *list =
			gt_format("%s%s%s", gt_or(before, ""), before ? " " : "", *chip);

		if (text)
			gt_pairs_set(&chips_by_formula, text, list);
	}
	GT_EACH(pair, chips_by_formula)
		*GT_PUSH(explanation->formulas) = gt_format("%s: %s", pair->value, pair->key);
	gt_meanings_traps(meanings, explanation->name, NULL, &explanation->traps);
}

static void add_notes_on(struct gt_explanation *explanation, const char *chip)
{
	GT_AUTO_CATALOG struct gt_catalog *catalog = gt_catalog_open(chip);
	const struct gt_metric *metric =
		catalog ? gt_catalog_find(catalog, explanation->name) : NULL;

	if (metric && metric->note && gt_strings_find(&explanation->traps, metric->note) < 0)
		*GT_PUSH(explanation->traps) = gt_format("On %s: %s", chip, metric->note);
}

static bool has_input(const struct gt_formula *formula, const char *name)
{
	size_t length = strlen(name);

	GT_EACH(input, formula->inputs)
		if (gt_starts_with(input->name, name) && strchr(".", input->name[length]))
			return true;
	return false;
}

/* The simplest portable metric that takes all the counters of `formula`, or NULL. */
static const char *nearest_portable(struct gt_catalog *catalog, const struct gt_formula *formula)
{
	const char *best = NULL;
	size_t fewest = SIZE_MAX;

	for (size_t i = 0; i < catalog->metrics.count; i++) {
		const struct gt_metric *metric = catalog->metrics.items[i];
		struct gt_formula other;

		if (metric->kind != GT_METRIC_PORTABLE)
			continue;

		bool takes = !gt_formula_compile(&other, catalog, metric->name) &&
			     !other.unsupported && (other.ratio || !formula->ratio);

		GT_EACH(input, formula->inputs)
			takes = takes && has_input(&other, input->name);
		if (takes && formula->inputs.count && other.inputs.count < fewest) {
			best = metric->name;
			fewest = other.inputs.count;
		}
		gt_formula_free(&other);
	}
	return best;
}

static void add_counterparts(struct gt_explanation *explanation, struct gt_catalog *catalog,
			     const struct gt_meanings *meanings, const struct gt_formula *formula,
			     bool is_portable)
{
	const char *like = gt_meanings_counterpart(meanings, explanation->name);
	const char *portable = is_portable ? explanation->name : nearest_portable(catalog, formula);

	if (like)
		gt_strings_add(&explanation->counterparts, like);
	if (portable && !is_portable)
		*GT_PUSH(explanation->counterparts) =
			gt_format("on any chip, ask for %s, which is made from this", portable);
	for (size_t i = 0; portable && i < GT_COUNT(leading_chips); i++) {
		const struct gt_backend *backend = gt_backend_of_chip(leading_chips[i]);

		if (backend && gt_same(backend->vendor, catalog->vendor))
			continue;

		GT_AUTO_FREE char *title = gt_chip_title(leading_chips[i], NULL),
				  *text = formula_on(leading_chips[i], portable);

		*GT_PUSH(explanation->counterparts) =
			gt_format("on %s, %s", title, gt_or(text, "?"));
	}
}

static void add_terms(struct gt_explanation *explanation, const struct gt_meanings *meanings,
		      const char *vendor)
{
	struct gt_term term;

	for (size_t i = 0; gt_glossary_at(meanings, i, &term); i++)
		if ((!term.vendor || gt_same(term.vendor, vendor)) &&
		    gt_term_is_in(&term, explanation->name))
			*GT_PUSH(explanation->terms) = gt_format("%s: %s", term.name, term.text);
}

/* Terms that the name has are spelt out, and these are only named. */
static void add_related(struct gt_explanation *explanation, const struct gt_meanings *meanings,
			const char *vendor)
{
	GT_AUTO_FREE char *traps = gt_strings_join(&explanation->traps, " ");
	const char *texts[] = {explanation->description, explanation->divide_by, explanation->high,
			       traps};
	struct gt_term term;

	for (size_t i = 0; gt_glossary_at(meanings, i, &term); i++)
		for (size_t text = 0; text < GT_COUNT(texts); text++)
			if ((!term.vendor || gt_same(term.vendor, vendor)) &&
			    !gt_term_is_in(&term, explanation->name) &&
			    gt_term_is_used(&term, texts[text]))
				gt_strings_intern(&explanation->related, term.name);
}

static void add_traps(struct gt_explanation *explanation, const struct gt_meanings *meanings,
		      const struct gt_metric *metric)
{
	if (metric && metric->note)
		gt_strings_intern(&explanation->traps, metric->note);
	if (metric)
		gt_meanings_traps(meanings, metric->name, explanation->chip, &explanation->traps);
}

static void add_reading_aids(struct gt_explanation *explanation, const struct gt_meanings *meanings,
			     struct gt_catalog *catalog, const struct gt_metric *metric)
{
	GT_AUTO_FREE char *trap = gt_meanings_aspect(meanings, catalog, metric, GT_ASPECT_TRAP);

	explanation->divide_by = gt_meanings_aspect(meanings, catalog, metric, GT_ASPECT_PER);
	explanation->high = gt_meanings_aspect(meanings, catalog, metric, GT_ASPECT_HIGH);
	if (trap)
		gt_strings_add(&explanation->traps, trap);
}

/* A name that only sums its one counter has that counter's description already. */
static void add_inputs(struct gt_explanation *explanation, const struct gt_meanings *meanings,
		       struct gt_catalog *catalog, const struct gt_formula *formula)
{
	GT_EACH(input, formula->inputs) {
		struct gt_metric *counter = gt_catalog_find(catalog, input->name);

		if (!counter || !gt_input_is_counter(input))
			continue;
		gt_meanings_describe(meanings, catalog, counter);
		if (counter->description &&
		    !gt_starts_with(gt_or(explanation->description, ""), counter->description))
			*GT_PUSH(explanation->inputs) =
				gt_format("%s: %s", counter->name, counter->description);
	}
}

static int add_passes(struct gt_explanation *explanation, const struct gt_catalog_set *catalogs,
		      const struct gt_chip_catalog *chip)
{
	GT_AUTO(gt_plan_free) struct gt_plan plan = {0};
	int failed = gt_catalog_set_plan(
		catalogs, chip, &(struct gt_strings){(char **)&explanation->name, 1, 1}, &plan);

	explanation->unsupported = gt_strdup(gt_pairs_get(&plan.unsupported, explanation->name));
	explanation->passes = explanation->unsupported ? GT_UNKNOWN : (int64_t)gt_plan_runs(&plan);
	GT_EACH(pass, plan.passes) {
		GT_EACH(counter, pass->counters)
			gt_strings_intern(&explanation->counters, *counter);
	}
	return failed;
}

static char *describe_instances(const struct gt_metric *metric, const struct gt_catalog *catalog)
{
	size_t count = gt_shape_size(metric->dimensions);
	const char *suffixes =
		metric->family ? gt_pairs_get(&catalog->facts, metric->family) : NULL;

	if (suffixes && gt_same(metric->family, "counter"))
		return gt_strdup(
			"The name alone is the sum. It takes .sum, .avg, .min or .max, and then "
			".per_second, .pct_of_peak_sustained_elapsed and the like.");
	if (suffixes)
		return gt_format("It takes these suffixes: %s", suffixes);
	if (count < 2 || metric->formula)
		return NULL;
	return gt_format(
		"Up to %zu (%s). The name alone is their sum; add _avr, _min, _max, [3] or "
		"[0-%zu].",
		count, metric->dimensions, count - 1);
}

int gt_explain_metric(struct gt_explanation *explanation, struct gt_catalog_set *catalogs,
		      size_t position, const struct gt_meanings *meanings, const char *name)
{
	const struct gt_chip_catalog *chip = &catalogs->chips.items[position];
	struct gt_catalog *catalog = chip->catalog;
	struct gt_metric *metric = gt_catalog_find(catalog, name);
	struct gt_formula formula;

	gt_meanings_describe(meanings, catalog, metric);
	*explanation = (struct gt_explanation){
		.name = metric->name,
		.kind = gt_metric_kind_name(metric) ? gt_metric_kind_name(metric) : "given",
		.unit = gt_or(metric->unit, "count"),
		.block = metric->block,
		.chip = catalog->chip,
		.description = metric->description,
		.instances = describe_instances(metric, catalog),
		.passes = GT_UNKNOWN};
	add_reading_aids(explanation, meanings, catalog, metric);
	add_traps(explanation, meanings, metric);
	if (!catalog->chip && metric->kind == GT_METRIC_PORTABLE) {
		add_every_formula(explanation, meanings);
		for (size_t i = 0; i < GT_COUNT(leading_chips); i++)
			add_notes_on(explanation, leading_chips[i]);
		return 0;
	}

	int failed = gt_formula_compile(&formula, catalog, name) ||
		     (catalog->chip && add_passes(explanation, catalogs, chip));

	if (!failed) {
		explanation->qualifiers = formula.qualifiers;
		add_steps(&explanation->formulas, &formula);
		add_inputs(explanation, meanings, catalog, &formula);
		GT_EACH(part, formula.parts)
			if ((*part)->kind == GT_METRIC_PORTABLE ||
			    metric->kind != GT_METRIC_PORTABLE)
				add_traps(explanation, meanings, *part);
		GT_EACH(input, formula.inputs)
			add_traps(explanation, meanings, input->metric);
		add_counterparts(explanation, catalog, meanings, &formula,
				 metric->kind == GT_METRIC_PORTABLE);
	}
	if (metric->kind != GT_METRIC_PORTABLE)
		add_terms(explanation, meanings, catalog->vendor);
	add_related(explanation, meanings, catalog->vendor);
	gt_formula_free(&formula);
	return failed ? -1 : 0;
}

bool gt_explain_term(struct gt_explanation *explanation, const struct gt_meanings *meanings,
		     const char *name)
{
	struct gt_term term;

	*explanation = (struct gt_explanation){.kind = "term", .passes = GT_UNKNOWN};
	for (size_t i = 0; gt_glossary_at(meanings, i, &term); i++) {
		if (strcasecmp(term.name, name) != 0)
			continue;
		if (explanation->name) {
			*GT_PUSH(explanation->terms) = gt_format("%s: %s", term.name, term.text);
			continue;
		}
		explanation->name = term.name;
		explanation->description = term.text;
		if (term.counterpart)
			gt_strings_add(&explanation->counterparts, term.counterpart);
		if (gt_glossary_sketch(meanings, term.vendor) &&
		    gt_term_is_in(&term, gt_glossary_sketch(meanings, term.vendor)))
			explanation->sketch = gt_glossary_sketch(meanings, term.vendor);
	}
	return explanation->name;
}

void gt_explanation_free(struct gt_explanation *explanation)
{
	struct gt_strings *lists[] = {&explanation->formulas,     &explanation->counters,
				      &explanation->counterparts, &explanation->traps,
				      &explanation->terms,        &explanation->inputs,
				      &explanation->related};

	for (size_t i = 0; i < GT_COUNT(lists); i++)
		gt_strings_free(lists[i]);
	free(explanation->instances);
	free(explanation->divide_by);
	free(explanation->high);
	free(explanation->unsupported);
}
