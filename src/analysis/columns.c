#include "analysis/columns.h"

#include "analysis/estimates.h"
#include "analysis/imported.h"
#include "metrics/definitions.h"
#include "metrics/unknown.h"

static size_t work_counter_of(const struct gt_bound_metrics *metrics, const struct gt_run *run,
			      size_t source)
{
	struct gt_bound_metric work = {0};
	size_t counter = SIZE_MAX;

	if (gt_catalog_find(metrics->catalog, "instructions") &&
	    !gt_bind_metric(&work, run, source, metrics->catalog, "instructions") &&
	    work.formula.inputs.count && work.bindings[0].kind == GT_BIND_COUNTER)
		counter = work.bindings[0].counter;
	gt_bound_metric_free(&work);
	return counter;
}

static int bind_all(struct gt_bound_metrics *metrics, const struct gt_run *run, size_t source,
		    const struct gt_strings *names)
{
	metrics->work_counter = work_counter_of(metrics, run, source);
	metrics->items = gt_alloc(names->count, sizeof(*metrics->items));
	GT_EACH(name, *names) {
		struct gt_bound_metric *bound = &metrics->items[metrics->count++];

		if (gt_bind_metric(bound, run, source, metrics->catalog, *name))
			return -1;
		metrics->any_without_counters |= !bound->counter_count;
	}
	return 0;
}

int gt_columns_init(struct gt_columns *columns, struct gt_runfile *file,
		    const struct gt_strings *wanted, const struct gt_strings *unlisted)
{
	const struct gt_run *run = &file->run;

	columns->portable = gt_catalog_open(NULL);
	*GT_PUSH(columns->catalogs) = columns->portable;
	if (!columns->portable || gt_estimates_open(&columns->estimates, file) ||
	    gt_slowdowns_find(&columns->slowdowns, file) ||
	    gt_expand_for_run(run, wanted, &columns->names))
		return -1;
	for (size_t source = 0; source < run->sources.count; source++) {
		struct gt_catalog *catalog = gt_source_catalog(run, source);

		if (!catalog)
			return -1;
		*GT_PUSH(columns->catalogs) = catalog;
		*GT_PUSH(columns->by_source) =
			(struct gt_bound_metrics){.catalog = catalog,
						  .estimates = columns->estimates,
						  .slowdowns = columns->slowdowns};
	}
	if (gt_check_metrics(&columns->names, &columns->catalogs, &run->metrics))
		return -1;
	columns->shown = columns->names.count;
	GT_EACH(name, *unlisted)
		gt_strings_add(&columns->names, *name);
	for (size_t source = 0; source < run->sources.count; source++)
		if (bind_all(&columns->by_source.items[source], run, source, &columns->names))
			return -1;
	return 0;
}

void gt_columns_free(struct gt_columns *columns)
{
	GT_EACH(metrics, columns->by_source) {
		for (size_t i = 0; i < metrics->count; i++)
			gt_bound_metric_free(&metrics->items[i]);
		free(metrics->items);
	}
	gt_estimates_close(columns->estimates);
	free(columns->slowdowns);
	free(columns->by_source.items);
	gt_catalogs_close(&columns->catalogs);
	gt_strings_free(&columns->names);
}
