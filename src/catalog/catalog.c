#include "catalog/catalog.h"

#include <string.h>

#include "catalog/definitions.h"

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

static void free_metric(void *pointer)
{
	struct gt_metric *metric = pointer;
	char *texts[] = {metric->name,        metric->formula, metric->unit,  metric->heading,
			 metric->description, metric->note,    metric->block, metric->unsupported,
			 metric->origin,      metric->family};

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
