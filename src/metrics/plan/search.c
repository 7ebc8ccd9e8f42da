/*
 * Backtracking over the groups, the most cornered first, for ever fewer passes. Groups that led to
 * dead ends gain weight, and the search restarts with them in front.
 */
#include "metrics/plan/search.h"

#include <stdint.h>
#include <string.h>

/* Times that a group is tried against a pass. Counted, not timed, so that plans are repeatable. */
#define MOST_TRIES 1500000
#define FIRST_RESTART 32
#define NO_FIT (-1)

struct search {
	const struct gt_puzzle *puzzle;
	GT_ARRAY(struct gt_item_group)
	groups; /* those that need a search; their items are borrowed */
	size_t pass_count, passes_open;
	size_t *holder; /* by pass and event: the item plus one, or 0 */
	int *used;      /* by pass and block */
	int *copies;    /* by item: the passes that hold it */
	int *spare;     /* by block: slots that second copies may still take */
	int *wanted;    /* by block: scratch for cost() */
	bool *placed;   /* by group */
	int64_t *weights;
	GT_ARRAY(size_t) trail; /* the items put into passes, to take them out again */
	int64_t tries, dead_ends_left;
};

static const struct gt_item *item_at(const struct search *search, size_t item)
{
	return &search->puzzle->items.items[item];
}

static size_t *holder_of(const struct search *search, size_t pass, size_t item)
{
	return &search->holder[pass * search->puzzle->items.count + item_at(search, item)->event];
}

static int *used_of(const struct search *search, size_t pass, size_t block)
{
	return &search->used[pass * search->puzzle->slots.count + block];
}

/* Puts an item into a pass, or with a `sign` of -1 takes it out. */
static void move(struct search *search, size_t pass, size_t item, int sign)
{
	const struct gt_item *about = item_at(search, item);

	*holder_of(search, pass, item) = sign > 0 ? item + 1 : 0;
	*used_of(search, pass, about->block) += sign * about->slots;
	if (search->copies[item] > (sign < 0))
		search->spare[about->block] -= sign * about->slots;
	search->copies[item] += sign;
}

/* What the group would add to the pass, with second copies weighing most; or NO_FIT. */
static int cost(struct search *search, size_t pass, const struct gt_item_group *group)
{
	size_t block_count = search->puzzle->slots.count;
	int *added = search->wanted, *copied = added + block_count, total = 0;

	search->tries++;
	GT_EACH(item, group->items)
		added[item_at(search, *item)->block] = copied[item_at(search, *item)->block] = 0;
	GT_EACH(item, group->items) {
		const struct gt_item *about = item_at(search, *item);
		size_t holder = *holder_of(search, pass, *item), block = about->block;

		if (holder == *item + 1)
			continue;
		added[block] += about->slots;
		copied[block] += search->copies[*item] ? about->slots : 0;
		if (holder || copied[block] > search->spare[block] ||
		    *used_of(search, pass, block) + added[block] >
			    search->puzzle->slots.items[block])
			return NO_FIT;
		total += search->copies[*item] ? 4 * about->slots : about->slots;
	}
	return total;
}

/* Empty passes are all alike, so only the first of them is worth trying. */
static size_t passes_to_try(const struct search *search)
{
	return search->passes_open + (search->passes_open < search->pass_count);
}

/* The passes that could take the group, or SIZE_MAX when one has it already. */
static size_t count_choices(struct search *search, const struct gt_item_group *group)
{
	size_t choices = 0;

	for (size_t pass = 0; pass < passes_to_try(search); pass++) {
		int price = cost(search, pass, group);

		if (!price)
			return SIZE_MAX;
		choices += price != NO_FIT;
	}
	return choices;
}

