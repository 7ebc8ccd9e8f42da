#include "metrics/formula.h"

#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "metrics/dimensions.h"
#include "metrics/recorded.h"

#define DEEPEST_CHAIN 32
#define MOST_NODES 100000
/* Of all the regroupings in a formula together, since each has a table of them. */
#define MOST_REGROUPED (16 * GT_MOST_INSTANCES)

struct compiler {
	struct gt_catalog *catalog;
	struct gt_formula *formula;
	const struct gt_metric *chain[DEEPEST_CHAIN];
	size_t chain_length, nodes_seen, regrouped;
	size_t gaps; /* what the run or the install lacks, of all that was compiled so far */
};

/* What is known of a compiled part of a formula. */
struct part {
	struct gt_shape shape;
	const char *summed; /* an input in it whose instances the run has summed */
	double scale;       /* for its sum, when the run read only some instances; else 0 */
	bool varies;        /* from one launch to the next */
};

bool gt_input_is_counter(const struct gt_input *input)
{
	return !input->metric || (input->metric->kind != GT_METRIC_CONSTANT &&
				  input->metric->kind != GT_METRIC_LAUNCH);
}

static void set_unsupported(struct gt_formula *formula, const char *why)
{
	formula->unsupported = true;
	if (!formula->why_unsupported)
		formula->why_unsupported = gt_strdup(why);
}

static void lower_state(struct gt_formula *formula, enum gt_state state, const char *why)
{
	if (state > formula->state) {
		formula->state = state;
		formula->why_state = why;
	}
}

static bool is_lacking(const struct gt_catalog *catalog, const struct gt_metric *counter)
{
	return !counter || (catalog->of_run ? !counter->recorded : counter->uninstalled);
}

static void note_unknown(const struct compiler *compiler)
{
	for (size_t i = compiler->chain_length; i--;)
		if (compiler->chain[i]->without)
			set_unsupported(compiler->formula, compiler->chain[i]->without);
}

static void make_input(struct compiler *compiler, struct gt_node *node,
		       const struct gt_metric *metric, struct part *part)
{
	struct gt_formula *formula = compiler->formula;
	size_t position = 0;

	while (position < formula->inputs.count &&
	       strcmp(formula->inputs.items[position].name, node->name) != 0)
		position++;
	if (position == formula->inputs.count)
		*GT_PUSH(formula->inputs) = (struct gt_input){gt_strdup(node->name), metric};
	node->kind = GT_NODE_INPUT;
	node->input = position;
	part->varies = !metric || metric->kind != GT_METRIC_CONSTANT;
	compiler->gaps += gt_input_is_counter(&formula->inputs.items[position]) &&
			  is_lacking(compiler->catalog, metric);
	if (!metric) {
		note_unknown(compiler);
		return;
	}
	part->shape = gt_shape_parse(metric->dimensions);
	part->summed = metric->summed ? metric->name : NULL;
	part->scale = metric->scale;
	if (metric->scale > 0)
		lower_state(formula, GT_ESTIMATED,
			    gt_catalog_block(compiler->catalog, metric->block)->why_short);
	formula->ratio |= metric->ratio;
	formula->qualifiers |= metric->qualifiers;
	if (metric->unsupported || metric->kind == GT_METRIC_PORTABLE)
		set_unsupported(formula, metric->unsupported);
}

static int resolve(struct compiler *compiler, struct gt_node **place, struct part *part);

static const char *origin_of(const struct gt_metric *metric)
{
	return metric->origin ? metric->origin : "the catalog";
}

static bool is_in_chain(const struct compiler *compiler, const struct gt_metric *metric)
{
	for (size_t i = 0; i < compiler->chain_length; i++)
		if (compiler->chain[i] == metric)
			return true;
	return false;
}

static int fail_too_involved(const struct gt_metric *metric)
{
	return gt_fail("%s: %s is too involved; the limits are %d levels and %d terms",
		       origin_of(metric), metric->name, DEEPEST_CHAIN, MOST_NODES);
}

static void add_part(struct gt_formula *formula, const struct gt_metric *metric, const char *text)
{
	GT_EACH(part, formula->parts)
		if (*part == metric)
			return;
	*GT_PUSH(formula->parts) = metric;
	*GT_PUSH(formula->texts) = text;
}

/* Puts `text`, a formula for `metric`, in the place of its name. */
static int expand(struct compiler *compiler, struct gt_node **place, const struct gt_metric *metric,
		  const char *text, struct part *part)
{
	if (is_in_chain(compiler, metric))
		return gt_fail("%s: %s is defined in terms of itself", origin_of(metric),
			       metric->name);
	if (compiler->chain_length == DEEPEST_CHAIN)
		return fail_too_involved(metric);

	struct gt_node *tree = gt_expression_parse(text);

	if (!tree)
		return gt_fail("%s: %s: %s", origin_of(metric), metric->name, gt_error());
	gt_expression_free(*place);
	*place = tree;
	compiler->chain[compiler->chain_length++] = metric;
	add_part(compiler->formula, metric, text);

	int failed = resolve(compiler, place, part);

	compiler->chain_length--;
	return failed;
}

