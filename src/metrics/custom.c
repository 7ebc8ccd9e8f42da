#include "metrics/custom.h"

#include <fnmatch.h>
#include <string.h>

#include "base/map.h"
#include "metrics/event_table.h"
#include "metrics/expression.h"

/* A setting's key is one of these, a name, and perhaps " on " and its chips. */
#define FORMULA_KEY "formula of "
#define UNIT_KEY "unit of "
#define CHIPS_JOINT " on "
#define BLANKS " \t\r\n"

static bool is_name(const char *text)
{
	struct gt_node *node = gt_expression_parse(text);
	bool plain = node && node->kind == GT_NODE_NAME && gt_same(node->name, text) &&
		     !strchr(text, '(');

	gt_expression_free(node);
	return plain;
}

static int check(const struct gt_definition *definition)
{
	const char *origin = definition->origin, *name = definition->name;

	if (!name || !is_name(name))
		return gt_fail("%s: '%s' cannot name a metric; use letters, digits, '_' and '.'",
			       origin, gt_or(name, ""));
	if (!definition->formula)
		return definition->block && definition->event
			       ? 0
			       : gt_fail("%s: %s has no formula; write `%s: A / B`", origin, name,
					 name);

	struct gt_node *tree = gt_expression_parse(definition->formula);

	gt_expression_free(tree);
	return tree ? 0 : gt_fail("%s: %s: %s", origin, name, gt_error());
}

int gt_definitions_add(struct gt_definitions *list, const struct gt_definition *definition)
{
	if (list->count == GT_MOST_DEFINITIONS)
		return gt_fail("%s: there may be %d definitions at most", definition->origin,
			       GT_MOST_DEFINITIONS);
	if (check(definition))
		return -1;
	*GT_PUSH(*list) = (struct gt_definition){
		gt_strdup(definition->name),  gt_strdup(definition->formula),
		gt_strdup(definition->block), gt_strdup(definition->event),
		gt_strdup(definition->unit),  gt_strdup(definition->description),
		gt_strdup(definition->chips), gt_strdup(definition->origin)};
	return 0;
}

void gt_definitions_name(const struct gt_definitions *list, struct gt_strings *names)
{
	GT_EACH(definition, *list)
		if (definition->formula)
			gt_strings_intern(names, definition->name);
}

void gt_definitions_free(struct gt_definitions *list)
{
	GT_EACH(item, *list) {
		char *texts[] = {item->name, item->formula,     item->block, item->event,
				 item->unit, item->description, item->chips, item->origin};

		for (size_t i = 0; i < GT_COUNT(texts); i++)
			free(texts[i]);
	}
	free(list->items);
	*list = (struct gt_definitions){0};
}

bool gt_definition_holds_on(const struct gt_definition *definition, const char *chip)
{
	GT_AUTO_STRINGS struct gt_strings patterns = {0};
	bool holds = !definition->chips;

	if (definition->chips)
		gt_strings_split(&patterns, definition->chips, " ");
	GT_EACH(pattern, patterns) {
		bool negated = **pattern == '!';

		holds |= (chip && fnmatch(*pattern + negated, chip, FNM_CASEFOLD) == 0) != negated;
	}
	return holds;
}

static struct gt_metric *defined(const struct gt_catalog *catalog, const char *name)
{
	return gt_map_get(catalog->by_name, name, strlen(name));
}

static void define(struct gt_catalog *catalog, const struct gt_definition *definition)
{
	struct gt_metric *metric = gt_catalog_define(catalog, definition->name, GT_METRIC_DERIVED);

	if (metric->kind != GT_METRIC_PORTABLE)
		metric->kind = definition->formula ? GT_METRIC_DERIVED : GT_METRIC_COUNTER;
	metric->foreign = true;
	metric->scale = 0;
	metric->implied = metric->recorded = metric->ratio = false;
	gt_metric_clear_fallbacks(metric);
	if (!gt_same(metric->block, definition->block))
		gt_set_text(&metric->dimensions, NULL);
	gt_set_text(&metric->formula, definition->formula);
	gt_set_text(&metric->origin, definition->origin);
	gt_set_text(&metric->block, definition->block);
	gt_set_text(&metric->event, definition->event);
	gt_set_text(&metric->unsupported, NULL);
	gt_set_text(&metric->without, NULL);
	gt_set_text(&metric->note, NULL);
	if (definition->unit)
		gt_set_text(&metric->unit, definition->unit);
	if (definition->description)
		gt_set_text(&metric->description, definition->description);
}

