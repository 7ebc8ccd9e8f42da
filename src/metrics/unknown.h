/* Refuses a metric that nothing knows. */
#ifndef GT_METRICS_UNKNOWN_H
#define GT_METRICS_UNKNOWN_H

#include "base/text.h"
#include "metrics/catalog.h"

/*
 * Fails, with the nearest names, on one that is in no catalog and not in `known`. A catalog that
 * could not be opened, and is NULL, may have any.
 */
int gt_check_metrics(const struct gt_strings *names, const struct gt_catalogs *catalogs,
		     const struct gt_strings *known);

#endif
