/* What another profiler's file may hold in place of a counter that a formula asks for. */
#ifndef GT_METRICS_RECORDED_H
#define GT_METRICS_RECORDED_H

#include "metrics/catalog.h"
#include "metrics/expression.h"

/* X_sum for X, or X_ACCUM for accumulate(X,HIGH_RES), if the run has only that. Else NULL. */
const struct gt_metric *gt_recorded_in_place_of(const struct gt_catalog *catalog,
						const struct gt_metric *counter);

/*
 * The mean, least or most of X[0], X[1] and so on, as a tree, if the run has several of those as
 * counters of their own. Else NULL. `count` is set to how many there are.
 */
struct gt_node *gt_reduce_recorded_instances(const struct gt_catalog *catalog, const char *name,
					     enum gt_reduction reduction, size_t *count);

#endif