void gt_definitions_apply(const struct gt_definitions *list, struct gt_catalog *catalog)
{
	GT_EACH(definition, *list)
		if (gt_definition_holds_on(definition, catalog->chip))
			define(catalog, definition);
	GT_EACH(definition, *list)
		if (!gt_catalog_find(catalog, definition->name))
			gt_catalog_define(catalog, definition->name, GT_METRIC_DERIVED)
				->unsupported =
				gt_format("it is defined only for %s", definition->chips);
	gt_event_table_complete(catalog);
}

static bool is_same_formula(const char *a, const char *b)
{
	for (; a && b; a++, b++) {
		a += strspn(a, BLANKS);
		b += strspn(b, BLANKS);
		if (*a != *b || !*a)
			return *a == *b;
	}
	return false;
}

static bool means(const struct gt_definition *definition, const char *formula, const char *block,
		  const char *event)
{
	return definition->formula
		       ? is_same_formula(definition->formula, formula)
		       : gt_same(definition->block, block) && gt_same(definition->event, event);
}

static bool is_newer(const struct gt_definition *definition, const struct gt_metric *ours,
		     const struct gt_definitions *superseded)
{
	if (!superseded || means(definition, ours->formula, ours->block, ours->event))
		return false;
	GT_EACH(old, *superseded)
		if (gt_same(old->name, ours->name) &&
		    means(definition, old->formula, old->block, old->event))
			return false;
	return true;
}

void gt_definitions_supplement(const struct gt_definitions *list,
			       const struct gt_definitions *superseded, struct gt_catalog *catalog)
{
	GT_EACH(metric, catalog->metrics)
		(*metric)->uninstalled = (*metric)->event != NULL;
	GT_EACH(definition, *list) {
		if (!gt_definition_holds_on(definition, catalog->chip))
			continue;

		struct gt_metric *ours = defined(catalog, definition->name);

		catalog->of_install |= !definition->formula;
		if (ours)
			ours->uninstalled = false;
		if (ours && ours->kind == GT_METRIC_CONSTANT)
			continue;
		if (!ours || ours->foreign || !(ours->formula || ours->event) ||
		    is_newer(definition, ours, superseded))
			define(catalog, definition);
	}
	gt_event_table_complete(catalog);
}

static char *key_of(const char *start, const struct gt_definition *definition)
{
	return gt_format("%s%s%s%s", start, definition->name, definition->chips ? CHIPS_JOINT : "",
			 definition->chips ? definition->chips : "");
}

/* A later definition must come later among the settings too, also when its key was there. */
static void set_last(struct gt_pairs *settings, char *key, const char *value)
{
	if (value)
		gt_pairs_set(settings, key, value);
	for (size_t i = 0; value && i + 1 < settings->count; i++) {
		struct gt_pair pair = settings->items[i];

		if (gt_same(pair.key, key)) {
			settings->items[i] = settings->items[i + 1];
			settings->items[i + 1] = pair;
		}
	}
	free(key);
}

void gt_definition_store(const struct gt_definition *definition, struct gt_pairs *settings)
{
	set_last(settings, key_of(FORMULA_KEY, definition), definition->formula);
	set_last(settings, key_of(UNIT_KEY, definition), definition->unit);
}

void gt_definitions_restore(const struct gt_pairs *settings, struct gt_catalog *catalog)
{
	GT_AUTO(gt_definitions_free) struct gt_definitions list = {0};

	GT_EACH(setting, *settings) {
		if (!gt_starts_with(setting->key, FORMULA_KEY))
			continue;

		const char *subject = setting->key + strlen(FORMULA_KEY);
		const char *joint = strstr(subject, CHIPS_JOINT);
		GT_AUTO_FREE char *unit_key = gt_format(UNIT_KEY "%s", subject);

		*GT_PUSH(list) = (struct gt_definition){
			.name = gt_strndup(subject, strcspn(subject, " ")),
			.formula = gt_strdup(setting->value),
			.unit = gt_strdup(gt_pairs_get(settings, unit_key)),
			.chips = joint ? gt_strdup(joint + strlen(CHIPS_JOINT)) : NULL,
			.origin = gt_strdup("the run's formulas")};
	}
	if (list.count)
		gt_definitions_apply(&list, catalog);
}
