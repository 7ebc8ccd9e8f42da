/* Whether a counter has run past either end of its register. */
#include <math.h>

#include "analysis/judge/internal.h"
#include "base/shared/clock.h"

/* A difference that went below zero lands this near the top of its register. */
#define UNDERFLOW_REACH 255
#define SHORT_LAUNCH_NS GT_NS_PER_MS
#define BEYOND_ANY_COUNT 0x1p62L

static bool has_underflowed(gt_number value, int64_t duration_ns)
{
	static const gt_number tops[] = {0x1p32L, 0x1p40L, 0x1p48L};

	if (value < 0 || value >= BEYOND_ANY_COUNT)
		return true;
	for (size_t i = 0; i < GT_COUNT(tops) && value >= tops[0] - UNDERFLOW_REACH; i++)
		if (value < tops[i] && value >= tops[i] - UNDERFLOW_REACH &&
		    duration_ns < SHORT_LAUNCH_NS)
			return true;
	return false;
}

/* The most that one instance can have counted. */
static gt_number reach_of(const struct gt_width *width, gt_number waves, int64_t duration_ns)
{
	return fminl(width->most_per_ns, waves * width->per_wave_ns) * (gt_number)duration_ns;
}

const char *gt_how_wrapped(const struct gt_counter_traits *traits, const struct gt_reading *reading,
			   gt_number most_waves, int64_t duration_ns)
{
	gt_number least = reading->value, most = reading->value, top = traits->width.top;

	if (reading->instances) {
		least = most = reading->instances[0];
		for (size_t i = 1; i < reading->instance_count; i++) {
			least = reading->instances[i] < least ? reading->instances[i] : least;
			most = reading->instances[i] > most ? reading->instances[i] : most;
		}
	}
	if (traits->is_count && (least < 0 || has_underflowed(most, duration_ns)))
		return "has wrapped: it is negative or at the very top of its register";
	if (top <= 0 || most <= 0)
		return NULL;
	if (traits->is_count && most < top &&
	    (most == top - 1 || (most >= top / 2 && least < most / 4)))
		return "has wrapped: it fills its register in one instance, or starts over in "
		       "another";
	/* Had an instance wrapped, it would have counted what it shows and a whole register more.
	 */
	if (reach_of(&traits->width, most_waves, duration_ns) >=
	    top + (reading->instances ? least : 0))
		return "may have wrapped: so long a launch can count more than its register holds";
	return NULL;
}
