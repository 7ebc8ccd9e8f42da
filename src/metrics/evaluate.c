/* The arithmetic of formulas, element by element over a counter's instances. */
#include <math.h>

#include "metrics/formula.h"

static struct gt_vector single(gt_number value)
{
	return (struct gt_vector){1, value, NULL};
}

static gt_number apply_operator(char symbol, gt_number left, gt_number right)
{
	switch (symbol) {
	case '+':
		return left + right;
	case '-':
		return left - right;
	case '*':
		return left * right;
	case GT_LESSER:
		return isnan(right) || right < left ? right : left;
	case GT_GREATER:
		return isnan(right) || right > left ? right : left;
	default:
		return right == 0 ? NAN : left / right;
	}
}

static struct gt_vector combine(char symbol, const struct gt_vector *left,
				const struct gt_vector *right)
{
	if (left->count == 1 && right->count == 1)
		return single(apply_operator(symbol, left->single, right->single));
	if (left->count != right->count && left->count != 1 && right->count != 1)
		return single(NAN);

	struct gt_vector result = gt_vector_make(left->count == 1 ? right->count : left->count);

	for (size_t i = 0; i < result.count; i++)
		gt_vector_items(&result)[i] =
			apply_operator(symbol, gt_vector_at(left, i), gt_vector_at(right, i));
	return result;
}

static gt_number fold(gt_number so_far, gt_number item, enum gt_reduction reduction)
{
	if (reduction == GT_REDUCE_SUM || reduction == GT_REDUCE_AVERAGE)
		return so_far + item;
	return isnan(item) || (reduction == GT_REDUCE_MIN ? item < so_far : item > so_far) ? item
											   : so_far;
}

static gt_number reduce(const struct gt_vector *vector, enum gt_reduction reduction)
{
	gt_number result = vector->count ? gt_vector_at(vector, 0) : NAN;

	for (size_t i = 1; i < vector->count; i++)
		result = fold(result, gt_vector_at(vector, i), reduction);
	return reduction == GT_REDUCE_AVERAGE ? result / (gt_number)vector->count : result;
}

static struct gt_vector slice(const struct gt_vector *vector, const struct gt_node *node)
{
	if (node->last >= vector->count)
		return single(NAN);

	struct gt_vector result = gt_vector_make(node->last - node->first + 1);

	for (size_t i = 0; i < result.count; i++)
		gt_vector_items(&result)[i] = gt_vector_at(vector, node->first + i);
	return result;
}

static struct gt_vector regroup(const struct gt_vector *vector, const struct gt_node *node)
{
	if (vector->count != node->targets.count)
		return single(NAN);

	struct gt_vector result = gt_vector_make(node->target_count);
	gt_number *items = gt_vector_items(&result);
	GT_AUTO_FREE size_t *members = gt_alloc(result.count, sizeof(*members));

	for (size_t i = 0; i < vector->count; i++) {
		size_t target = node->targets.items[i];
		gt_number item = gt_vector_at(vector, i);

		if (target != GT_DROPPED)
			items[target] = members[target]++
						? fold(items[target], item, node->reduction)
						: item;
	}
	for (size_t i = 0; node->reduction == GT_REDUCE_AVERAGE && i < result.count; i++)
		items[i] /= (gt_number)members[i];
	return result;
}

static struct gt_vector evaluate(const struct gt_node *node, const struct gt_vector *inputs)
{
	if (node->kind == GT_NODE_NUMBER)
		return single(node->number);
	if (node->kind == GT_NODE_INPUT && inputs[node->input].count == 1)
		return inputs[node->input];
	if (node->kind == GT_NODE_INPUT) {
		struct gt_vector one = single(1);

		return combine('*', &inputs[node->input], &one);
	}

	struct gt_vector left = evaluate(node->left, inputs), result;

	if (node->kind == GT_NODE_REDUCE) {
		result = single(reduce(&left, node->reduction));
	} else if (node->kind == GT_NODE_SLICE) {
		result = slice(&left, node);
	} else if (node->kind == GT_NODE_REGROUP) {
		result = regroup(&left, node);
	} else {
		struct gt_vector right = evaluate(node->right, inputs);

		result = combine(node->symbol, &left, &right);
		gt_vector_free(&right);
	}
	gt_vector_free(&left);
	return result;
}

gt_number gt_formula_evaluate(const struct gt_formula *formula, const struct gt_vector *inputs)
{
	struct gt_vector result = evaluate(formula->root, inputs);
	gt_number value = reduce(&result, formula->averaged ? GT_REDUCE_AVERAGE : GT_REDUCE_SUM);

	gt_vector_free(&result);
	return isfinite(value) ? value : NAN;
}
