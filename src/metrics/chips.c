#include "metrics/chips.h"

#include <string.h>

#include "base/yaml.h"
#include "metrics/catalog.h"
#include "metrics/definitions.h"

struct names {

	const struct gt_yaml *vendors, *ignored;
};

static struct names names_open(void)
{
	const struct gt_yaml *root = gt_data_yaml("chip-names.yaml");

	return (struct names){gt_yaml_child(root, "vendors"), gt_yaml_child(root, "ignored")};
}

/* In lower case, with its words run together and those that say nothing left out. */
static char *essence(const struct names *names, const char *name)
{
	GT_AUTO_FREE char *lower = gt_strdup(name);
	GT_AUTO_STRINGS struct gt_strings words = {0};
	struct gt_text text = {0};

	gt_lowercase(lower);
	gt_strings_split(&words, lower, " \t-_");
	GT_EACH(word, words) {
		bool ignored = gt_same(*word, "rx");

		GT_EACH(filler, names->ignored->children)
			ignored |= gt_same(filler->text, *word);
		if (!ignored)
			gt_text_add(&text, "%s", *word + (gt_starts_with(*word, "rx") ? 2 : 0));
	}
	return gt_text_take(&text);
}

static bool means(const struct names *names, const char *name, const char *wanted,
		  struct gt_nearest *nearest)
{
	GT_AUTO_FREE char *short_name = essence(names, name);
	bool same = gt_same(short_name, wanted);

	gt_nearest_offer(nearest, name);
	return same;
}

static char *find_listed(const struct names *names, const char *wanted, struct gt_nearest *nearest)
{
	GT_EACH(vendor, names->vendors->children)
		GT_EACH(chip, vendor->children) {
			if (means(names, chip->key, wanted, nearest))
				return gt_strdup(chip->key);
			GT_EACH(product, chip->children)
				if (means(names, product->text, wanted, nearest))
					return gt_strdup(chip->key);
		}
	return NULL;
}

static bool is_covered(const char *chip)
{
	GT_AUTO_CATALOG struct gt_catalog *catalog =
		chip[strspn(chip, "abcdefghijklmnopqrstuvwxyz0123456789-_")]
			? NULL
			: gt_catalog_open(chip);

	return catalog && catalog->vendor;
}

char *gt_chip_lookup(const char *name)
{
	struct names names = names_open();
	struct gt_nearest nearest = {.wanted = name};
	/* A target such as gfx90a:sramecc+:xnack- names its chip first. */
	GT_AUTO_FREE char *bare = gt_strndup(name, strcspn(name, ":")),
			  *wanted = essence(&names, bare);
	char *chip = find_listed(&names, wanted, &nearest), *near = gt_nearest_take(&nearest);

	gt_lowercase(bare);
	if (!chip && is_covered(bare))
		chip = gt_strdup(bare);
	if (!chip)
		gt_error_set("unknown chip '%s'; %s%s%s`gputally list --chips` shows the names",
			     name, near ? "did you mean " : "", gt_or(near, ""), near ? "? " : "");
	free(near);
	return chip;
}

const char *gt_chip_product_named(const char *chip, const char *name)
{
	struct names names = names_open();
	GT_AUTO_FREE char *wanted = essence(&names, gt_or(name, ""));

	GT_EACH(vendor, names.vendors->children) {
		const struct gt_yaml *listed = gt_yaml_child(vendor, chip);

		for (size_t i = 0; listed && i < listed->children.count; i++) {
			GT_AUTO_FREE char *product =
				essence(&names, listed->children.items[i].text);

			if (gt_same(product, wanted))
				return listed->children.items[i].text;
		}
	}
	return NULL;
}

struct gt_strings gt_chip_products(const char *chip)
{
	struct names names = names_open();
	struct gt_strings products = {0};

	GT_EACH(vendor, names.vendors->children) {
		const struct gt_yaml *listed = gt_yaml_child(vendor, chip);

		for (size_t i = 0; listed && i < listed->children.count; i++)
			gt_strings_add(&products, listed->children.items[i].text);
	}
	return products;
}

char *gt_chip_product(const char *chip)
{
	GT_AUTO_STRINGS struct gt_strings products = gt_chip_products(chip);

	return products.count ? gt_strdup(products.items[0]) : NULL;
}

void gt_chips_list(struct gt_strings *chips, const char *vendor)
{
	struct names names = names_open();

	GT_EACH(listed, names.vendors->children)
		GT_EACH(chip, listed->children)
			if (!vendor || gt_same(listed->key, vendor))
				gt_strings_add(chips, chip->key);
}
