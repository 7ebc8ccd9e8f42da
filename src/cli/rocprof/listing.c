/* The counters of a chip, as rocprof and rocprofv3 list them. */
#include "cli/chip_choice.h"
#include "cli/rocprof/front.h"
#include "metrics/dimensions.h"
#include "metrics/meaning.h"

/* What a machine with no GPU lists. */
#define EXAMPLE_CHIP "gfx942"

/* rocprof numbers a block's instances within a shader engine. */
static size_t instance_count(const struct gt_metric *metric)
{
	struct gt_shape shape = gt_shape_parse(metric->dimensions);
	size_t last = shape.count - 1;

	if (!shape.count || !gt_same(shape.dimensions[last].name, "INSTANCE"))
		return 1;
	return last && gt_starts_with(shape.dimensions[last - 1].name, "SHADER_")
		       ? shape.dimensions[last].extent
		       : gt_shape_count(&shape);
}

static void put_v1(const struct gt_catalog *catalog, const struct gt_metric *metric, size_t agent,
		   const char *description)
{
	const struct gt_block *block = gt_catalog_block(catalog, metric->block);

	printf("\n  gpu-agent%zu : %s", agent, metric->name);
	if (!metric->formula && instance_count(metric) > 1)
		printf("[0-%zu]", instance_count(metric) - 1);
	printf(" : %s\n", description);
	if (metric->formula)
		printf("      %s = %s\n", metric->name, metric->formula);
	else if (block)
		printf("      block %s has %d counters\n", block->name, block->slots);
	else
		printf("      block %s\n", gt_or(metric->block, "none"));
}

static void put_v3(const struct gt_metric *metric, size_t agent, const char *description)
{
	printf("gpu-agent%zu:\t%s\nDescription:\t%s\n", agent, metric->name, description);
	if (metric->formula)
		printf("Expression:\t%s\n\n", metric->formula);
	else
		printf("Block:\t%s\nDimensions:\t%s\n\n", gt_or(metric->block, "none"),
		       metric->dimensions ? metric->dimensions : "INSTANCE=1");
}

static void put_chip(struct gt_catalog *catalog, size_t agent, const struct gt_meanings *meanings,
		     unsigned listing)
{
	for (size_t i = 0; i < catalog->metrics.count; i++) {
		struct gt_metric *metric = catalog->metrics.items[i];

		if (metric->implied || metric->unsupported ||
		    metric->kind !=
			    (listing & GT_LIST_BASIC ? GT_METRIC_COUNTER : GT_METRIC_DERIVED))
			continue;
		gt_meanings_describe(meanings, catalog, metric);

		GT_AUTO_FREE char *description = gt_printable(gt_or(metric->description, ""));

		if (listing & GT_LIST_AS_V3)
			put_v3(metric, agent, description);
		else
			put_v1(catalog, metric, agent, description);
	}
}

/* A translation's note is no description. */
static int load_definitions(struct gt_definitions *definitions, const struct gt_request *request)
{
	int failed = gt_front_translations(definitions);

	GT_EACH(definition, *definitions)
		gt_set_text(&definition->description, "AMD's name, translated for this chip.");
	GT_EACH(definition, request->counting.definitions)
		failed |= gt_definitions_add(definitions, definition);
	return failed;
}

int gt_front_list(const struct gt_request *request, unsigned listing)
{
	GT_AUTO(gt_chip_choice_free)
	struct gt_chip_choice choice = {.arch = request->where.arch,
					.backend = request->where.backend,
					.sysfs = request->where.sysfs};
	GT_AUTO(gt_definitions_free) struct gt_definitions definitions = {0};
	struct gt_meanings meanings = gt_meanings_open();
	int failed = load_definitions(&definitions, request) ||
		     gt_chip_choice_open(&choice, &definitions);

	if (!failed && !choice.catalogs.chips.count) {
		gt_say("note: this machine has no GPU with counters, so these are those "
		       "of " EXAMPLE_CHIP "; --arch names another chip");
		failed = gt_catalog_set_add(&choice.catalogs, gt_backend_of_chip(EXAMPLE_CHIP),
					    EXAMPLE_CHIP);
	}
	for (unsigned kind = GT_LIST_BASIC; !failed && kind <= GT_LIST_DERIVED; kind++) {
		if (listing & kind && !(listing & GT_LIST_AS_V3))
			puts(kind == GT_LIST_BASIC ? "Basic HW counters:" : "Derived metrics:");
		for (size_t i = 0; listing & kind && i < choice.catalogs.chips.count; i++)
			put_chip(choice.catalogs.chips.items[i].catalog, i, &meanings,
				 kind | (listing & GT_LIST_AS_V3));
	}
	failed = failed || gt_output_close(&choice.output);
	return failed ? -1 : 0;
}
