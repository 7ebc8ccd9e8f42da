#include "analysis/bound_metric.h"

#include <math.h>

#include "analysis/imported.h"
#include "metrics/custom.h"
#include "metrics/definitions.h"

struct gt_catalog *gt_source_catalog(const struct gt_run *run, size_t source)
{
	struct gt_catalog *catalog = gt_catalog_open(run->sources.items[source].chip);

	GT_EACH(counter, run->counters)
		if (catalog && counter->source == source &&
		    !gt_same(counter->name, GT_TIME_COUNTER))
			gt_catalog_record(catalog, counter);
	if (catalog)
		gt_definitions_restore(&run->settings, catalog);
	return catalog;
}

static struct gt_binding bind_input(const struct gt_run *run, size_t source,
				    const struct gt_input *input)
{
	if (gt_input_is_counter(input)) {
		ptrdiff_t counter = gt_run_find_counter(run, source, input->name);

		return (struct gt_binding){.kind = counter < 0 ? GT_BIND_ABSENT : GT_BIND_COUNTER,
					   .counter = (size_t)counter};
	}
	if (input->metric->kind == GT_METRIC_CONSTANT) {
		gt_number value =
			gt_pairs_number(&gt_source_device(run, source)->properties, input->name);

		return (struct gt_binding){.kind = isnan(value) ? GT_BIND_ABSENT : GT_BIND_CONSTANT,
					   .constant = value};
	}
	if (gt_same(input->name, "launch_work_items"))
		return (struct gt_binding){.kind = GT_BIND_WORK_ITEMS};
	if (gt_same(input->name, "launch_group_size"))
		return (struct gt_binding){.kind = GT_BIND_GROUP_SIZE};
	return (struct gt_binding){.kind = GT_BIND_TIME};
}

/* An imported file is made again by its own tool. */
static char *why_not_counted(const struct gt_run *run, const struct gt_bound_metric *metric)
{
	GT_AUTO_STRINGS struct gt_strings absent = {0};

	if (!gt_pairs_get(&run->settings, GT_SETTING_IMPORTED))
		return gt_format("this run did not count it; run again with -e %s", metric->name);
	GT_EACH(input, metric->formula.inputs)
		if (gt_input_is_counter(input) &&
		    gt_run_find_counter(run, metric->source, input->name) < 0)
			gt_strings_intern(&absent, input->name);

	GT_AUTO_FREE char *names = gt_strings_join(&absent, ", ");

	return gt_format("the imported file lacks %s; have its profiler count %s, or run `gputally "
			 "stat -e %s`",
			 names, absent.count > 1 ? "those" : "that", metric->name);
}

int gt_bind_metric(struct gt_bound_metric *metric, const struct gt_run *run, size_t source,
		   struct gt_catalog *catalog, const char *name)
{
	const struct gt_metric *definition = gt_catalog_find(catalog, name);

	*metric = (struct gt_bound_metric){
		.name = name,
		.unit = definition && definition->unit ? definition->unit : "count",
		.source = source,
		.time_counter = (size_t)gt_run_find_counter(run, source, GT_TIME_COUNTER),
	};
	if (gt_formula_compile(&metric->formula, catalog, name))
		return -1;
	if (metric->formula.lacks_instances)
		metric->why_absent = gt_format("the run has only the sum of the instances of %s",
					       metric->formula.lacks_instances);
	metric->bindings = gt_alloc(metric->formula.inputs.count, sizeof(*metric->bindings));
	metric->inputs = gt_alloc(metric->formula.inputs.count, sizeof(*metric->inputs));
	for (size_t i = 0; i < metric->formula.inputs.count; i++) {
		const struct gt_input *input = &metric->formula.inputs.items[i];

		metric->bindings[i] = bind_input(run, source, input);
		metric->counter_count += gt_input_is_counter(input);
		if (metric->bindings[i].kind != GT_BIND_ABSENT || metric->why_absent)
			continue;
		metric->why_absent =
			gt_input_is_counter(input)
				? why_not_counted(run, metric)
				: gt_format("the run does not record the device's %s", input->name);
	}
	return 0;
}

void gt_bound_metric_free(struct gt_bound_metric *metric)
{
	gt_formula_free(&metric->formula);
	free(metric->bindings);
	free(metric->inputs);
	free(metric->why_absent);
}

gt_number gt_binding_value(const struct gt_binding *binding, const struct gt_kernel *kernel,
			   gt_number ns)
{
	switch (binding->kind) {
	case GT_BIND_CONSTANT:
		return binding->constant;
	case GT_BIND_TIME:
		return ns;
	case GT_BIND_WORK_ITEMS:
		return kernel ? gt_volume_or_nan(kernel->key.work_items) : NAN;
	case GT_BIND_GROUP_SIZE:
		return kernel ? gt_volume_or_nan(kernel->key.group_size) : NAN;
	default:
		return NAN;
	}
}

const struct gt_caveat *gt_gravest_caveat(const struct gt_run *run,
					  const struct gt_bound_metric *metric, int64_t kernel,
					  bool on_missing)
{
	const struct gt_caveat *found =
		gt_run_caveat_on(run, metric->source, kernel, metric->name, on_missing);

	GT_EACH(input, metric->formula.inputs)
		found = gt_graver(found, gt_run_caveat_on(run, metric->source, kernel, input->name,
							  on_missing));
	if (metric->counter_count)
		found = gt_graver(found,
				  gt_run_caveat_on(run, metric->source, kernel, NULL, on_missing));
	return found;
}

size_t gt_add_counter(struct gt_run *run, struct gt_catalog *catalog, struct gt_counter counter)
{
	const struct gt_metric *metric = gt_catalog_find(catalog, counter.name);

	counter.unit = metric ? metric->unit : NULL;
	counter.ratio = metric && metric->ratio;
	return gt_run_counter(run, &counter);
}
