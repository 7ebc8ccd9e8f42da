#include "backends/sim/host/chips.h"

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

int gt_sim_describe(struct gt_pairs *facts, const char *wanted)
{
	const struct gt_yaml *root = gt_data_yaml("sim/chips.yaml");
	const struct gt_yaml *chips = gt_yaml_child(root, "chips");
	GT_AUTO_FREE char *name = gt_chip_lookup(wanted ? wanted : gt_yaml_text(root, "default"));
	const struct gt_yaml *chip = name ? gt_yaml_child(chips, name) : NULL;
	int failed = chip ? 0 : fail_unknown(chips, wanted);

	if (chip)
		take_facts(facts, chips, chip);

	return failed;
}
