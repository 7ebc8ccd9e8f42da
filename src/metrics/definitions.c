#include "metrics/definitions.h"

#include <fnmatch.h>

#include "base/data.h"
#include "base/yaml.h"
#include "metrics/event_table.h"
#include "metrics/instances.h"

#define PORTABLE_FILE "portable.yaml"

static void take(char **field, const struct gt_yaml *entry, const char *key)
{
	if (gt_yaml_text(entry, key))
		gt_set_text(field, gt_yaml_text(entry, key));
}

/* Each is a formula, or a map with a formula and a state that has the reason as its value. */
static void take_fallbacks(struct gt_metric *metric, const struct gt_yaml *entries)
{
	if (!entries)
		return;
	gt_metric_clear_fallbacks(metric);
	GT_EACH(entry, entries->children) {
		struct gt_fallback *fallback = GT_PUSH(metric->fallbacks);

		*fallback = (struct gt_fallback){.formula = gt_strdup(entry->text)};
		take(&fallback->formula, entry, "formula");
		for (enum gt_state state = 0; state < GT_STATE_COUNT; state++)
			if (gt_yaml_text(entry, gt_state_names[state])) {
				fallback->state = state;
				take(&fallback->why, entry, gt_state_names[state]);
			}
	}
}

/* An entry is a formula, or a map of the fields that it changes. */
static void define_all(struct gt_catalog *catalog, const struct gt_yaml *entries,
		       enum gt_metric_kind kind, const char *path)
{
	if (!entries)
		return;
	GT_EACH(entry, entries->children) {
		struct gt_metric *metric = gt_catalog_define(catalog, entry->key, kind);
		const char *formula = entry->text ? entry->text : gt_yaml_text(entry, "formula");

		if (formula) {
			gt_set_text(&metric->formula, formula);
			gt_set_text(&metric->unsupported, NULL);
			free(metric->origin);
			metric->origin = gt_format("%s:%zu", path, entry->line);
		}
		take(&metric->unit, entry, "unit");
		take(&metric->heading, entry, "heading");
		take(&metric->description, entry, "description");
		take(&metric->note, entry, "note");
		take(&metric->unsupported, entry, "unsupported");
		take(&metric->suspect, entry, "suspect");
		take(&metric->without, entry, "without");
		take_fallbacks(metric, gt_yaml_child(entry, "otherwise"));
	}
}

static void define_blocks(struct gt_catalog *catalog, const struct gt_yaml *entries)
{
	if (!entries)
		return;
	GT_EACH(entry, entries->children) {
		struct gt_block *block = gt_catalog_block(catalog, entry->key);

		if (!block) {
			block = GT_PUSH(catalog->blocks);
			block->name = gt_strdup(entry->key);
		}
		if (gt_yaml_text(entry, "slots"))
			block->slots = (int)strtol(gt_yaml_text(entry, "slots"), NULL, 10);
		take(&block->dimensions, entry, "instances");
		take(&block->why_short, entry, "read_in_part");
	}
}

static void define_retired(struct gt_catalog *catalog, const struct gt_yaml *names)
{
	for (size_t i = 0; names && i < names->children.count; i++) {
		struct gt_metric *metric = gt_catalog_define(catalog, names->children.items[i].text,
							     GT_METRIC_COUNTER);

		metric->implied = true;
		gt_set_text(&metric->unsupported, "only the vendor's older tools had this counter");
	}
}

static void load_section(struct gt_catalog *catalog, const struct gt_yaml *section,
			 const char *path)
{
	const struct gt_yaml *spellings = gt_yaml_child(section, "spellings");
	const char *shared = gt_yaml_text(section, "metrics_from");

	if (gt_yaml_text(section, "table"))
		gt_event_table_load(catalog, gt_data_find(gt_yaml_text(section, "table")));
	for (size_t i = 0; spellings && i < spellings->children.count; i++)
		gt_pairs_set(&catalog->facts, spellings->children.items[i].key,
			     spellings->children.items[i].text);
	define_retired(catalog, gt_yaml_child(section, "retired"));
	define_blocks(catalog, gt_yaml_child(section, "blocks"));
	define_all(catalog, gt_yaml_child(section, "constants"), GT_METRIC_CONSTANT, path);
	define_all(catalog, gt_yaml_child(section, "counters"), GT_METRIC_COUNTER, path);
	if (shared)
		define_all(catalog, gt_data_yaml(shared), GT_METRIC_DERIVED, shared);
	define_all(catalog, gt_yaml_child(section, "metrics"), GT_METRIC_DERIVED, path);
}

static bool covers(const struct gt_yaml *section, const char *chip)
{
	GT_EACH(pattern, gt_yaml_child(section, "chips")->children)
		if (fnmatch(pattern->text, chip, 0) == 0)
			return true;
	return false;
}

static void load_chip_file(struct gt_catalog *catalog, const struct gt_data_file *file)
{
	const struct gt_yaml *root = gt_data_yaml(file->path);

	GT_EACH(section, gt_yaml_child(root, "sections")->children) {
		if (!covers(section, catalog->chip))
			continue;
		take(&catalog->vendor, root, "vendor");
		load_section(catalog, section, file->path);
	}
}

static void load(struct gt_catalog *catalog)
{
	const struct gt_yaml *root = gt_data_yaml(PORTABLE_FILE);

	define_all(catalog, gt_yaml_child(root, "launch"), GT_METRIC_LAUNCH, PORTABLE_FILE);
	define_all(catalog, gt_yaml_child(root, "metrics"), GT_METRIC_PORTABLE, PORTABLE_FILE);
	for (const struct gt_data_file *file = gt_data_files; catalog->chip && file->path; file++)
		if (fnmatch("chips/*.yaml", file->path, 0) == 0)
			load_chip_file(catalog, file);
	gt_event_table_complete(catalog);
}

int gt_groups_expand(const struct gt_strings *names, struct gt_strings *metrics)
{
	const struct gt_yaml *root = gt_data_yaml(PORTABLE_FILE);

	GT_EACH(name, *names) {
		const struct gt_yaml *group = gt_yaml_child(gt_yaml_child(root, "groups"), *name);

		if (!group) {
			gt_instances_spell_out(metrics, *name);
			continue;
		}
		GT_EACH(member, group->children)
			gt_strings_intern(metrics, member->text);
	}
	return 0;
}

void gt_groups_list(struct gt_strings *groups)
{
	const struct gt_yaml *root = gt_data_yaml(PORTABLE_FILE);

	GT_EACH(group, gt_yaml_child(root, "groups")->children)
		gt_strings_add(groups, group->key);
}

struct gt_catalog *gt_catalog_open(const char *chip)
{
	struct gt_catalog *catalog = gt_alloc(1, sizeof(*catalog));

	catalog->chip = gt_strdup(chip);
	load(catalog);
	return catalog;
}
