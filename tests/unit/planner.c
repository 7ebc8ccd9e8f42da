/* Properties of the search for passes, on random puzzles, against trying every assignment. */
#include "metrics/plan/search.h"
#include "unit.h"

#define MOST_ITEMS 32

/* Sets of items are bit masks here. */
static bool fits(const struct gt_puzzle *puzzle, uint32_t set)
{
	int used[4] = {0};
	uint32_t events = 0;

	for (size_t i = 0; i < puzzle->items.count; i++) {
		const struct gt_item *item = &puzzle->items.items[i];

		if (!(set >> i & 1))
			continue;
		used[item->block] += item->slots;
		if (used[item->block] > puzzle->slots.items[item->block] ||
		    events >> item->event & 1)
			return false;
		events |= 1U << item->event;
	}
	return true;
}

static uint32_t mask_of(const struct gt_item_group *group)
{
	uint32_t set = 0;

	GT_EACH(item, group->items)
		set |= 1U << *item;
	return set;
}

static void add_group(struct gt_puzzle *puzzle, uint32_t set)
{
	struct gt_item_group group = {0};

	for (size_t i = 0; i < puzzle->items.count; i++)
		if (set >> i & 1)
			*GT_PUSH(group.items) = i;
	assert_int_equal(gt_puzzle_fits(puzzle, &group), fits(puzzle, set));
	if (fits(puzzle, set))
		*GT_PUSH(puzzle->groups) = group;
	else
		free(group.items.items);
}

static struct gt_puzzle random_puzzle(uint64_t *seed, size_t item_count, size_t group_count)
{
	struct gt_puzzle puzzle = {0};
	uint32_t covered = 0;

	for (size_t count = 1 + next_random(seed) % 3; count; count--)
		*GT_PUSH(puzzle.slots) = 2 + (int)(next_random(seed) % 3);
	for (size_t i = 0; i < item_count; i++) {
		struct gt_item item = {next_random(seed) % puzzle.slots.count, 1, i};

		if (i && next_random(seed) % 6 == 0) {
			item = puzzle.items.items[next_random(seed) % i];
			item.slots = 1 + (int)(next_random(seed) % 2);
		}
		*GT_PUSH(puzzle.items) = item;
	}
	for (; group_count; group_count--) {
		uint32_t set = 0;

		for (size_t size = 2 + next_random(seed) % 3; size; size--)
			set |= 1U << next_random(seed) % item_count;
		add_group(&puzzle, set);
	}
	GT_EACH(group, puzzle.groups)
		covered |= mask_of(group);
	for (size_t i = 0; i < item_count; i++)
		if (!(covered >> i & 1))
			add_group(&puzzle, 1U << i);
	return puzzle;
}

static bool can_place(const struct gt_puzzle *puzzle, size_t group, uint32_t *passes, size_t count)
{
	if (group == puzzle->groups.count)
		return true;
	for (size_t i = 0; i < count && (!i || passes[i - 1]); i++) {
		uint32_t before = passes[i];

		passes[i] |= mask_of(&puzzle->groups.items[group]);
		if (fits(puzzle, passes[i]) && can_place(puzzle, group + 1, passes, count))
			return true;
		passes[i] = before;
	}
	return false;
}

static void assert_sound(const struct gt_puzzle *puzzle, const struct gt_solution *solution)
{
	uint32_t passes[4 * MOST_ITEMS] = {0};

	assert_in_range(solution->pass_count, solution->lower_bound, GT_COUNT(passes));
	for (size_t pass = 0; pass < solution->pass_count; pass++) {
		for (size_t i = 0; i < puzzle->items.count; i++)
			passes[pass] |= (uint32_t)solution->holds[pass * puzzle->items.count + i]
					<< i;
		assert_true(passes[pass] && fits(puzzle, passes[pass]));
	}
	GT_EACH(group, puzzle->groups) {
		bool whole = false;

		for (size_t pass = 0; pass < solution->pass_count; pass++)
			whole |= (passes[pass] & mask_of(group)) == mask_of(group);
		assert_true(whole);
	}
}

TEST(no_assignment_has_fewer_passes)
{
	uint64_t seed = 1;
	int above_bound = 0;

	for (int round = 0; round < 3000; round++) {
		struct gt_puzzle puzzle = random_puzzle(&seed, 3 + next_random(&seed) % 9, 8);
		struct gt_solution solution = gt_puzzle_solve(&puzzle);
		uint32_t passes[MOST_ITEMS] = {0};

		assert_sound(&puzzle, &solution);
		assert_true(solution.proven);
		assert_false(can_place(&puzzle, 0, passes, solution.pass_count - 1));
		above_bound += solution.pass_count > solution.lower_bound;
		free(solution.holds);
		gt_puzzle_free(&puzzle);
	}
	assert_true(above_bound > 300);
}

TEST(hard_puzzles_end_with_the_same_sound_plan_each_time)
{
	uint64_t seed = 2;

	for (int round = 0; round < 4; round++) {
		struct gt_puzzle puzzle = random_puzzle(&seed, MOST_ITEMS, 90);
		struct gt_solution first = gt_puzzle_solve(&puzzle),
				   second = gt_puzzle_solve(&puzzle);

		assert_sound(&puzzle, &first);
		assert_int_equal(first.pass_count, second.pass_count);
		assert_memory_equal(first.holds, second.holds, first.pass_count * MOST_ITEMS);
		free(first.holds);
		free(second.holds);
		gt_puzzle_free(&puzzle);
	}
}

RUN_TESTS(CASE(no_assignment_has_fewer_passes),
	  CASE(hard_puzzles_end_with_the_same_sound_plan_each_time))
