/* Which launches go untimed, and where they are taken to have run. */
#include "guest/untimed.h"
#include "base/memory.h"
#include "base/shared/clock.h"
#include "unit.h"

#define US INT64_C(1000)
#define STAMP_NS (3 * US)

struct program {
	struct gt_duty_cycle cycle;
	struct gt_recent_times recent;
	int64_t now_ns;
};

static struct program start(void)
{
	return (struct program){.cycle.stamp_ns = STAMP_NS, .now_ns = 1000 * GT_NS_PER_S};
}

/* Launches take the two recent in turn, and calls come `call_ns` apart. Gives those untimed. */
static int64_t play(struct program *program, int64_t launches, int64_t even_ns, int64_t odd_ns,
		    int64_t call_ns)
{
	int64_t untimed = 0;

	for (int64_t i = 0; i < launches; i++, program->now_ns += call_ns) {
		if (gt_duty_cycle_skips(&program->cycle, &program->recent, program->now_ns))
			untimed++;
		else
			gt_recent_times_add(&program->recent, i % 2 ? odd_ns : even_ns);
	}
	return untimed;
}

TEST(stamps_take_two_percent_whether_the_device_or_the_host_sets_the_durations)
{
	static const int64_t cases[][2] = {{36 * US, US}, {10 * US, US}, {2 * US, 50 * US}};
	const int64_t launches = 2000000;

	for (size_t i = 0; i < GT_COUNT(cases); i++) {
		struct program program = start();
		int64_t ns = cases[i][0], call_ns = cases[i][1],
			step_ns = ns > call_ns ? ns : call_ns;

		assert_int_equal(play(&program, GT_NS_PER_S / step_ns - 1, ns, ns, call_ns), 0);

		int64_t stamps = launches - play(&program, launches, ns, ns, call_ns);

		assert_in_range(1000 * stamps * STAMP_NS / (launches * step_ns), 18, 22);
	}
}

TEST(kernels_that_are_long_unsteady_or_seldom_are_always_timed)
{
	static const int64_t cases[][3] = {
		{200 * US, 200 * US, US}, {10 * US, 20 * US, US}, {10 * US, 10 * US, 200 * US}};

	for (size_t i = 0; i < GT_COUNT(cases); i++) {
		struct program program = start();

		assert_int_equal(play(&program, 200000, cases[i][0], cases[i][1], cases[i][2]), 0);
	}
}

TEST(a_new_kernel_ends_a_pause_for_a_second)
{
	struct program program = start();

	while (!play(&program, 1, 10 * US, 10 * US, US))
		continue;
	assert_false(
		gt_duty_cycle_skips(&program.cycle, &(struct gt_recent_times){0}, program.now_ns));
	assert_int_equal(play(&program, 100000, 10 * US, 10 * US, US), 0);
	assert_true(play(&program, 10, 10 * US, 10 * US, US) > 0);
}

static void assert_placed(int64_t last_call_ns, int64_t to_ns, const int64_t starts[3])
{
	struct gt_record_launch launches[] = {{.start_ns = 10, .duration_ns = 40},
					      {.start_ns = 20, .duration_ns = 20},
					      {.start_ns = last_call_ns, .duration_ns = 40}};

	gt_place_untimed(launches, GT_COUNT(launches), 100, to_ns);
	for (size_t i = 0; i < GT_COUNT(launches); i++)
		assert_int_equal(launches[i].start_ns, starts[i]);
}

TEST(untimed_launches_follow_each_other_and_their_calls_and_fit_before_the_next)
{
	assert_placed(30, 900, (int64_t[]){100, 140, 160});
	assert_placed(30, GT_UNKNOWN, (int64_t[]){100, 140, 160});
	assert_placed(500, 900, (int64_t[]){100, 140, 500});
	assert_placed(30, 150, (int64_t[]){100, 120, 130});
}

RUN_TESTS(CASE(stamps_take_two_percent_whether_the_device_or_the_host_sets_the_durations),
	  CASE(kernels_that_are_long_unsteady_or_seldom_are_always_timed),
	  CASE(a_new_kernel_ends_a_pause_for_a_second),
	  CASE(untimed_launches_follow_each_other_and_their_calls_and_fit_before_the_next))
