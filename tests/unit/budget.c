#include "unit.h"

#include "guest/budget.h"
#include "guest/internal.h"

#define PASSES 3
#define SHAPES 40

static struct gt_collect_pass passes[PASSES] = {{.replays = 1}, {.replays = 1}, {.replays = 1}};
static struct gt_collect_device device;
static struct gt_collect_shape shapes[SHAPES];
static uint64_t counted[SHAPES][PASSES];

static void set_up(int64_t per_kernel, int64_t only_pass)
{
	static struct gt_control_page page;

	gt_collector.page = &page;
	gt_collector.per_kernel = per_kernel;
	gt_collector.only_pass = only_pass;
	device = (struct gt_collect_device){.passes = passes, .pass_count = PASSES};
	gt_budget_init(&device);
	memset(counted, 0, sizeof(counted));
	for (int i = 0; i < SHAPES; i++)
		shapes[i] = (struct gt_collect_shape){.device = &device, .counted = counted[i]};
}

/* Gives how often the pass changed. Shape i is launched 1 + i % 4 times a step. */
static int train(int steps)
{
	int switches = 0, last = 0;

	for (int launch = 0; launch < steps * SHAPES; launch++) {
		for (int repeat = 0; repeat <= launch % SHAPES % 4; repeat++) {
			int pass = gt_budget_take(&shapes[launch % SHAPES]);

			switches += pass != GT_NO_PASS && pass != last;
			last = pass == GT_NO_PASS ? last : pass;
		}
	}
	return switches;
}

TEST(a_loop_fills_every_pass_with_few_switches)
{
	set_up(8, GT_UNKNOWN);
	assert_in_range(train(200), PASSES - 1, 40);
	for (int i = 0; i < SHAPES; i++) {
		assert_false(gt_budget_wants(&shapes[i], 0));
		for (int pass = 0; pass < PASSES; pass++)
			assert_int_equal(counted[i][pass], 8);
	}
}

TEST(a_lone_kernel_gets_each_pass_in_its_first_launches)
{
	set_up(8, GT_UNKNOWN);
	for (int pass = 0; pass < PASSES; pass++)
		assert_int_equal(gt_budget_take(&shapes[0]), pass);
}

TEST(a_rerun_has_one_pass_and_all_means_all)
{
	set_up(GT_EVERY_LAUNCH, 2);
	shapes[1].never_count = true;
	train(50);
	assert_int_equal(counted[0][2], 50);
	assert_int_equal(counted[0][0] + counted[0][1] + counted[1][2], 0);
}

TEST(a_long_loop_loses_no_round_to_a_change_of_pass)
{
	set_up(2, GT_UNKNOWN);
	device.free_switches = 0;
	for (int launch = 0; launch < 2 * PASSES * SHAPES; launch++)
		assert_int_not_equal(gt_budget_take(&shapes[launch % SHAPES]), GT_NO_PASS);
}

RUN_TESTS(CASE(a_long_loop_loses_no_round_to_a_change_of_pass),
	  CASE(a_loop_fills_every_pass_with_few_switches),
	  CASE(a_lone_kernel_gets_each_pass_in_its_first_launches),
	  CASE(a_rerun_has_one_pass_and_all_means_all))