/* The group with the fewest choices for its weight, or -1 when every group is in a pass. */
static ptrdiff_t most_cornered(struct search *search)
{
	ptrdiff_t best = -1;
	int64_t best_choices = 0;

	for (size_t i = 0; i < search->groups.count; i++) {
		size_t choices = search->placed[i]
					 ? SIZE_MAX
					 : count_choices(search, &search->groups.items[i]);

		if (choices == SIZE_MAX)
			continue;
		if (!choices)
			return (ptrdiff_t)i;
		if (best < 0 ||
		    (int64_t)choices * search->weights[best] < best_choices * search->weights[i]) {
			best = (ptrdiff_t)i;
			best_choices = (int64_t)choices;
		}
	}
	return best;
}

static bool descend(struct search *search);

static bool try_pass(struct search *search, size_t group, size_t pass)
{
	size_t mark = search->trail.count, open_before = search->passes_open;

	GT_EACH(item, search->groups.items[group].items)
		if (!*holder_of(search, pass, *item)) {
			move(search, pass, *item, 1);
			*GT_PUSH(search->trail) = *item;
		}
	search->passes_open += pass == search->passes_open;
	search->placed[group] = true;
	if (descend(search))
		return true;
	search->placed[group] = false;
	search->passes_open = open_before;
	while (search->trail.count > mark)
		move(search, pass, search->trail.items[--search->trail.count], -1);
	return false;
}

/* The cheapest pass that comes after (`*price`, `*pass`) in that order. False when none is left. */
static bool next_choice(struct search *search, const struct gt_item_group *group, int *price,
			size_t *pass)
{
	int last_price = *price;
	size_t last_pass = *pass;
	bool found = false;

	for (size_t i = 0; i < passes_to_try(search); i++) {
		int this_price = cost(search, i, group);
		bool is_later =
			this_price > last_price || (this_price == last_price && i > last_pass);

		if (this_price != NO_FIT && is_later && (!found || this_price < *price)) {
			*price = this_price;
			*pass = i;
			found = true;
		}
	}
	return found;
}

static bool descend(struct search *search)
{
	ptrdiff_t group = most_cornered(search);
	int price = NO_FIT;
	size_t pass = 0;

	if (group < 0)
		return true;
	while (search->dead_ends_left > 0 &&
	       next_choice(search, &search->groups.items[group], &price, &pass))
		if (try_pass(search, (size_t)group, pass))
			return true;
	if (price == NO_FIT) {
		search->weights[group]++;
		search->dead_ends_left =
			search->tries < MOST_TRIES ? search->dead_ends_left - 1 : 0;
	}
	return false;
}

static void start(struct search *search, size_t pass_count)
{
	const struct gt_puzzle *puzzle = search->puzzle;

	free(search->holder);
	free(search->used);
	search->holder = gt_alloc(pass_count * puzzle->items.count, sizeof(*search->holder));
	search->used = gt_alloc(pass_count * puzzle->slots.count, sizeof(*search->used));
	search->pass_count = pass_count;
	search->passes_open = search->trail.count = 0;
	memset(search->copies, 0, puzzle->items.count * sizeof(*search->copies));
	memset(search->placed, 0, puzzle->groups.count * sizeof(*search->placed));
	for (size_t block = 0; block < puzzle->slots.count; block++)
		search->spare[block] = (int)pass_count * puzzle->slots.items[block];
	GT_EACH(item, puzzle->items)
		search->spare[item->block] -= item->slots;
}

/* 1 for a solution, 0 when there is none, and -1 when the tries ran out. */
static int solve_for(struct search *search, size_t pass_count)
{
	for (int64_t allowed = FIRST_RESTART;; allowed += allowed / 2) {
		start(search, pass_count);
		search->dead_ends_left = allowed;
		if (descend(search))
			return 1;
		if (search->dead_ends_left > 0)
			return 0;
		if (search->tries >= MOST_TRIES)
			return -1;
	}
}

