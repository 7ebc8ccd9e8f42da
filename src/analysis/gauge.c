#include "analysis/gauge.h"

#include <math.h>

#include "catalog/custom.h"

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

static struct gt_feed constant_feed(const struct gt_run *run, size_t source, const char *name)
{
	const struct gt_device *device = &run->devices.items[run->sources.items[source].device];
	const char *text = gt_pairs_get(&device->properties, name);
	char *end = NULL;
	gt_number value = text ? strtold(text, &end) : NAN;

	if (!isfinite(value) || end == text || *end)
		return (struct gt_feed){.kind = GT_FEED_ABSENT};
	return (struct gt_feed){.kind = GT_FEED_CONSTANT, .constant = value};
}

static struct gt_feed find_feed(const struct gt_run *run, size_t source,
				const struct gt_input *input)
{
	if (gt_input_is_counter(input)) {
		ptrdiff_t counter = gt_run_find_counter(run, source, input->name);

		return (struct gt_feed){.kind = counter < 0 ? GT_FEED_ABSENT : GT_FEED_COUNTER,
					.counter = (size_t)counter};
	}
	if (input->metric->kind == GT_METRIC_CONSTANT)
		return constant_feed(run, source, input->name);
	if (gt_same(input->name, "launch_work_items"))
		return (struct gt_feed){.kind = GT_FEED_WORK_ITEMS};
	if (gt_same(input->name, "launch_group_size"))
		return (struct gt_feed){.kind = GT_FEED_GROUP_SIZE};
	return (struct gt_feed){.kind = GT_FEED_TIME};
}

int gt_gauge_init(struct gt_gauge *gauge, const struct gt_run *run, size_t source,
		  struct gt_catalog *catalog, const char *name)
{
	const struct gt_metric *metric = gt_catalog_find(catalog, name);

	*gauge = (struct gt_gauge){
		.name = name,
		.unit = metric && metric->unit ? metric->unit : "count",
		.source = source,
		.time_counter = (size_t)gt_run_find_counter(run, source, GT_TIME_COUNTER),
	};
	if (gt_formula_compile(&gauge->formula, catalog, name))
		return -1;
	if (gauge->formula.lacks_instances)
		gauge->why_absent = gt_format("the run has only the sum of the instances of %s",
					      gauge->formula.lacks_instances);
	gauge->feeds = gt_alloc(gauge->formula.inputs.count, sizeof(*gauge->feeds));
	for (size_t i = 0; i < gauge->formula.inputs.count; i++) {
		const struct gt_input *input = &gauge->formula.inputs.items[i];

		gauge->feeds[i] = find_feed(run, source, input);
		gauge->counter_count += gt_input_is_counter(input);
		if (gauge->feeds[i].kind != GT_FEED_ABSENT || gauge->why_absent)
			continue;
		gauge->why_absent =
			gt_input_is_counter(input)
				? gt_format("this run did not count it; run again with -e %s", name)
				: gt_format("the run does not record the device's %s", input->name);
	}
	return 0;
}

void gt_gauge_free(struct gt_gauge *gauge)
{
	gt_formula_free(&gauge->formula);
	free(gauge->feeds);
	free(gauge->why_absent);
}
