#include "metrics/facts.h"

#include <math.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "metrics/expression.h"

static const struct gt_bounds unknown = {.high = INFINITY};

struct gt_facts gt_facts_of(const struct gt_device *device, const struct gt_source *source)
{
	return (struct gt_facts){.data = gt_data_yaml("known/devices.yaml"),
				 .device = device,
				 .backend = source->backend,
				 .chip = gt_or(source->chip, device->arch)};
}

struct gt_bounds gt_exactly(gt_number value, const char *unit)
{
	return value >= 0 ? (struct gt_bounds){.low = value, .high = value, .unit = unit} : unknown;
}

static void add_inputs(struct gt_bounds *to, const struct gt_bounds *from)
{
	to->state = from->state > to->state ? from->state : to->state;
	to->wanted |= from->wanted;
}

/* No value is below 0, so the ends of a result come from the ends of its operands. */
static struct gt_bounds apply(char symbol, struct gt_bounds a, struct gt_bounds b)
{
	struct gt_bounds result = {0};

	add_inputs(&result, &a);
	add_inputs(&result, &b);
	if (symbol == '+' || symbol == '-') {
		result.low = symbol == '+' ? a.low + b.low : a.low - b.high;
		result.high = symbol == '+' ? a.high + b.high : a.high - b.low;
	} else {
		result.low = symbol == '*' ? a.low * b.low : a.low / b.high;
		result.high = symbol == '*' ? a.high * b.high : a.high / b.low;
	}
	result.low = isfinite(result.low) ? fmaxl(result.low, 0) : 0;
	result.high = isnan(result.high) ? INFINITY : fmaxl(result.high, 0);
	return result;
}

static bool admits(const struct gt_yaml *section, const char *key, const char *name)
{
	const struct gt_yaml *patterns = gt_yaml_child(section, key);

	return !patterns || gt_matches_any(patterns, name);
}

/* Of the sections that match, the later one wins. */
static const struct gt_yaml *find_in_sections(const struct gt_facts *facts,
					      const struct gt_yaml *file, const char *name)
{
	const struct gt_yaml *found = NULL;

	if (!file)
		return NULL;
	GT_EACH(section, gt_yaml_child(file, "sections")->children) {
		const struct gt_yaml *fact = gt_yaml_child(gt_yaml_child(section, "facts"), name);

		if (fact &&
		    (admits(section, "chips", facts->chip) ||
		     admits(section, "chips", facts->device->arch)) &&
		    admits(section, "vendors", facts->device->vendor) &&
		    admits(section, "modes", gt_mode_names[facts->mode]) &&
		    admits(section, "backends", facts->backend))
			found = fact;
	}
	return found;
}

static struct gt_bounds choose(struct gt_evaluator *evaluator, const struct gt_yaml *list)
{
	struct gt_bounds result = gt_evaluate(evaluator, list->children.items[0].text);
	gt_number (*pick)(gt_number, gt_number) = gt_same(list->key, "most") ? fmaxl : fminl;
	bool first = gt_same(list->key, "first");

	for (size_t i = 1; i < list->children.count && !(first && result.low == result.high); i++) {
		struct gt_bounds next = gt_evaluate(evaluator, list->children.items[i].text);

		if (first && next.low == next.high)
			return next;
		add_inputs(&result, &next);
		if (!first) {
			result.low = pick(result.low, next.low);
			result.high = pick(result.high, next.high);
		}
	}
	return result;
}

static struct gt_bounds of_entry(struct gt_evaluator *evaluator, const struct gt_yaml *entry)
{
	if (!entry || entry->text)
		return gt_evaluate(evaluator, entry ? entry->text : NULL);

	const struct gt_yaml *how = entry->children.items;
	struct gt_bounds bounds =
		how->text ? gt_evaluate(evaluator, how->text) : choose(evaluator, how);
	const char *rounding = gt_yaml_text(entry, "round");

	if (rounding) {
		bounds.low = gt_same(rounding, "up") ? ceill(bounds.low) : floorl(bounds.low);
		bounds.high = gt_same(rounding, "up") ? ceill(bounds.high) : floorl(bounds.high);
	}
	bounds.unit = gt_yaml_text(entry, "unit");
	return bounds;
}

