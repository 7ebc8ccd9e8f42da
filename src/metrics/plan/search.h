/*
 * The search for the fewest passes. Groups of items must each lie whole in some pass, an item may
 * be in several, and each pass has so many slots of each block.
 */
#ifndef GT_METRICS_PLAN_SEARCH_H
#define GT_METRICS_PLAN_SEARCH_H

#include <stdbool.h>
#include <stddef.h>

#include "base/memory.h"

struct gt_item {
	size_t block;
	int slots;
	size_t event; /* the first item of this event; two items of one event cannot share a pass */
};

struct gt_item_group {
	GT_ARRAY(size_t) items;
};

struct gt_puzzle {
	GT_ARRAY(int) slots; /* of each block */
	GT_ARRAY(struct gt_item) items;
	GT_ARRAY(struct gt_item_group) groups; /* each fits a pass; an item in none goes anywhere */
};

struct gt_solution {
	size_t pass_count, lower_bound;
	bool *holds; /* by pass, then by item; the caller frees it */
	bool proven; /* that there is none with fewer passes */
};

bool gt_puzzle_fits(const struct gt_puzzle *puzzle, const struct gt_item_group *group);
/* Deterministic, and bounded at a few hundredths of a second. */
struct gt_solution gt_puzzle_solve(const struct gt_puzzle *puzzle);
void gt_puzzle_free(struct gt_puzzle *puzzle);

#endif
