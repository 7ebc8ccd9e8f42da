#include "backends/shelf.h"

#include "catalog/formula.h"

int gt_shelf_add(struct gt_shelf *shelf, const struct gt_backend *backend, const char *chip)
{
	GT_EACH(shelved, shelf->chips)
		if (gt_same(shelved->catalog->chip, chip))
			return 0;

	struct gt_catalog *catalog =
		backend ? gt_backend_catalog(backend, chip, shelf->machine) : gt_catalog_open(chip);

	if (!catalog)
		return -1;
	if (shelf->definitions)
		gt_definitions_apply(shelf->definitions, catalog);
	*GT_PUSH(shelf->chips) = (struct gt_shelved){backend, catalog, false};
	return 0;
}

void gt_shelf_lend(struct gt_shelf *shelf, struct gt_catalog *catalog)
{
	if (catalog)
		*GT_PUSH(shelf->chips) = (struct gt_shelved){NULL, catalog, true};
}

const struct gt_backend *gt_backend_of_chip(const char *chip)
{
	struct gt_catalog *catalog = gt_catalog_open(chip);
	const struct gt_backend *found = NULL;

	for (const struct gt_backend *const *backend = gt_backends; catalog && *backend; backend++)
		if (!found && catalog->vendor && gt_same((*backend)->vendor, catalog->vendor))
			found = *backend;
	gt_catalog_close(catalog);
	return found;
}

/* The back ends take turns, so that a vendor's first chip is not behind all of another's. */
static bool add_next_sample(struct gt_shelf *shelf)
{
	size_t position = 0;

	for (size_t round = 0, offered = 1; offered; round++) {
		offered = 0;
		for (const struct gt_backend *const *backend = gt_backends; *backend; backend++) {
			const char *const *chip = (*backend)->sample_chips;

			for (size_t i = 0; chip && *chip && i < round; i++)
				chip++;
			offered += chip && *chip;
			if (!chip || !*chip || position++ != shelf->samples_tried)
				continue;
			shelf->samples_tried++;
			gt_shelf_add(shelf, *backend, *chip);
			return true;
		}
	}
	return false;
}

void gt_shelf_add_samples(struct gt_shelf *shelf)
{
	gt_shelf_add(shelf, NULL, NULL);
	for (const struct gt_backend *const *backend = gt_backends; *backend; backend++)
		for (const char *const *chip = (*backend)->sample_chips; chip && *chip; chip++)
			if ((*backend)->only_when_named || gt_shelf_add(shelf, *backend, *chip) ||
			    !shelf->chips.items[shelf->chips.count - 1].catalog->blocks.count)
				break;
}

ptrdiff_t gt_shelf_find(struct gt_shelf *shelf, const char *name)
{
	struct gt_nearest nearest = {.wanted = name};
	size_t position = 0;

	do {
		for (; position < shelf->chips.count; position++)
			if (gt_catalog_find(shelf->chips.items[position].catalog, name))
				return (ptrdiff_t)position;
	} while (add_next_sample(shelf));
	GT_EACH(shelved, shelf->chips)
		gt_catalog_offer_names(shelved->catalog, &nearest);
	return gt_fail_unknown_metric(&nearest);
}

static int check_names(struct gt_shelf *shelf, const struct gt_node *node)
{
	if (!node)
		return 0;
	if (node->name && gt_shelf_find(shelf, node->name) < 0)
		return -1;
	return check_names(shelf, node->left) || check_names(shelf, node->right) ? -1 : 0;
}

static int check_definition(struct gt_shelf *shelf, const struct gt_definition *definition,
			    size_t chips_at_hand)
{
	struct gt_node *tree =
		definition->formula ? gt_expression_parse(definition->formula) : NULL;
	int failed = check_names(shelf, tree);

	gt_expression_free(tree);
	if (failed)
		return gt_fail("%s: %s: %s", definition->origin, definition->name, gt_error());
	for (size_t i = 0; i < chips_at_hand && !failed; i++) {
		struct gt_formula formula;

		failed = gt_formula_compile(&formula, shelf->chips.items[i].catalog,
					    definition->name);
		gt_formula_free(&formula);
	}
	return failed;
}

int gt_shelf_check_definitions(struct gt_shelf *shelf)
{
	size_t chips_at_hand = shelf->chips.count;

	GT_EACH(definition, *shelf->definitions) {
		bool is_for_here = false;

		for (size_t i = 0; i < chips_at_hand; i++)
			is_for_here |= gt_definition_holds_on(definition,
							      shelf->chips.items[i].catalog->chip);
		if (is_for_here && check_definition(shelf, definition, chips_at_hand))
			return -1;
	}
	return 0;
}

int gt_shelf_plan(const struct gt_shelf *shelf, const struct gt_shelved *chip,
		  const struct gt_strings *metrics, struct gt_plan *plan)
{
	bool has_planner = chip->backend && chip->backend->plan;

	if (gt_plan_resolve(plan, chip->catalog, metrics))
		return -1;
	if (plan->needs.count && (has_planner ? chip->backend->plan : gt_plan_by_blocks)(
					 plan, chip->catalog, shelf->machine, GT_ROTATE))
		return -1;
	if (!plan->lower_bound && plan->passes.count)
		plan->lower_bound = 1;
	return 0;
}

void gt_shelf_free(struct gt_shelf *shelf)
{
	GT_EACH(shelved, shelf->chips)
		if (!shelved->borrowed)
			gt_catalog_close(shelved->catalog);
	free(shelf->chips.items);
	shelf->chips.items = NULL;
	shelf->chips.count = shelf->chips.capacity = 0;
}
