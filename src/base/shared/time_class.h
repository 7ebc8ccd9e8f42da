/*
 * Launches of one kernel that take about as long do about the same work. Collectors, the sampler
 * and reports all sort them into these classes.
 */
#ifndef GT_BASE_SHARED_TIME_CLASS_H
#define GT_BASE_SHARED_TIME_CLASS_H

#include <stdint.h>

#define GT_TIME_CLASS_COUNT 64
/* Added to a duration before it is compared, since short launches jitter by about this much. */
#define GT_JITTER_NS 3000

/* Two classes to each doubling. Run files store these numbers. */
static inline int gt_time_class(int64_t ns)
{
	uint64_t steps = (uint64_t)(ns > 0 ? ns : 0) / (GT_JITTER_NS / 10) + 10;
	int doublings = 63 - __builtin_clzll(steps);
	int is_upper = steps << (63 - doublings) >> 56 >= 181; /* 128 times the root of 2 */
	int class = 2 * doublings + is_upper - 6;

	return class < GT_TIME_CLASS_COUNT ? class : GT_TIME_CLASS_COUNT - 1;
}

#endif
