#include "analysis/columns.h"

#include "analysis/imported.h"

static int check_name(struct gt_columns *columns, const struct gt_run *run, const char *name)
{
	struct gt_nearest nearest = {.wanted = name};

	if (gt_catalog_find(columns->portable, name) || gt_strings_find(&run->metrics, name) >= 0)
		return 0;
	GT_EACH(gauges, columns->by_source)
		if (gt_catalog_find(gauges->catalog, name))
			return 0;
	gt_catalog_offer_names(columns->portable, &nearest);
	GT_EACH(gauges, columns->by_source)
		gt_catalog_offer_names(gauges->catalog, &nearest);
	return gt_fail_unknown_metric(&nearest);
}

static int make_gauges(struct gt_gauges *gauges, const struct gt_run *run, size_t source,
		       const struct gt_strings *names)
{
	gauges->items = gt_alloc(names->count, sizeof(*gauges->items));
	GT_EACH(name, *names) {
		struct gt_gauge *gauge = &gauges->items[gauges->count++];

		if (gt_gauge_init(gauge, run, source, gauges->catalog, *name))
			return -1;
		gauges->any_without_counters |= !gauge->counter_count;
	}
	return 0;
}

int gt_columns_init(struct gt_columns *columns, struct gt_summary *summary,
		    const struct gt_view *view)
{
	const struct gt_run *run = summary->run;
	const struct gt_strings *asked = view->metrics.count ? &view->metrics : &run->request;
	bool chosen = asked->count != 1 || !gt_same(asked->items[0], "default");

	columns->portable = gt_catalog_open(NULL);
	if (!columns->portable || gt_estimates_open(&columns->estimates, summary->file) ||
	    gt_expand_for_run(run, &view->metrics, &columns->names))
		return -1;
	for (size_t source = 0; source < run->sources.count; source++) {
		struct gt_catalog *catalog = gt_source_catalog(run, source);

		if (!catalog)
			return -1;
		*GT_PUSH(columns->by_source) =
			(struct gt_gauges){.catalog = catalog, .estimates = columns->estimates};
	}
	GT_EACH(name, columns->names) {
		const struct gt_metric *metric = gt_catalog_find(columns->portable, *name);

		if (check_name(columns, run, *name))
			return -1;
		*GT_PUSH(summary->columns) = (struct gt_column){
			*name, metric && metric->heading ? metric->heading : *name, metric != NULL,
			chosen};
	}
	GT_EACH(name, view->unlisted)
		gt_strings_add(&columns->names, *name);
	for (size_t source = 0; source < run->sources.count; source++)
		if (make_gauges(&columns->by_source.items[source], run, source, &columns->names))
			return -1;
	return 0;
}

void gt_columns_free(struct gt_columns *columns)
{
	GT_EACH(gauges, columns->by_source) {
		for (size_t i = 0; i < gauges->count; i++)
			gt_gauge_free(&gauges->items[i]);
		free(gauges->items);
		gt_catalog_close(gauges->catalog);
	}
	gt_estimates_close(columns->estimates);
	free(columns->by_source.items);
	gt_catalog_close(columns->portable);
	gt_strings_free(&columns->names);
}
