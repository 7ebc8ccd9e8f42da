#include "guest/spread.h"

#include "base/shared/hash_bytes.h"
#include "base/shared/time_class.h"

/* This many routine counts come each time the launches double, and at most one in each gap. */
#define ROUTINE_RATE 8
#define LEAST_GAP 4
/* Of the shape's time. Launches of an uncounted length are sought once they hold this much. */
#define WORTH_SEEKING 0.02
/* A single slow launch is more often a stall than a variant. */
#define WORTH_SEEKING_AFTER_ONE 0.3
/* A search ends when they stay away for this many of their usual gaps. */
#define PATIENCE_IN_GAPS 3

static uint64_t bit(int position)
{
	return UINT64_C(1) << position;
}

/* One of each gap, by chance, so that it falls in step with no loop. It is the same in every run.
 */
bool gt_spread_is_due(uint64_t number)
{
	uint64_t gap = bit(63 - __builtin_clzll(number | 1)) / ROUTINE_RATE;

	gap = gap > LEAST_GAP ? gap : LEAST_GAP;

	uint64_t chance = gt_hash_number(gt_hash_number(0, number - number % gap), gap);

	/* The first may be the only one, and is cold. The second is then the first that is warm. */
	return number < LEAST_GAP ? number < 2 : number % gap == (chance >> 8) % gap;
}

/* The passes that this context lacks. Past the limit, contexts tell nothing: a seed is in them. */
static uint64_t enter_context(struct gt_spread *spread, uint64_t all_passes, uint64_t hash)
{
	uint32_t at = 0;

	while (at < spread->context_count && spread->contexts[at].hash != hash)
		at++;
	spread->context = at;
	if (at == GT_MOST_CONTEXTS)
		return 0;
	if (at == spread->context_count)
		spread->contexts[spread->context_count++].hash = hash;
	return all_passes & ~spread->contexts[at].booked;
}

struct gt_wish gt_spread_wish(struct gt_spread *spread, uint64_t all_passes, uint64_t context)
{
	uint64_t number = spread->launches++, lacking = enter_context(spread, all_passes, context);

	if (all_passes & ~spread->booked)
		return (struct gt_wish){GT_FIRST_COUNT, all_passes & ~spread->booked};
	if (lacking)
		return (struct gt_wish){GT_NEW_VARIANT, lacking};
	bool seeks = spread->sought && number < spread->seek_until;

	if (!gt_spread_is_due(number))
		return (struct gt_wish){seeks ? GT_NEW_VARIANT : GT_NOT_NEEDED,
					spread->sought_passes};
	if (!spread->due)
		spread->due = all_passes;
	return (struct gt_wish){seeks ? GT_NEW_VARIANT : GT_ROUTINE, spread->due};
}

void gt_spread_book(struct gt_spread *spread, int pass)
{
	spread->booked |= bit(pass);
	spread->due &= ~bit(pass);
	if (spread->context < GT_MOST_CONTEXTS)
		spread->contexts[spread->context].booked |= bit(pass);
}

/* Counting changes a launch's time a little, so it also covers the classes beside its own. */
static uint64_t with_neighbours(uint64_t classes)
{
	return classes | classes << 1 | classes >> 1;
}

static void review_search(struct gt_spread *spread, uint64_t all_passes)
{
	spread->covered = UINT64_MAX;
	spread->sought_passes = 0;
	for (uint64_t left = all_passes; left; left &= left - 1) {
		int pass = __builtin_ctzll(left);
		uint64_t covered = with_neighbours(spread->classes[pass]);

		spread->covered &= covered;
		if (spread->sought & ~covered)
			spread->sought_passes |= bit(pass);
	}
	spread->sought &= ~spread->covered;
	if (!spread->sought) {
		spread->sought_ns = 0;
		spread->sightings = spread->seek_until = 0;
	}
}

void gt_spread_learn(struct gt_spread *spread, uint64_t all_passes, int pass, int64_t duration_ns)
{
	uint64_t class = bit(gt_time_class(duration_ns));

	spread->timed++;
	spread->ns += (double)duration_ns;
	if (pass >= 0) {
		spread->classes[pass] |= class;
		review_search(spread, all_passes);
	}
	/* A first launch is often slow, and no other may be like it. */
	if (spread->covered & class || spread->timed == 1)
		return;
	spread->sought |= class;
	spread->sought_ns += (double)duration_ns;
	spread->sightings++;
	review_search(spread, all_passes);
	if (spread->sightings &&
	    spread->sought_ns >
		    spread->ns * (spread->sightings > 1 ? WORTH_SEEKING : WORTH_SEEKING_AFTER_ONE))
		spread->seek_until = spread->launches +
				     PATIENCE_IN_GAPS * (spread->timed / spread->sightings + 1);
}
