/* Texts by key. */
#ifndef GT_BASE_PAIRS_H
#define GT_BASE_PAIRS_H

#include <stdbool.h>

#include "base/memory.h"
#include "base/units.h"

struct gt_pair {
	char *key, *value;
};

/* In the order first set. Zeroed memory is an empty list. */
struct gt_pairs {
	struct gt_pair *items;
	size_t count, capacity;
};

void gt_pairs_set(struct gt_pairs *pairs, const char *key, const char *value);
const char *gt_pairs_get(const struct gt_pairs *pairs, const char *key);
void gt_pairs_free(struct gt_pairs *pairs);
#define GT_AUTO_PAIRS GT_AUTO(gt_pairs_free)

/* Sets each of `from` in `to`, or with `keep` only those that `to` lacks. */
void gt_pairs_merge(struct gt_pairs *to, const struct gt_pairs *from, bool keep);
/* The value as a number, or NAN if it is absent or is none. */
gt_number gt_pairs_number(const struct gt_pairs *pairs, const char *key);
void gt_pairs_set_number(struct gt_pairs *pairs, const char *key, gt_number value);

#endif
