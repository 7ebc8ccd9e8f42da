/* The text of a formula as a tree: numbers, names, + - * /, brackets, and reduce(x, sum). */
#ifndef GT_CATALOG_EXPRESSION_H
#define GT_CATALOG_EXPRESSION_H

#include <stddef.h>

#include "core/units.h"

#define GT_EXPRESSION_DEEPEST 256

enum gt_node_kind {
	GT_NODE_NUMBER,
	GT_NODE_NAME,
	GT_NODE_INPUT,
	GT_NODE_OPERATOR,
	GT_NODE_REDUCE
};
enum gt_reduction {
	GT_REDUCE_SUM,
	GT_REDUCE_AVERAGE,
	GT_REDUCE_MIN,
	GT_REDUCE_MAX
};

struct gt_node {
	enum gt_node_kind kind;
	gt_number number;
	char *name;
	size_t input; /* a name becomes an input when its formula is compiled */
	char symbol;  /* of an operator */
	enum gt_reduction reduction;
	struct gt_node *left, *right;
};

/* NULL on a syntax error. */
struct gt_node *gt_expression_parse(const char *text);
void gt_expression_free(struct gt_node *node);

#endif