static struct gt_bounds work_out(struct gt_evaluator *evaluator, const char *name)
{
	const struct gt_facts *facts = evaluator->facts;
	const char *own = facts->own ? gt_pairs_get(facts->own, name) : NULL;
	gt_number property = gt_pairs_number(&facts->device->properties, name);
	struct gt_bounds bounds;

	if (evaluator->find && evaluator->find(evaluator->context, name, &bounds))
		return bounds;
	if (own)
		return gt_evaluate(evaluator, own);
	/* Drivers give 0 for a size or clock that they do not know. */
	if (property > 0)
		return gt_exactly(property, NULL);
	bounds = of_entry(evaluator, find_in_sections(facts, facts->data, name));
	return bounds.low == bounds.high
		       ? bounds
		       : of_entry(evaluator, find_in_sections(facts, facts->more, name));
}

static struct gt_bounds look_up(struct gt_evaluator *evaluator, const char *name)
{
	void **slot = gt_map_slot(&evaluator->known, name, strlen(name));
	struct gt_bounds *bounds = *slot;

	if (!bounds) {
		/* It is unknown meanwhile, which ends a circle. */
		*slot = bounds = gt_alloc(1, sizeof(*bounds));
		*bounds = unknown;
		*bounds = work_out(evaluator, name);
	}
	return *bounds;
}

static struct gt_bounds walk(struct gt_evaluator *evaluator, const struct gt_node *node)
{
	switch (node->kind) {
	case GT_NODE_NUMBER:
		return gt_exactly(node->number, NULL);
	case GT_NODE_NAME:
		return look_up(evaluator, node->name);
	case GT_NODE_OPERATOR:
		return apply(node->symbol, walk(evaluator, node->left),
			     walk(evaluator, node->right));
	default:
		return unknown;
	}
}

static struct gt_bounds evaluate_part(struct gt_evaluator *evaluator, const char *text,
				      size_t length)
{
	void **tree = gt_map_slot(&evaluator->trees, text, length);

	if (!*tree) {
		GT_AUTO_FREE char *formula = gt_strndup(text, length);

		*tree = gt_expression_parse(formula);
	}
	return *tree ? walk(evaluator, *tree) : unknown;
}

struct gt_bounds gt_evaluate(struct gt_evaluator *evaluator, const char *formula)
{
	return formula ? evaluate_part(evaluator, formula, strlen(formula)) : unknown;
}

enum gt_truth gt_evaluate_condition(struct gt_evaluator *evaluator, const char *condition,
				    struct gt_bounds *inputs)
{
	size_t sign = strcspn(condition, "<>");
	struct gt_bounds left = evaluate_part(evaluator, condition, sign);
	struct gt_bounds right =
		gt_evaluate(evaluator, condition[sign] ? condition + sign + 1 : NULL);
	const struct gt_bounds *less = condition[sign] == '<' ? &left : &right;
	const struct gt_bounds *more = condition[sign] == '<' ? &right : &left;

	add_inputs(inputs, &left);
	add_inputs(inputs, &right);
	if (less->high < more->low)
		return GT_TRUE;
	return less->low >= more->high ? GT_FALSE : GT_UNDECIDED;
}

void gt_evaluator_forget(struct gt_evaluator *evaluator)
{
	gt_map_free(&evaluator->known, free);
}

static void free_tree(void *tree)
{
	gt_expression_free(tree);
}

void gt_evaluator_free(struct gt_evaluator *evaluator)
{
	gt_evaluator_forget(evaluator);
	gt_map_free(&evaluator->trees, free_tree);
}

gt_number gt_fact(const struct gt_facts *facts, const char *formula)
{
	GT_AUTO(gt_evaluator_free) struct gt_evaluator evaluator = {.facts = facts};
	struct gt_bounds value = gt_evaluate(&evaluator, formula);

	return value.low == value.high ? value.low : NAN;
}

const char *gt_same_as(const struct gt_facts *facts, const char *name, gt_number *scale)
{
	const struct gt_yaml *pair = gt_yaml_child(gt_yaml_child(facts->data, "same_as"), name);

	*scale = pair ? gt_fact(facts, pair->children.items[1].text) : 1;
	return pair ? pair->children.items[0].text : NULL;
}