/* Whether the run, or the install, has all that this formula for `metric` needs. */
static bool is_at_hand(struct compiler *compiler, const struct gt_metric *metric, const char *text)
{
	GT_AUTO(gt_formula_free) struct gt_formula formula = {0};
	struct compiler trial = *compiler;
	struct part part;

	trial.formula = &formula;

	bool whole = expand(&trial, &formula.root, metric, text, &part) == 0 &&
		     trial.gaps == compiler->gaps && !formula.unsupported;

	compiler->nodes_seen = trial.nodes_seen;
	return whole;
}

static const struct gt_fallback *choose_fallback(struct compiler *compiler,
						 const struct gt_metric *metric)
{
	const struct gt_catalog *catalog = compiler->catalog;

	if (!(catalog->of_run || catalog->of_install) || !metric->fallbacks.count ||
	    is_at_hand(compiler, metric, metric->formula))
		return NULL;
	GT_EACH(fallback, metric->fallbacks)
		if ((catalog->of_run || fallback->state < GT_SUSPECT) &&
		    is_at_hand(compiler, metric, fallback->formula))
			return fallback;
	return NULL;
}

static int resolve_name(struct compiler *compiler, struct gt_node **place, struct part *part)
{
	const struct gt_metric *metric = gt_catalog_find(compiler->catalog, (*place)->name);
	const struct gt_metric *other = gt_recorded_in_place_of(compiler->catalog, metric);

	if (other) {
		gt_set_text(&(*place)->name, other->name);
		make_input(compiler, *place, other, part);
		part->summed = other->dimensions ? NULL : metric->name;
		return 0;
	}
	if (!metric || !metric->formula || metric->unsupported) {
		make_input(compiler, *place, metric, part);
		return 0;
	}

	const struct gt_fallback *fallback = choose_fallback(compiler, metric);

	if (fallback)
		lower_state(compiler->formula, fallback->state, fallback->why);
	return expand(compiler, place, metric, fallback ? fallback->formula : metric->formula,
		      part);
}

/* A run may have X_max, or a way to it, and not the instances of X. Then reduce(X,max) is that. */
static void use_reduced_name(const struct compiler *compiler, struct gt_node *node)
{
	struct gt_catalog *catalog = compiler->catalog;

	if (!catalog->of_run || node->kind != GT_NODE_REDUCE || node->left->kind != GT_NODE_NAME)
		return;

	const struct gt_metric *base = gt_catalog_find(catalog, node->left->name);
	char *name = gt_format("%s_%s", node->left->name, gt_reduction_names[node->reduction]);
	const struct gt_metric *reduced = gt_map_get(catalog->by_name, name, strlen(name));

	if ((base && base->recorded && !base->summed) || !reduced ||
	    !(reduced->recorded || reduced->fallbacks.count) || is_in_chain(compiler, reduced)) {
		free(name);
		return;
	}
	gt_expression_free(node->left);
	*node = (struct gt_node){.kind = GT_NODE_NAME, .name = name};
}

/* Or it may have X[0], X[1] and so on, and perhaps not all of them. */
static void use_single_instances(const struct compiler *compiler, struct gt_node **place)
{
	const struct gt_node *node = *place;

	if (!compiler->catalog->of_run || node->kind != GT_NODE_REDUCE ||
	    node->reduction == GT_REDUCE_SUM || node->left->kind != GT_NODE_NAME)
		return;

	const struct gt_metric *base = gt_catalog_find(compiler->catalog, node->left->name);
	size_t count = 0;
	struct gt_node *tree = base && (!base->recorded || !base->dimensions)
				       ? gt_reduce_recorded_instances(compiler->catalog, base->name,
								      node->reduction, &count)
				       : NULL;

	if (!tree)
		return;

	const struct gt_block *block = gt_catalog_block(compiler->catalog, base->block);

	if (!block || count != gt_shape_size(block->dimensions))
		lower_state(compiler->formula, GT_ESTIMATED,
			    "it is over the instances that the run has, which may not be all");
	gt_expression_free(*place);
	*place = tree;
}

static void scale_up(struct gt_node **place, double scale)
{
	if (scale > 0)
		*place = gt_node_operator('*', *place, gt_node_number(scale));
}

static void need_instances(struct compiler *compiler, struct part *part)
{
	if (part->summed) {
		compiler->formula->lacks_instances = part->summed;
		compiler->gaps++;
	}
	part->summed = NULL;
}

static void apply_slice(struct compiler *compiler, const struct gt_node *node, struct part *part)
{
	size_t count = gt_shape_count(&part->shape);

	if (!part->summed && part->shape.count && node->last >= count) {
		GT_AUTO_FREE char *why = gt_format(
			"there is no instance %zu; they go from 0 to %zu", node->last, count - 1);

		set_unsupported(compiler->formula, why);
	}
	need_instances(compiler, part);
	part->scale = 0;
	part->shape = (struct gt_shape){1, {{"INSTANCE", node->last - node->first + 1}}};
}

