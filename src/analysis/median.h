/*
 * Exact medians of many series at once. Memory grows with the series and not with their lengths:
 * the values go to a temporary file, which is read a few times.
 */
#ifndef GT_ANALYSIS_MEDIAN_H
#define GT_ANALYSIS_MEDIAN_H

#include <stdbool.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/units.h"

struct gt_median_item {
	uint32_t series, times;
	int64_t value;
};

/* Zeroed memory has no series. */
struct gt_medians {
	GT_ARRAY(struct gt_median_series) series;
	GT_ARRAY(struct gt_median_item) items;
	FILE *spill;
	bool cannot_spill;
};

/* Series are numbered from 0. Values must not be negative. */
void gt_medians_add(struct gt_medians *medians, size_t series, int64_t value, int64_t times);
int gt_medians_solve(struct gt_medians *medians);
/* Once solved. NAN for a series with no values. */
gt_number gt_medians_get(const struct gt_medians *medians, size_t position);
void gt_medians_free(struct gt_medians *medians);

#endif
