#include "unit.h"

#include <math.h>

#include "analysis/median.h"

static int ascending(const void *left, const void *right)
{
	return (*(const int64_t *)left > *(const int64_t *)right) -
	       (*(const int64_t *)left < *(const int64_t *)right);
}

static gt_number add_series(struct gt_medians *medians, size_t series, size_t count, uint64_t *seed)
{
	int64_t *values = gt_alloc(count, sizeof(*values));
	uint64_t spread = UINT64_C(1) << next_random(seed) % 40;

	for (size_t i = 0; i < count; i++) {
		values[i] = i == 7 ? INT64_MAX : (int64_t)(next_random(seed) % spread);
		gt_medians_add(medians, series, values[i], 1);
	}
	qsort(values, count, sizeof(*values), ascending);

	gt_number median =
		((gt_number)values[(count - 1) >> 1] + (gt_number)values[count >> 1]) / 2;

	free(values);
	return median;
}

TEST(agrees_with_sorting_also_past_the_spill)
{
	struct gt_medians medians = {0};
	gt_number expected[300];
	uint64_t seed = 7;

	for (size_t series = 1; series < GT_COUNT(expected); series++)
		expected[series] =
			add_series(&medians, series, series == 150 ? 1100000 : series, &seed);
	assert_non_null(medians.spill);
	assert_int_equal(gt_medians_solve(&medians), 0);
	assert_true(isnan(gt_medians_get(&medians, 0)));
	for (size_t series = 1; series < GT_COUNT(expected); series++)
		assert_true(gt_medians_get(&medians, series) == expected[series]);
	gt_medians_free(&medians);
}

RUN_TESTS(CASE(agrees_with_sorting_also_past_the_spill))
