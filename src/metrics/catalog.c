#include "metrics/catalog.h"

#include <string.h>

#include "base/map.h"
#include "base/text.h"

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
		free(block->why_short);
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

struct gt_block *gt_catalog_block(const struct gt_catalog *catalog, const char *name)
{
	GT_EACH(block, catalog->blocks)
		if (gt_same(block->name, name))
			return block;
	return NULL;
}

void gt_catalogs_close(struct gt_catalogs *catalogs)
{
	GT_EACH(catalog, *catalogs)
		gt_catalog_close(*catalog);
	free(catalogs->items);
}
