/* The two clocks, in nanoseconds. */
#ifndef GT_BASE_SHARED_CLOCK_H
#define GT_BASE_SHARED_CLOCK_H

#include <stdint.h>
#include <time.h>

#define GT_NS_PER_MS INT64_C(1000000)
#define GT_NS_PER_S INT64_C(1000000000)

static inline int64_t gt_clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * GT_NS_PER_S + now.tv_nsec;
}

/* For deadlines. */
static inline int64_t gt_now_ns(void)
{
	return gt_clock_ns(CLOCK_MONOTONIC);
}

/* The clock that launches and samples are on. */
static inline int64_t gt_real_now_ns(void)
{
	return gt_clock_ns(CLOCK_REALTIME);
}

/* When this machine started, on that clock. */
static inline int64_t gt_boot_ns(void)
{
	return gt_real_now_ns() - gt_clock_ns(CLOCK_BOOTTIME);
}

#endif
