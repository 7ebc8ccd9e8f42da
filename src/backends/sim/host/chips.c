#include "backends/sim/host/chips.h"

#include <string.h>

#include "base/yaml.h"
#include "metrics/chips.h"

static void take_facts(struct gt_pairs *facts, const struct gt_yaml *chips,
		       const struct gt_yaml *chip)
{
	const char *like = gt_yaml_text(chip, "like");
	const struct gt_yaml *parent = like ? gt_yaml_child(chips, like) : NULL;

	if (parent && parent < chip)
		take_facts(facts, chips, parent);
	GT_EACH(fact, chip->children)
		if (!gt_same(fact->key, "like"))
			gt_pairs_set(facts, fact->key, fact->text);
	gt_pairs_set(facts, "arch", chip->key);
}

static int fail_unknown(const struct gt_yaml *chips, const char *wanted)
{
	GT_AUTO_TEXT struct gt_text known = {0};

	GT_EACH(chip, chips->children)
		gt_text_add(&known, "%s%s (%s)", known.length ? ", " : "", chip->key,
			    gt_yaml_text(chip, "name"));
	gt_error_set("the cache model has no chip '%s'; --arch takes %s", wanted, known.data);
	return -1;
}

/* Products of one chip differ in size, so one without sizes of its own says whose it has. */
static void take_product(struct gt_pairs *facts, const struct gt_yaml *root, const char *product)
{
	const struct gt_yaml *own = gt_yaml_child(gt_yaml_child(root, "products"), product);
	GT_AUTO_FREE char *model = gt_format("%s ", gt_pairs_get(facts, "name")),
			  *words = gt_format("%s ", product);
	GT_AUTO_FREE char *name =
		gt_format("%s, with the sizes of the %s", product, gt_pairs_get(facts, "name"));

	if (!strstr(model, words))
		gt_pairs_set(facts, "name", name);
	for (size_t i = 0; own && i < own->children.count; i++)
		gt_pairs_set(facts, own->children.items[i].key, own->children.items[i].text);
}

int gt_sim_describe(struct gt_pairs *facts, const char *wanted)
{
	const struct gt_yaml *root = gt_data_yaml("sim/chips.yaml");
	const struct gt_yaml *chips = gt_yaml_child(root, "chips");
	GT_AUTO_FREE char *name = gt_chip_lookup(wanted ? wanted : gt_yaml_text(root, "default"));
	const struct gt_yaml *chip = name ? gt_yaml_child(chips, name) : NULL;

	if (!chip)
		return fail_unknown(chips, wanted);
	take_facts(facts, chips, chip);
	if (gt_chip_product_named(name, wanted))
		take_product(facts, root, gt_chip_product_named(name, wanted));
	return 0;
}
