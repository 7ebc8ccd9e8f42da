/* What `explain` says of each metric on the page, once for all the instances of a counter. */
#include <string.h>

#include "analysis/bound_metric.h"
#include "formats/out/html/page.h"
#include "metrics/formula.h"
#include "metrics/meaning.h"
#include "metrics/qualifiers.h"

static void write_qualifiers(struct gt_json *json, struct gt_catalog *catalog, const char *name)
{
	GT_AUTO(gt_formula_free) struct gt_formula formula = {0};

	if (gt_formula_compile(&formula, catalog, name) || !formula.qualifiers)
		return;

	GT_AUTO_STRINGS struct gt_strings lines = gt_qualifiers_explain(formula.qualifiers);

	gt_json_strings(json, "qualifiers", &lines);
}

/* The glossary's entry for the block that a counter's name starts with. */
static void write_block(struct gt_json *json, const struct gt_meanings *meanings,
			const char *vendor, const char *name)
{
	GT_AUTO_FREE char *block = gt_strndup(name, strcspn(name, "_"));
	struct gt_term term;

	for (size_t i = 0; gt_glossary_at(meanings, i, &term); i++) {
		if (!term.vendor || !gt_same(term.vendor, vendor) || !gt_term_is_in(&term, block))
			continue;

		GT_AUTO_FREE char *text = gt_format("%s: %s", term.name, term.text);

		gt_json_text(json, "block", text);
		return;
	}
}

static void write_meaning(struct gt_json *json, const struct gt_meanings *meanings,
			  struct gt_catalog *catalog, struct gt_metric *metric, const char *chip)
{
	GT_AUTO_FREE char *per = gt_meanings_aspect(meanings, catalog, metric, GT_ASPECT_PER),
			  *high = gt_meanings_aspect(meanings, catalog, metric, GT_ASPECT_HIGH),
			  *trap = gt_meanings_aspect(meanings, catalog, metric, GT_ASPECT_TRAP);
	GT_AUTO_STRINGS struct gt_strings traps = {0};

	gt_meanings_describe(meanings, catalog, metric);
	if (metric->note)
		gt_strings_add(&traps, metric->note);
	if (trap)
		gt_strings_intern(&traps, trap);
	gt_meanings_traps(meanings, metric->name, chip, &traps);
	gt_json_text(json, "description", metric->description);
	gt_json_text(json, "per", per);
	gt_json_text(json, "high", high);
	gt_json_strings(json, "traps", &traps);
	gt_json_text(json, "formula", metric->formula);
	gt_json_text(json, "unit", metric->unit);
	write_qualifiers(json, catalog, metric->name);
	if (metric->kind != GT_METRIC_PORTABLE)
		write_block(json, meanings, catalog->vendor, metric->name);
}

/* TCC_HIT[3] is explained as TCC_HIT. */
static void add_name(struct gt_interner *names, const char *name)
{
	const char *bracket = strrchr(name, '[');
	bool is_instance = bracket && gt_same(bracket + 1 + strspn(bracket + 1, "0123456789"), "]");
	GT_AUTO_FREE char *base =
		gt_strndup(name, is_instance ? (size_t)(bracket - name) : strlen(name));

	gt_intern(names, base);
}

void gt_html_meanings(struct gt_json *json, const struct gt_summary *summary, size_t source)
{
	const struct gt_run *run = summary->run;
	const struct gt_meanings meanings = gt_meanings_open();
	GT_AUTO_CATALOG struct gt_catalog *catalog = gt_source_catalog(run, source);
	GT_AUTO(gt_interner_free) struct gt_interner names = {0};

	GT_EACH(column, summary->columns)
		add_name(&names, column->name);
	GT_EACH(counter, run->counters)
		if (counter->dimensions)
			add_name(&names, counter->name);
	gt_json_open(json, "meanings", '{');
	GT_EACH(name, names) {
		struct gt_metric *metric = catalog ? gt_catalog_find(catalog, *name) : NULL;

		if (!metric)
			continue;
		gt_json_open(json, *name, '{');
		write_meaning(json, &meanings, catalog, metric, run->sources.items[source].chip);
		gt_json_close(json, '}');
	}
	gt_json_close(json, '}');
}
