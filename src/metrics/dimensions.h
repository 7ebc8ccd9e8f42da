/* The dimensions of a counter's instances, and the ways in which formulas regroup them. */
#ifndef GT_METRICS_DIMENSIONS_H
#define GT_METRICS_DIMENSIONS_H

#include "metrics/expression.h"

#define GT_MOST_DIMENSIONS 8

/* Slowest first. Zeroed memory is a single value. */
struct gt_shape {
	size_t count;
	struct gt_dimension {
		char name[32];
		size_t extent;
	} dimensions[GT_MOST_DIMENSIONS];
};

/* From "XCC=8 INSTANCE=16". NULL, or text that makes no sense, gives a single value. */
struct gt_shape gt_shape_parse(const char *dimensions);
size_t gt_shape_count(const struct gt_shape *shape);
size_t gt_shape_size(const char *dimensions);

/*
 * Works out where a regrouping node sends each instance, and turns `shape` from its operand's
 * into its own. Fails when it asks for an instance that is not there.
 */
int gt_shape_regroup(struct gt_shape *shape, struct gt_node *node);

#endif
