/* Definitions in YAML: ours, and the two schemas of rocprofiler-sdk. */
#include <string.h>

#include "base/decode.h"
#include "base/yaml.h"
#include "metrics/custom.h"
#include "metrics/tags.h"

struct reader {
	struct gt_definitions *list;
	const char *path;
};

/* A list, or one text with slashes or commas, as a text with blanks. */
static char *chips_of(const struct gt_yaml *node, const char *text)
{
	GT_AUTO_STRINGS struct gt_strings chips = {0};

	if (text)
		gt_strings_split(&chips, text, "/, ");
	for (size_t i = 0; node && i < node->children.count; i++)
		if (node->children.items[i].text)
			gt_strings_add(&chips, node->children.items[i].text);
	return chips.count ? gt_strings_join(&chips, " ") : NULL;
}

static const char *either(const struct gt_yaml *map, const char *key, const char *other_key)
{
	return gt_yaml_text(map, key) ? gt_yaml_text(map, key) : gt_yaml_text(map, other_key);
}

/* `about` has what holds on all chips, and `meaning` what holds on these. Takes `chips`. */
static int add(const struct reader *reader, const char *name, const struct gt_yaml *about,
	       const struct gt_yaml *meaning, char *chips)
{
	GT_AUTO_FREE char *origin = gt_format("%s:%zu", reader->path, meaning->line);
	const struct gt_definition definition = {
		.name = (char *)name,
		.formula = meaning->text ? meaning->text
					 : (char *)either(meaning, "formula", "expression"),
		.block = (char *)gt_yaml_text(meaning, "block"),
		.event = (char *)gt_yaml_text(meaning, "event"),
		.unit = (char *)gt_yaml_text(about, "unit"),
		.description = (char *)gt_yaml_text(about, "description"),
		.chips = chips,
		.origin = origin,
	};
	int failed = gt_definitions_add(reader->list, &definition);

	free(chips);
	return failed;
}

static int check_keys(const struct reader *reader, const char *name, const struct gt_yaml *entry)
{
	static const char *const keys[] = {"formula", "expression", "unit",  "description",
					   "chips",   "name",       "block", "event"};

	GT_EACH(field, entry->children)
		if (!field->key || gt_word_index(keys, GT_COUNT(keys), field->key) < 0)
			return gt_fail("%s:%zu: %s has the unknown key '%s'; a metric has formula, "
				       "unit, description and chips",
				       reader->path, field->line, name,
				       field->key ? field->key : "-");
	return 0;
}

static int read_entry(const struct reader *reader, const struct gt_yaml *entry)
{
	const char *name = entry->key ? entry->key : gt_yaml_text(entry, "name");
	const struct gt_yaml *listed = gt_yaml_child(entry, "definitions");
	const struct gt_yaml *mapped = gt_yaml_child(entry, "architectures");

	if (!name)
		return gt_fail("%s:%zu: this metric has no name; write `NAME: FORMULA`",
			       reader->path, entry->line);
	if (!listed && !mapped)
		return check_keys(reader, name, entry)
			       ? -1
			       : add(reader, name, entry, entry,
				     chips_of(gt_yaml_child(entry, "chips"),
					      gt_yaml_text(entry, "chips")));
	GT_EACH(meaning, (listed ? listed : mapped)->children)
		if (add(reader, name, entry, meaning,
			chips_of(gt_yaml_child(meaning, "architectures"), meaning->key)))
			return -1;
	return 0;
}

static int read_yaml(const struct reader *reader, const char *text)
{
	struct gt_yaml root;

	if (gt_yaml_parse(&root, text, strlen(text), reader->path))
		return -1;

	const struct gt_yaml *entries =
		gt_yaml_child(gt_yaml_child(&root, "rocprofiler-sdk"), "counters");
	int failed = 0;

	if (!entries)
		entries = gt_yaml_child(&root, "metrics") ? gt_yaml_child(&root, "metrics") : &root;
	GT_EACH(entry, entries->children)
		if (!failed && !gt_same(entry->key, "schema-version"))
			failed = read_entry(reader, entry);
	gt_yaml_free(&root);
	return failed;
}

int gt_definitions_read(struct gt_definitions *list, const char *path)
{
	GT_AUTO_FREE char *text = gt_typed_read(path);

	if (!text)
		return -1;
	return gt_tags_start(text) ? gt_definitions_read_xml(list, text, path)
				   : read_yaml(&(struct reader){list, path}, text);
}
