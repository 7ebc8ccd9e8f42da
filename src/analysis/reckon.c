#include "analysis/reckon.h"

#include <math.h>
#include <string.h>

#include "analysis/facts.h"
#include "catalog/expression.h"

static const struct gt_bounds unknown = {.high = INFINITY};

static struct gt_bounds exactly(gt_number value, const char *unit)
{
	return value >= 0 ? (struct gt_bounds){.low = value, .high = value, .unit = unit} : unknown;
}

static void add_inputs(struct gt_bounds *to, const struct gt_bounds *from)
{
	to->state = from->state > to->state ? from->state : to->state;
	to->wanted |= from->wanted;
}

static gt_number volume(const uint64_t size[3])
{
	return size[0] ? (gt_number)size[0] * (gt_number)size[1] * (gt_number)size[2] : NAN;
}

static bool find_row_fact(const struct gt_row *row, const char *name, struct gt_bounds *found)
{
	const struct {
		const char *name;
		gt_number value;
		const char *unit;
	} facts[] = {
		{"time", row->time.state < GT_SUSPECT ? row->time.median : NAN, "ns"},
		{"launches", row->launches, NULL},
		{"launches_in_graphs", row->launches_in_graphs, NULL},
		{"work_items", volume(row->work_items), NULL},
		{"group_size", volume(row->group_size), NULL},
		{"registers", row->registers, NULL},
		{"shared_bytes", row->shared_bytes, "bytes"},
		{"scratch_bytes", row->scratch_bytes, "bytes"},
	};

	for (size_t i = 0; i < GT_COUNT(facts); i++) {
		if (gt_same(facts[i].name, name)) {
			*found = exactly(facts[i].value, facts[i].unit);
			return true;
		}
	}
	return false;
}

/* A ratio with nothing to divide by, such as the bytes for each of no loads, accuses nobody. */
static struct gt_bounds of_metric(const struct gt_value *value, size_t position)
{
	struct gt_bounds bounds =
		exactly(value->state == GT_UNDEFINED ? 0 : value->value, value->unit);

	if (value->state < GT_UNDEFINED)
		bounds.state = value->state;
	else if (value->state == GT_SUSPECT || value->state == GT_NOT_COLLECTED)
		bounds = (struct gt_bounds){.high = INFINITY, .wanted = UINT64_C(1) << position};
	return bounds;
}

static const struct gt_yaml *find_quantity(const struct gt_reckoner *reckoner, const char *name)
{
	const char *chip = reckoner->run->sources.items[reckoner->row->source].chip;
	const struct gt_yaml *found = NULL;

	GT_EACH(section, reckoner->sections->children) {
		const struct gt_yaml *chips = gt_yaml_child(section, "chips");
		const struct gt_yaml *quantity =
			gt_yaml_child(gt_yaml_child(section, "quantities"), name);

		if (quantity && (!chips || gt_matches_any(chips, chip) ||
				 gt_matches_any(chips, reckoner->row->device->arch)))
			found = quantity;
	}
	return found;
}

static struct gt_bounds choose(struct gt_reckoner *reckoner, const struct gt_yaml *list)
{
	struct gt_bounds result = gt_reckon(reckoner, list->children.items[0].text);
	gt_number (*pick)(gt_number, gt_number) = gt_same(list->key, "most") ? fmaxl : fminl;
	bool first = gt_same(list->key, "first");