static int apply_regrouping(struct compiler *compiler, struct gt_node *node, struct part *part)
{
	/* sum(X,16) names all of a block's instances, so a sum that the run has will do for it. */
	if (node->picks.count) {
		need_instances(compiler, part);
		part->scale = 0;
	}
	compiler->regrouped += gt_shape_count(&part->shape);
	if (compiler->regrouped > MOST_REGROUPED)
		return fail_too_involved(compiler->chain[0]);
	if (gt_shape_regroup(&part->shape, node) && !compiler->formula->lacks_instances)
		set_unsupported(compiler->formula, gt_error());
	return 0;
}

static int resolve_operator(struct compiler *compiler, struct gt_node *node, struct part *part)
{
	struct part right;

	if (resolve(compiler, &node->right, &right))
		return -1;

	size_t left_count = gt_shape_count(&part->shape),
	       right_count = gt_shape_count(&right.shape);

	if (left_count != right_count && left_count > 1 && right_count > 1) {
		GT_AUTO_FREE char *why =
			gt_format("its formula joins %zu instances with %zu; reduce one side",
				  left_count, right_count);

		set_unsupported(compiler->formula, why);
	}
	compiler->formula->ratio |= node->symbol == '/' && right.varies;
	compiler->formula->averaged |= node->symbol == '/' && right_count > 1;
	part->varies |= right.varies;
	part->summed = part->summed ? part->summed : right.summed;
	part->scale = part->scale > 0 ? part->scale : right.scale;
	if (right_count > left_count)
		part->shape = right.shape;
	return 0;
}

static int resolve(struct compiler *compiler, struct gt_node **place, struct part *part)
{
	*part = (struct part){0};
	if (++compiler->nodes_seen > MOST_NODES)
		return fail_too_involved(compiler->chain[0]);
	use_reduced_name(compiler, *place);
	use_single_instances(compiler, place);

	struct gt_node *node = *place;

	if (node->kind == GT_NODE_NUMBER)
		return 0;
	if (node->kind == GT_NODE_NAME)
		return resolve_name(compiler, place, part);
	if (resolve(compiler, &node->left, part))
		return -1;
	if (node->kind == GT_NODE_OPERATOR)
		return resolve_operator(compiler, node, part);
	if (node->kind == GT_NODE_REGROUP)
		return apply_regrouping(compiler, node, part);
	if (node->kind == GT_NODE_SLICE) {
		apply_slice(compiler, node, part);
		return 0;
	}
	if (node->reduction == GT_REDUCE_SUM)
		scale_up(place, part->scale);
	else
		need_instances(compiler, part);
	*part = (struct part){.varies = part->varies};
	return 0;
}

int gt_formula_compile(struct gt_formula *formula, struct gt_catalog *catalog, const char *name)
{
	struct compiler compiler = {.catalog = catalog, .formula = formula};
	struct part part;

	*formula = (struct gt_formula){.root = gt_alloc(1, sizeof(*formula->root))};
	formula->root->kind = GT_NODE_NAME;
	formula->root->name = gt_strdup(name);
	if (resolve(&compiler, &formula->root, &part))
		return -1;
	if (!formula->averaged)
		scale_up(&formula->root, part.scale);
	return 0;
}

void gt_formula_free(struct gt_formula *formula)
{
	GT_EACH(input, formula->inputs)
		free(input->name);
	free(formula->inputs.items);
	free(formula->parts.items);
	free(formula->texts.items);
	free(formula->why_unsupported);
	gt_expression_free(formula->root);
	*formula = (struct gt_formula){0};
}

/* A value that another tool worked out is of the same nature as its formula. */
static void inherit_from_formula(struct gt_catalog *catalog, struct gt_metric *metric)
{
	struct gt_formula formula;

	catalog->of_run = false;
	if (gt_formula_compile(&formula, catalog, metric->name) == 0) {
		metric->ratio |= formula.ratio;
		metric->qualifiers |= formula.qualifiers;
	}
	gt_formula_free(&formula);
}

static double scale_of(const struct gt_block *block, const struct gt_counter *counter)
{
	if (!block || !block->why_short)
		return 0;

	size_t all = gt_shape_size(block->dimensions), read = gt_shape_size(counter->dimensions);

	return read > 1 && read < all ? (double)all / (double)read : 0;
}

void gt_catalog_record(struct gt_catalog *catalog, const struct gt_counter *counter)
{
	struct gt_metric *metric = gt_catalog_find(catalog, counter->name);

	if (!metric)
		metric = gt_catalog_define(catalog, counter->name, GT_METRIC_COUNTER);
	if (metric->formula)
		inherit_from_formula(catalog, metric);
	metric->ratio |= counter->ratio;
	metric->scale = scale_of(gt_catalog_block(catalog, metric->block), counter);
	metric->kind = GT_METRIC_COUNTER;
	metric->recorded = catalog->of_run = true;
	metric->summed = !counter->dimensions && gt_shape_size(metric->dimensions) > 1;
	gt_set_text(&metric->dimensions, counter->dimensions);
	gt_set_text(&metric->formula, NULL);
	gt_set_text(&metric->unsupported, NULL);
	if (!metric->unit)
		gt_set_text(&metric->unit, counter->unit);
}
