#include "catalog/catalog.h"

#include <string.h>

#include "catalog/definitions.h"
#include "catalog/formula.h"
#include "catalog/shape.h"

struct gt_catalog *gt_catalog_open(const char *chip)
{
	struct gt_catalog *catalog = gt_alloc(1, sizeof(*catalog));

	catalog->chip = gt_strdup(chip);
	if (gt_definitions_load(catalog)) {
		gt_catalog_close(catalog);
		return NULL;
	}
	return catalog;
}

void gt_metric_clear_fallbacks(struct gt_metric *metric)
{
	GT_EACH(fallback, metric->fallbacks) {
		free(fallback->formula);
		free(fallback->why);
	}
	metric->fallbacks.count = 0;
}

static void free_metric(void *pointer)
{
	struct gt_metric *metric = pointer;
	char *texts[] = {metric->name,       metric->formula,     metric->unit,
			 metric->heading,    metric->description, metric->note,
			 metric->block,      metric->unsupported, metric->origin,
			 metric->family,     metric->without,     metric->event,
			 metric->dimensions, metric->accumulates, metric->suspect};

	gt_metric_clear_fallbacks(metric);
	free(metric->fallbacks.items);
	for (size_t i = 0; i < GT_COUNT(texts); i++)
		free(texts[i]);
	free(metric);
}

void gt_catalog_close(struct gt_catalog *catalog)
{
	if (!catalog)
		return;
	gt_map_free(&catalog->by_name, free_metric);
	gt_pairs_free(&catalog->facts);
	GT_EACH(block, catalog->blocks) {
		free(block->name);
		free(block->dimensions);
	}
	free(catalog->blocks.items);
	free(catalog->metrics.items);
	free(catalog->chip);
	free(catalog->vendor);
	free(catalog);
}

struct gt_metric *gt_catalog_find(struct gt_catalog *catalog, const char *name)
{
	struct gt_metric *metric = gt_map_get(catalog->by_name, name, strlen(name));

	return metric || !catalog->complete ? metric : catalog->complete(catalog, name);
}

struct gt_metric *gt_catalog_define(struct gt_catalog *catalog, const char *name,
				    enum gt_metric_kind kind)
{
	void **slot = gt_map_slot(&catalog->by_name, name, strlen(name));

	if (!*slot) {
		struct gt_metric *metric = gt_alloc(1, sizeof(*metric));

		metric->name = gt_strdup(name);
		metric->kind = kind;
		*slot = *GT_PUSH(catalog->metrics) = metric;
	}
	return *slot;
}

void gt_metric_set(char **field, const char *text)
{
	char *copy = gt_strdup(text);

	free(*field);
	*field = copy;
}

struct gt_block *gt_catalog_block(const struct gt_catalog *catalog, const char *name)
{
	GT_EACH(block, catalog->blocks)
		if (gt_same(block->name, name))
			return block;
	return NULL;
}

static bool is_ratio(struct gt_catalog *catalog, const char *name)
{
	struct gt_formula formula;

	catalog->of_run = false;

	bool ratio = gt_formula_compile(&formula, catalog, name) == 0 && formula.ratio;

	gt_formula_free(&formula);
	return ratio;
}

void gt_catalog_record(struct gt_catalog *catalog, const struct gt_counter *counter)
{
	struct gt_metric *metric = gt_catalog_find(catalog, counter->name);

	if (!metric)
		metric = gt_catalog_define(catalog, counter->name, GT_METRIC_COUNTER);
	metric->ratio |= counter->ratio || (metric->formula && is_ratio(catalog, metric->name));
	metric->kind = GT_METRIC_COUNTER;
	metric->recorded = catalog->of_run = true;
	metric->summed = !counter->dimensions && gt_shape_size(metric->dimensions) > 1;
	gt_metric_set(&metric->dimensions, counter->dimensions);
	gt_metric_set(&metric->formula, NULL);
	gt_metric_set(&metric->unsupported, NULL);
	if (!metric->unit)
		gt_metric_set(&metric->unit, counter->unit);
}

void gt_catalog_offer_names(struct gt_catalog *catalog, struct gt_nearest *nearest)
{
	if (catalog->offer)
		catalog->offer(catalog, nearest);
	GT_EACH(metric, catalog->metrics)
		gt_nearest_offer(nearest, (*metric)->name);
}

int gt_fail_unknown_metric(struct gt_nearest *nearest)
{
	const char *wanted = nearest->wanted;
	struct gt_strings groups = {0};

	gt_groups_list(&groups);
	GT_EACH(group, groups)
		gt_nearest_offer(nearest, *group);

	char *names = gt_nearest_take(nearest), *group_names = gt_strings_join(&groups, ", ");

	if (names)
		gt_error_set("unknown metric '%s'; did you mean %s?", wanted, names);
	else
		gt_error_set(
			"unknown metric '%s'; give a portable metric, the vendor's own name for "
			"a counter, or a group: %s",
			wanted, group_names);
	free(group_names);
	free(names);
	gt_strings_free(&groups);
	return -1;
}