/* The items of no group take one slot each, and `spare` has kept room for them. */
static void keep(struct search *search, struct gt_solution *solution)
{
	size_t item_count = search->puzzle->items.count;

	free(solution->holds);
	solution->holds = gt_alloc(search->pass_count * item_count, sizeof(*solution->holds));
	solution->pass_count = 0;
	for (size_t item = 0; item < item_count; item++) {
		const struct gt_item_group alone = {{&item, 1, 1}};

		for (size_t pass = 0; pass < search->pass_count; pass++) {
			if (!search->copies[item] && cost(search, pass, &alone) != NO_FIT)
				move(search, pass, item, 1);
			if (*holder_of(search, pass, item) != item + 1)
				continue;
			solution->holds[pass * item_count + item] = true;
			if (pass >= solution->pass_count)
				solution->pass_count = pass + 1;
		}
	}
}

static size_t lower_bound(const struct gt_puzzle *puzzle)
{
	GT_AUTO_FREE size_t *demand = gt_alloc(puzzle->slots.count, sizeof(*demand));
	size_t *rivals = gt_alloc(puzzle->items.count, sizeof(*rivals)), bound = 0;

	GT_EACH(item, puzzle->items) {
		size_t slots = (size_t)puzzle->slots.items[item->block];
		size_t passes = ((demand[item->block] += (size_t)item->slots) + slots - 1) / slots;

		rivals[item->event]++;
		bound = passes > bound ? passes : bound;
		bound = rivals[item->event] > bound ? rivals[item->event] : bound;
	}
	free(rivals);
	return bound;
}

static bool is_loose(const struct gt_puzzle *puzzle, const struct gt_item_group *group)
{
	const struct gt_item *item = &puzzle->items.items[group->items.items[0]];

	if (group->items.count > 1 || item->slots > 1)
		return false;
	GT_EACH(other, puzzle->items)
		if (other != item && other->event == item->event)
			return false;
	return true;
}

struct gt_solution gt_puzzle_solve(const struct gt_puzzle *puzzle)
{
	struct gt_solution solution = {.lower_bound = lower_bound(puzzle)};
	struct search search = {
		.puzzle = puzzle,
		.copies = gt_alloc(puzzle->items.count, sizeof(int)),
		.spare = gt_alloc(puzzle->slots.count, sizeof(int)),
		.wanted = gt_alloc(2 * puzzle->slots.count, sizeof(int)),
		.placed = gt_alloc(puzzle->groups.count, sizeof(bool)),
		.weights = gt_alloc(puzzle->groups.count, sizeof(int64_t)),
	};

	GT_EACH(group, puzzle->groups)
		if (!is_loose(puzzle, group)) {
			search.weights[search.groups.count] = (int64_t)group->items.count;
			*GT_PUSH(search.groups) = *group;
		}

	/* With a pass to spare for each group, the first descent cannot fail. */
	int outcome = solve_for(&search, solution.lower_bound + search.groups.count);

	while (outcome > 0) {
		keep(&search, &solution);
		outcome = solution.pass_count > solution.lower_bound
				  ? solve_for(&search, solution.pass_count - 1)
				  : 0;
	}
	solution.proven = !outcome;

	void *memory[] = {search.groups.items, search.trail.items, search.holder,
			  search.used,         search.copies,      search.spare,
			  search.wanted,       search.placed,      search.weights};

	for (size_t i = 0; i < GT_COUNT(memory); i++)
		free(memory[i]);
	return solution;
}

bool gt_puzzle_fits(const struct gt_puzzle *puzzle, const struct gt_item_group *group)
{
	GT_EACH(first, group->items) {
		const struct gt_item *item = &puzzle->items.items[*first];
		int taken = 0;

		GT_EACH(second, group->items) {
			const struct gt_item *other = &puzzle->items.items[*second];

			if (other != item && other->event == item->event)
				return false;
			taken += other->block == item->block ? other->slots : 0;
		}
		if (taken > puzzle->slots.items[item->block])
			return false;
	}
	return true;
}

void gt_puzzle_free(struct gt_puzzle *puzzle)
{
	GT_EACH(group, puzzle->groups)
		free(group->items.items);
	free(puzzle->groups.items);
	free(puzzle->items.items);
	free(puzzle->slots.items);
}
