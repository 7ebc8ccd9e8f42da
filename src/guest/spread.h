/*
 * Which launches of one shape are worth counting, so that the counted ones are spread over the run
 * and over its variants. Nothing here reads a clock or takes a lock. Passes are bits of a mask.
 */
#ifndef GT_GUEST_SPREAD_H
#define GT_GUEST_SPREAD_H

#include <stdbool.h>
#include <stdint.h>

#define GT_MOST_CONTEXTS 24

/* In rising order of what the count would tell. */
enum gt_need_level {
	GT_NOT_NEEDED,
	GT_ROUTINE,
	GT_NEW_VARIANT,
	GT_FIRST_COUNT,
};

struct gt_wish {
	enum gt_need_level level;
	uint64_t passes; /* any of them would do */
};

/* Zeroed memory is a shape that was never launched. */
struct gt_spread {
	uint64_t launches, booked, due;
	/* A context is a hash of what is known before a launch: arguments, range and predecessor.
	 */
	struct {
		uint64_t hash, booked;
	} contexts[GT_MOST_CONTEXTS];
	uint32_t context_count, context; /* the last is that of the latest launch */
	/* A class is covered once every pass has counted a launch of about its length. */
	uint64_t covered, sought, sought_passes, seek_until;
	uint64_t timed, sightings;
	double ns, sought_ns;
	uint64_t classes[]; /* for each pass, those that it has counted */
};

/* Whether the launch with this number, from 0, is counted as a routine. Fewer are as it rises. */
bool gt_spread_is_due(uint64_t number);
/* Call once for each launch, in order. */
struct gt_wish gt_spread_wish(struct gt_spread *spread, uint64_t all_passes, uint64_t context);
/* The latest launch will be counted with this pass. */
void gt_spread_book(struct gt_spread *spread, int pass);
/* A launch has ended. `pass` is negative for one that ran free. */
void gt_spread_learn(struct gt_spread *spread, uint64_t all_passes, int pass, int64_t duration_ns);

#endif
