/* A token bucket: something costly may be done freely at first, and then at a steady rate. */
#ifndef GT_GUEST_ALLOWANCE_H
#define GT_GUEST_ALLOWANCE_H

#include <stdbool.h>

#include "base/shared/clock.h"

/* Start with the first two fields. A race between threads only makes it slightly generous. */
struct gt_allowance {
	int64_t burst, every_ns;
	int64_t spent_until_ns;
};

static inline bool gt_allowance_take(struct gt_allowance *allowance)
{
	int64_t now = gt_now_ns();
	int64_t until = __atomic_load_n(&allowance->spent_until_ns, __ATOMIC_RELAXED);

	until = (until > now ? until : now) + allowance->every_ns;
	if (until - now > allowance->burst * allowance->every_ns)
		return false;
	__atomic_store_n(&allowance->spent_until_ns, until, __ATOMIC_RELAXED);
	return true;
}

/* For a use that turned out to cost more than others. One slow use takes an eighth at most. */
static inline void gt_allowance_charge(struct gt_allowance *allowance, int64_t ns)
{
	int64_t most = allowance->burst * allowance->every_ns / 8;

	__atomic_fetch_add(&allowance->spent_until_ns, ns < most ? ns : most, __ATOMIC_RELAXED);
}

#endif
