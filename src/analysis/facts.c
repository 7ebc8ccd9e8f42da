#include "analysis/facts.h"

#include <fnmatch.h>
#include <math.h>

#include "catalog/expression.h"
#include "core/data.h"

#define DEEPEST 16

int gt_data_yaml(struct gt_yaml *root, const char *path)
{
	const struct gt_data_file *file = gt_data_find(path);

	return gt_yaml_parse(root, file->text, (size_t)(file->end - file->text), file->path);
}

int gt_facts_init(struct gt_facts *facts, const struct gt_device *device,
		  const struct gt_source *source)
{
	*facts = (struct gt_facts){.device = device,
				   .backend = source->backend,
				   .chip = device->arch && !source->chip ? device->arch
									 : source->chip};
	return gt_data_yaml(&facts->data, "known/devices.yaml");
}

void gt_facts_free(struct gt_facts *facts)
{
	gt_yaml_free(&facts->data);
}

bool gt_matches_any(const struct gt_yaml *patterns, const char *name)
{
	if (patterns && name)
		GT_EACH(pattern, patterns->children)
			if (pattern->text && fnmatch(pattern->text, name, FNM_NOESCAPE) == 0)
				return true;
	return false;
}

static const struct gt_yaml *find_in_sections(const struct gt_facts *facts, const char *name)
{
	const struct gt_yaml *found = NULL;

	GT_EACH(section, gt_yaml_child(&facts->data, "sections")->children) {
		const struct gt_yaml *chips = gt_yaml_child(section, "chips");
		const struct gt_yaml *backends = gt_yaml_child(section, "backends");
		const struct gt_yaml *vendors = gt_yaml_child(section, "vendors");
		const struct gt_yaml *modes = gt_yaml_child(section, "modes");
		const struct gt_yaml *fact = gt_yaml_child(gt_yaml_child(section, "facts"), name);

		if (fact &&
		    (!chips || gt_matches_any(chips, facts->chip) ||
		     gt_matches_any(chips, facts->device->arch)) &&
		    (!vendors || gt_matches_any(vendors, facts->device->vendor)) &&
		    (!modes || gt_matches_any(modes, facts->mode)) &&
		    (!backends || gt_matches_any(backends, facts->backend)))
			found = fact;
	}
	return found;
}

static gt_number evaluate(const struct gt_facts *facts, const char *formula, int depth);

static gt_number look_up(const struct gt_facts *facts, const char *name, int depth)
{
	const char *own = facts->own ? gt_pairs_get(facts->own, name) : NULL;
	const char *property = gt_pairs_get(&facts->device->properties, name);
	char *end = NULL;
	gt_number value = property ? strtold(property, &end) : NAN;

	if (own)
		return evaluate(facts, own, depth);
	/* Drivers give 0 for a size or clock that they do not know. */
	if (end && isfinite(value) && value > 0 && !*end)
		return value;

	const struct gt_yaml *fact = find_in_sections(facts, name);

	value = fact ? evaluate(facts, fact->text, depth) : NAN;
	for (size_t i = 0; fact && i < fact->children.count && isnan(value); i++)
		value = evaluate(facts, fact->children.items[i].text, depth);
	return value;
}

static gt_number value_of(const struct gt_facts *facts, const struct gt_node *node, int depth)
{
	if (node->kind == GT_NODE_NUMBER)
		return node->number;
	if (node->kind == GT_NODE_NAME)
		return look_up(facts, node->name, depth + 1);
	if (node->kind != GT_NODE_OPERATOR)
		return NAN;

	gt_number left = value_of(facts, node->left, depth);
	gt_number right = value_of(facts, node->right, depth);

	return gt_apply_operator(node->symbol, left, right);
}

static gt_number evaluate(const struct gt_facts *facts, const char *formula, int depth)
{
	struct gt_node *root = formula && depth < DEEPEST ? gt_expression_parse(formula) : NULL;
	gt_number value = root ? value_of(facts, root, depth) : NAN;

	gt_expression_free(root);
	return value;
}

gt_number gt_fact(const struct gt_facts *facts, const char *formula)
{
	return evaluate(facts, formula, 0);
}

const char *gt_same_as(const struct gt_facts *facts, const char *name, gt_number *scale)
{
	const struct gt_yaml *pair = gt_yaml_child(gt_yaml_child(&facts->data, "same_as"), name);

	*scale = pair ? gt_fact(facts, pair->children.items[1].text) : 1;
	return pair ? pair->children.items[0].text : NULL;
}
