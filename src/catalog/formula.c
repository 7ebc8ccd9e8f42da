#include "catalog/formula.h"

#include <string.h>

#define DEEPEST_CHAIN 32
#define MOST_NAMES 100000

struct compiler {
	struct gt_catalog *catalog;
	struct gt_formula *formula;
	const struct gt_metric *chain[DEEPEST_CHAIN];
	size_t chain_length, names_seen;
};

bool gt_input_is_counter(const struct gt_input *input)
{
	return !input->metric || (input->metric->kind != GT_METRIC_CONSTANT &&
				  input->metric->kind != GT_METRIC_LAUNCH);
}

static void make_input(struct gt_formula *formula, struct gt_node *node,
		       const struct gt_metric *metric)
{
	size_t position = 0;

	while (position < formula->inputs.count &&
	       strcmp(formula->inputs.items[position].name, node->name) != 0)
		position++;
	if (position == formula->inputs.count)
		*GT_PUSH(formula->inputs) = (struct gt_input){gt_strdup(node->name), metric};
	node->kind = GT_NODE_INPUT;
	node->input = position;
	if (!metric)
		return;
	formula->ratio |= metric->ratio;
	if (metric->unsupported || metric->kind == GT_METRIC_PORTABLE) {
		formula->unsupported = true;
		if (!formula->why_unsupported)
			formula->why_unsupported = metric->unsupported;
	}
}

static int resolve(struct compiler *compiler, struct gt_node **place);

static int substitute(struct compiler *compiler, struct gt_node **place,
		      const struct gt_metric *metric)
{
	const char *origin = metric->origin ? metric->origin : "the catalog";

	for (size_t i = 0; i < compiler->chain_length; i++)
		if (compiler->chain[i] == metric)
			return gt_fail("%s: %s is defined in terms of itself", origin,
				       metric->name);
	if (compiler->chain_length == DEEPEST_CHAIN || compiler->names_seen > MOST_NAMES)
		return gt_fail("%s: %s is too involved; the limits are %d levels and %d names",
			       origin, metric->name, DEEPEST_CHAIN, MOST_NAMES);

	struct gt_node *tree = gt_expression_parse(metric->formula);

	if (!tree)
		return gt_fail("%s: %s: %s", origin, metric->name, gt_error());
	gt_expression_free(*place);
	*place = tree;
	compiler->chain[compiler->chain_length++] = metric;

	int failed = resolve(compiler, place);

	compiler->chain_length--;
	return failed;
}

static bool varies(const struct gt_formula *formula, const struct gt_node *node)
{
	if (!node)
		return false;
	if (node->kind != GT_NODE_INPUT)
		return varies(formula, node->left) || varies(formula, node->right);

	const struct gt_metric *metric = formula->inputs.items[node->input].metric;

	return !metric || metric->kind != GT_METRIC_CONSTANT;
}

static int resolve(struct compiler *compiler, struct gt_node **place)
{
	struct gt_node *node = *place;

	if (!node)
		return 0;
	if (node->kind == GT_NODE_NAME) {
		const struct gt_metric *metric = gt_catalog_find(compiler->catalog, node->name);

		compiler->names_seen++;
		if (metric && metric->formula && !metric->unsupported)
			return substitute(compiler, place, metric);
		make_input(compiler->formula, node, metric);
		return 0;
	}
	if (resolve(compiler, &node->left) || resolve(compiler, &node->right))
		return -1;
	if (node->symbol == '/' && varies(compiler->formula, node->right))
		compiler->formula->ratio = true;
	return 0;
}

int gt_formula_compile(struct gt_formula *formula, struct gt_catalog *catalog, const char *name)
{
	struct compiler compiler = {.catalog = catalog, .formula = formula};

	*formula = (struct gt_formula){.root = gt_alloc(1, sizeof(*formula->root))};
	formula->root->kind = GT_NODE_NAME;
	formula->root->name = gt_strdup(name);
	return resolve(&compiler, &formula->root);
}

void gt_formula_free(struct gt_formula *formula)
{
	GT_EACH(input, formula->inputs)
		free(input->name);
	free(formula->inputs.items);
	gt_expression_free(formula->root);
	*formula = (struct gt_formula){0};
}
