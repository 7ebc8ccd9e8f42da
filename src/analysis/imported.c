#include "analysis/imported.h"

#include <fnmatch.h>
#include <math.h>

#include "analysis/gauge.h"
#include "core/data.h"
#include "core/yaml.h"

bool gt_run_feeds(const struct gt_run *run, size_t source, struct gt_catalog *catalog,
		  const char *name)
{
	struct gt_gauge gauge;
	bool fed = !gt_gauge_init(&gauge, run, source, catalog, name) && !gauge.why_absent &&
		   !gauge.formula.unsupported;

	gt_gauge_free(&gauge);
	return fed;
}

static void try_formulas(const struct gt_run *run, size_t source, struct gt_catalog *catalog,
			 const struct gt_yaml *formulas)
{
	struct gt_metric *metric = gt_catalog_find(catalog, formulas->key);

	if (!metric)
		metric = gt_catalog_define(catalog, formulas->key, GT_METRIC_DERIVED);
	else if (metric->unsupported || gt_run_feeds(run, source, catalog, formulas->key))
		return;

	char *first_choice = metric->formula;

	GT_EACH(formula, formulas->children) {
		metric->formula = formula->text;
		if (gt_run_feeds(run, source, catalog, formulas->key)) {
			metric->formula = gt_strdup(formula->text);
			free(first_choice);
			return;
		}
	}
	metric->formula = first_choice;
}

static bool covers(const struct gt_yaml *section, const struct gt_run *run, size_t source)
{
	const struct gt_source *of = &run->sources.items[source];
	const struct gt_yaml *excepted = gt_yaml_child(section, "except");

	for (size_t i = 0; excepted && of->chip && i < excepted->children.count; i++)
		if (!fnmatch(excepted->children.items[i].text, of->chip, 0))
			return false;
	return gt_same(gt_yaml_text(section, "vendor"), run->devices.items[of->device].vendor);
}

void gt_imported_formulas(const struct gt_run *run, size_t source, struct gt_catalog *catalog)
{
	const struct gt_data_file *file = gt_data_find("import.yaml");
	struct gt_yaml root = {0};

	if (!catalog || !gt_pairs_get(&run->settings, GT_SETTING_IMPORTED))
		return;
	if (!gt_yaml_parse(&root, file->text, (size_t)(file->end - file->text), file->path))
		GT_EACH(section, gt_yaml_child(&root, "formulas")->children)
			if (covers(section, run, source))
				GT_EACH(formulas, gt_yaml_child(section, "metrics")->children)
					try_formulas(run, source, catalog, formulas);
	gt_yaml_free(&root);
}

void gt_imported_times(const struct gt_run *run, size_t source, struct gt_times *times)
{
	const struct gt_caveat *caveat =
		gt_run_find_caveat(run, source, GT_UNKNOWN, GT_TIME_COUNTER);
	const char *summary = gt_pairs_get(&run->settings, GT_SETTING_SUMMARY);

	if (caveat && caveat->state == (times->timed ? GT_ESTIMATED : GT_NOT_COLLECTED)) {
		times->state = caveat->state;
		times->why = caveat->why;
	}
	if (summary && times->timed > 2)
		times->median = NAN;
	if (gt_same(summary, "means") && times->timed > 1)
		times->min = times->max = times->median = NAN;
}