	for (size_t i = 1; i < list->children.count && !(first && result.low == result.high); i++) {
		struct gt_bounds next = gt_reckon(reckoner, list->children.items[i].text);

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

static struct gt_bounds of_quantity(struct gt_reckoner *reckoner, const struct gt_yaml *quantity)
{
	if (quantity->text)
		return gt_reckon(reckoner, quantity->text);

	const struct gt_yaml *how = quantity->children.items;
	struct gt_bounds bounds =
		how->text ? gt_reckon(reckoner, how->text) : choose(reckoner, how);
	const char *rounding = gt_yaml_text(quantity, "round");

	if (rounding) {
		bounds.low = gt_same(rounding, "up") ? ceill(bounds.low) : floorl(bounds.low);
		bounds.high = gt_same(rounding, "up") ? ceill(bounds.high) : floorl(bounds.high);
	}
	bounds.unit = gt_yaml_text(quantity, "unit");
	return bounds;
}

static struct gt_bounds work_out(struct gt_reckoner *reckoner, const char *name)
{
	const char *property = gt_pairs_get(&reckoner->row->device->properties, name);
	gt_number number = property ? strtold(property, NULL) : 0;
	struct gt_bounds bounds;

	if (find_row_fact(reckoner->row, name, &bounds))
		return bounds;
	for (size_t i = 0; reckoner->values && i < reckoner->metrics->children.count; i++)
		if (gt_same(reckoner->metrics->children.items[i].text, name))
			return of_metric(&reckoner->values[i], i);
	/* Drivers give 0 for a size or clock that they do not know. */
	if (number > 0 && isfinite(number))
		return exactly(number, NULL);

	const struct gt_yaml *quantity = find_quantity(reckoner, name);

	return quantity ? of_quantity(reckoner, quantity) : unknown;
}

static struct gt_bounds look_up(struct gt_reckoner *reckoner, const char *name)
{
	void **slot = gt_map_slot(&reckoner->known, name, strlen(name));
	struct gt_bounds *bounds = *slot;

	if (!bounds) {
		/* It is unknown meanwhile, which ends a circle. */
		*slot = bounds = gt_alloc(1, sizeof(*bounds));
		*bounds = unknown;
		*bounds = work_out(reckoner, name);
	}
	return *bounds;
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

static struct gt_bounds evaluate(struct gt_reckoner *reckoner, const struct gt_node *node)
{
	switch (node->kind) {
	case GT_NODE_NUMBER:
		return exactly(node->number, NULL);
	case GT_NODE_NAME:
		return look_up(reckoner, node->name);
	case GT_NODE_OPERATOR:
		return apply(node->symbol, evaluate(reckoner, node->left),
			     evaluate(reckoner, node->right));
	default:
		return unknown;
	}
}

static struct gt_bounds reckon_part(struct gt_reckoner *reckoner, const char *text, size_t length)
{
	void **tree = gt_map_slot(&reckoner->trees, text, length);

	if (!*tree) {
		char *formula = gt_strndup(text, length);

		*tree = gt_expression_parse(formula);
		free(formula);
	}
	return *tree ? evaluate(reckoner, *tree) : unknown;
}

struct gt_bounds gt_reckon(struct gt_reckoner *reckoner, const char *formula)
{
	return formula ? reckon_part(reckoner, formula, strlen(formula)) : unknown;
}

enum gt_truth gt_reckon_condition(struct gt_reckoner *reckoner, const char *condition,
				  struct gt_bounds *inputs)
{
	size_t sign = strcspn(condition, "<>");
	struct gt_bounds left = reckon_part(reckoner, condition, sign);
	struct gt_bounds right = gt_reckon(reckoner, condition[sign] ? condition + sign + 1 : NULL);
	const struct gt_bounds *less = condition[sign] == '<' ? &left : &right;
	const struct gt_bounds *more = condition[sign] == '<' ? &right : &left;

	add_inputs(inputs, &left);
	add_inputs(inputs, &right);
	return less->high < more->low ? GT_TRUE : less->low >= more->high ? GT_FALSE : GT_UNDECIDED;
}

void gt_reckoner_init(struct gt_reckoner *reckoner, const struct gt_run *run,
		      const struct gt_yaml *data)
{
	*reckoner = (struct gt_reckoner){.run = run,
					 .metrics = gt_yaml_child(data, "metrics"),
					 .sections = gt_yaml_child(data, "sections")};
}

void gt_reckoner_set_row(struct gt_reckoner *reckoner, const struct gt_row *row,
			 const struct gt_value *values)
{
	gt_map_free(&reckoner->known, free);
	reckoner->row = row;
	reckoner->values = values;
}

static void free_tree(void *tree)
{
	gt_expression_free(tree);
}

void gt_reckoner_free(struct gt_reckoner *reckoner)
{
	gt_map_free(&reckoner->known, free);
	gt_map_free(&reckoner->trees, free_tree);
}
