#include "backends/catalog_set.h"

#include "metrics/definitions.h"
#include "metrics/formula.h"
#include "metrics/unknown.h"

int gt_catalog_set_add(struct gt_catalog_set *set, const struct gt_backend *backend,
		       const char *chip)
{
	GT_EACH(entry, set->chips)
		if (gt_same(entry->catalog->chip, chip))
			return 0;

	struct gt_catalog *catalog =
		backend ? gt_backend_catalog(backend, chip, set->machine) : gt_catalog_open(chip);

	if (!catalog)
		return -1;
	if (set->definitions)
		gt_definitions_apply(set->definitions, catalog);
	*GT_PUSH(set->chips) = (struct gt_chip_catalog){backend, catalog, false};
	return 0;
}

void gt_catalog_set_lend(struct gt_catalog_set *set, struct gt_catalog *catalog)
{
	if (catalog)
		*GT_PUSH(set->chips) = (struct gt_chip_catalog){NULL, catalog, true};
}

const struct gt_backend *gt_backend_of_chip(const char *chip)
{
	GT_AUTO_CATALOG struct gt_catalog *catalog = gt_catalog_open(chip);
	const struct gt_backend *found = NULL;

	for (const struct gt_backend *const *backend = gt_backends; catalog && *backend; backend++)
		if (!found && catalog->vendor && gt_same((*backend)->vendor, catalog->vendor))
			found = *backend;
	return found;
}

/* The back ends take turns, so that a vendor's first chip is not behind all of another's. */
static bool add_next_sample(struct gt_catalog_set *set)
{
	size_t position = 0;

	for (size_t round = 0, offered = 1; offered; round++) {
		offered = 0;
		GT_EACH_BACKEND(backend) {
			const char *const *chip = (*backend)->sample_chips;

			for (size_t i = 0; chip && *chip && i < round; i++)
				chip++;
			offered += chip && *chip;
			if (!chip || !*chip || position++ != set->samples_tried)
				continue;
			set->samples_tried++;
			gt_catalog_set_add(set, *backend, *chip);
			return true;
		}
	}
	return false;
}

void gt_catalog_set_add_samples(struct gt_catalog_set *set)
{
	gt_catalog_set_add(set, NULL, NULL);
	GT_EACH_BACKEND(backend)
		for (const char *const *chip = (*backend)->sample_chips; chip && *chip; chip++)
			if ((*backend)->only_when_named ||
			    gt_catalog_set_add(set, *backend, *chip) ||
			    !set->chips.items[set->chips.count - 1].catalog->blocks.count)
				break;
}

ptrdiff_t gt_catalog_set_find(struct gt_catalog_set *set, const char *name)
{
	struct gt_catalogs all = {0};
	size_t position = 0;

	do {
		for (; position < set->chips.count; position++)
			if (gt_catalog_find(set->chips.items[position].catalog, name))
				return (ptrdiff_t)position;
	} while (add_next_sample(set));
	GT_EACH(entry, set->chips)
		*GT_PUSH(all) = entry->catalog;
	gt_check_metrics(&(struct gt_strings){(char **)&name, 1, 1}, &all, &(struct gt_strings){0});
	free(all.items);
	return -1;
}

static int check_names(struct gt_catalog_set *set, const struct gt_node *node)
{
	if (!node)
		return 0;
	if (node->name && gt_catalog_set_find(set, node->name) < 0)
		return -1;
	return check_names(set, node->left) || check_names(set, node->right) ? -1 : 0;
}

static int check_definition(struct gt_catalog_set *set, const struct gt_definition *definition,
			    size_t chips_at_hand)
{
	struct gt_node *tree =
		definition->formula ? gt_expression_parse(definition->formula) : NULL;
	int failed = check_names(set, tree);

	gt_expression_free(tree);
	if (failed)
		return gt_fail("%s: %s: %s", definition->origin, definition->name, gt_error());
	for (size_t i = 0; i < chips_at_hand && !failed; i++) {
		struct gt_formula formula;

		failed =
			gt_formula_compile(&formula, set->chips.items[i].catalog, definition->name);
		gt_formula_free(&formula);
	}
	return failed;
}

/* A file may correct a formula for some chips, as AMD's own do, but not in silence. */
static int check_replacements(const struct gt_definitions *definitions, const char *chip)
{
	struct gt_catalog *ours = gt_catalog_open(chip);
	GT_AUTO_STRINGS struct gt_strings replaced = {0};
	int failed = ours ? 0 : -1;

	GT_EACH(definition, *definitions) {
		const struct gt_metric *metric =
			failed ? NULL : gt_catalog_find(ours, definition->name);

		if (!metric || !definition->formula ||
		    gt_same(definition->formula, metric->formula) ||
		    !gt_definition_holds_on(definition, chip))
			continue;
		if (metric->kind == GT_METRIC_PORTABLE && !definition->chips)
			failed = gt_fail("%s: %s is a portable metric already; give yours another "
					 "name, such as my_%s",
					 definition->origin, metric->name, metric->name);
		else
			gt_strings_intern(&replaced, definition->name);
	}

	GT_AUTO_FREE char *names = gt_strings_join(&replaced, ", ");

	if (!failed && replaced.count)
		gt_say("warning: your formulas replace the built-in %.300s", names);
	gt_catalog_close(ours);
	return failed;
}

int gt_catalog_set_check_definitions(struct gt_catalog_set *set)
{
	size_t chips_at_hand = set->chips.count;

	if (set->definitions->count && check_replacements(set->definitions, NULL))
		return -1;
	GT_EACH(each, set->chips)
		if (set->definitions->count && each->catalog->chip &&
		    check_replacements(set->definitions, each->catalog->chip))
			return -1;
	GT_EACH(definition, *set->definitions) {
		bool is_for_here = false;

		for (size_t i = 0; i < chips_at_hand; i++)
			is_for_here |= gt_definition_holds_on(definition,
							      set->chips.items[i].catalog->chip);
		if (is_for_here && check_definition(set, definition, chips_at_hand))
			return -1;
	}
	return 0;
}

int gt_catalog_set_plan(const struct gt_catalog_set *set, const struct gt_chip_catalog *chip,
			const struct gt_strings *metrics, struct gt_plan *plan)
{
	bool has_planner = chip->backend && chip->backend->plan;

	if (gt_plan_resolve(plan, chip->catalog, metrics))
		return -1;
	if (plan->needs.count && (has_planner ? chip->backend->plan : gt_plan_by_blocks)(
					 plan, chip->catalog, set->machine, GT_ROTATE))
		return -1;
	if (!plan->lower_bound && plan->passes.count)
		plan->lower_bound = 1;
	return 0;
}

void gt_catalog_set_free(struct gt_catalog_set *set)
{
	GT_EACH(entry, set->chips)
		if (!entry->borrowed)
			gt_catalog_close(entry->catalog);
	free(set->chips.items);
	set->chips.items = NULL;
	set->chips.count = set->chips.capacity = 0;
}
