/* The text of a formula as a tree. docs/metrics.md has the grammar. */
#ifndef GT_METRICS_EXPRESSION_H
#define GT_METRICS_EXPRESSION_H

#include <stddef.h>

#include "base/memory.h"
#include "base/units.h"

#define GT_EXPRESSION_DEEPEST 256
#define GT_MOST_INSTANCES 65536
#define GT_DROPPED SIZE_MAX
/* Operators that no text has. */
#define GT_LESSER '<'
#define GT_GREATER '>'

enum gt_node_kind {
	GT_NODE_NUMBER,
	GT_NODE_NAME,
	GT_NODE_INPUT,
	GT_NODE_OPERATOR,
	GT_NODE_REDUCE,  /* all instances to one value */
	GT_NODE_SLICE,   /* X[3], X[0-7] */
	GT_NODE_REGROUP, /* select(), reduce() over some dimensions, and the X of sum(X,16) */
};
enum gt_reduction {
	GT_REDUCE_SUM,
	GT_REDUCE_AVERAGE,
	GT_REDUCE_MIN,
	GT_REDUCE_MAX,
	GT_REDUCTION_COUNT
};

extern const char *const gt_reduction_names[GT_REDUCTION_COUNT];

/* A dimension, without DIMENSION_, and the positions to keep. With none it is folded away. */
struct gt_pick {
	const char *dimension;
	GT_ARRAY(size_t) positions;
};

struct gt_node {
	enum gt_node_kind kind;
	gt_number number;
	char *name;   /* accumulate(X,HIGH_RES) is a name too, spelt just so */
	size_t input; /* a name becomes an input when its formula is compiled */
	char symbol;  /* of an operator */
	enum gt_reduction reduction;
	size_t first, last; /* of a slice */
	GT_ARRAY(struct gt_pick) picks;
	/* Filled by compiling: where a regrouping sends each instance, or GT_DROPPED. */
	GT_ARRAY(size_t) targets;
	size_t target_count;
	struct gt_node *left, *right;
};

/* NULL on a syntax error. */
struct gt_node *gt_expression_parse(const char *text);
struct gt_node *gt_node_number(gt_number number);
/* Takes both operands. */
struct gt_node *gt_node_operator(char symbol, struct gt_node *left, struct gt_node *right);
void gt_expression_free(struct gt_node *node);

#endif
