/* The attribution, on made-up timelines whose truth is known and on a recording from an H100. */
#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/shared/clock.h"
#include "record/sampling/attribution.h"
#include "record/sampling/fit.h"
#include "record/sampling/history.h"
#include "unit.h"

#define US INT64_C(1000)
#define EPOCH (INT64_C(1700000000) * GT_NS_PER_S)
#define MOST_KERNELS 8
#define STAY(of, from, to)                                                                         \
	(struct gt_interval)                                                                       \
	{                                                                                          \
		.kernel = (of), .start_ns = (from), .end_ns = (to)                                 \
	}

struct kernel {
	int64_t ns;
	double count;
	int64_t gap_ns; /* after it; negative to overlap the next */
	bool hidden;    /* it runs, but is not reported */
};

struct scene {
	struct kernel kernels[MOST_KERNELS];
	int rounds;
	int64_t interval_ns, window_ns, pause_ns; /* with no pause, the windows are coarse */
	bool pauses_are_lost;
	int64_t clock_error_ns;
	int64_t guess_error_ns; /* if any, two thirds of the launches are untimed, and this far off
				 */
	size_t twin;            /* a kernel that is reported as kernel 0, if not 0 */
	double jitter;          /* of durations */
	uint64_t seed;
};

struct timeline {
	GT_ARRAY(struct gt_interval) stays;
	size_t first_live;
	int64_t end_ns;
};

static double uniform(uint64_t *seed)
{
	return (double)(next_random(seed) % 1000000) / 1e6;
}

static struct timeline lay_out(struct scene *scene)
{
	struct timeline line = {.end_ns = EPOCH};
	int64_t at = EPOCH + 50 * US;

	for (int round = 0; round < scene->rounds; round++) {
		for (size_t i = 0; i < MOST_KERNELS && scene->kernels[i].ns; i++) {
			double stretch = 1 + scene->jitter * (2 * uniform(&scene->seed) - 1);
			int64_t end = at + (int64_t)((double)scene->kernels[i].ns * stretch);

			*GT_PUSH(line.stays) = STAY(i, at, end);
			line.end_ns = end > line.end_ns ? end : line.end_ns;
			at = end + scene->kernels[i].gap_ns +
			     (int64_t)(300 * uniform(&scene->seed));
		}
	}
	return line;
}

/* The share of a launch's counts that is made by then. Its rate rises by half from start to end. */
static double progress(const struct gt_interval *stay, int64_t ns)
{
	double x = fmin(1, fmax(0, (double)(ns - stay->start_ns) /
					   (double)(stay->end_ns - stay->start_ns)));

	return 0.8 * x + 0.2 * x * x;
}

static double counted(const struct scene *scene, struct timeline *line, int64_t from, int64_t to)
{
	const struct gt_interval *stays = line->stays.items;
	double sum = 0;

	while (line->first_live < line->stays.count && stays[line->first_live].end_ns < from)
		line->first_live++;
	for (size_t i = line->first_live; i < line->stays.count && stays[i].start_ns < to; i++)
		sum += scene->kernels[stays[i].kernel].count *
		       (progress(&stays[i], to) - progress(&stays[i], from));
	return sum;
}

static void add_window(struct gt_attribution *attribution, const struct scene *scene,
		       struct timeline *line, int64_t from, int64_t interval, size_t count)
{
	struct gt_window window = {0,
				   1,
				   scene->pause_ns && count > 1,
				   count,
				   gt_alloc(count + 1, sizeof(int64_t)),
				   gt_alloc(count, sizeof(double))};

	for (size_t i = 0; i <= count; i++)
		window.edges[i] = from + (int64_t)i * interval;
	for (size_t i = 0; i < count; i++)
		window.values[i] = counted(scene, line, window.edges[i], window.edges[i + 1]);
	gt_attribution_add_window(attribution, &window);
	gt_window_free(&window);
}

/* Launches are reported as a collector does it: after their samples. */
static struct gt_attribution *play(struct scene scene)
{
	struct gt_attribution *attribution = gt_attribution_open();
	struct timeline line = lay_out(&scene);
	size_t reported = 0;

	if (scene.clock_error_ns)
		gt_attribution_doubt_clock(attribution);
	for (int64_t at = EPOCH; reported < line.stays.count;
	     at += scene.window_ns + scene.pause_ns) {
		add_window(attribution, &scene, &line, at, scene.interval_ns,
			   (size_t)(scene.window_ns / scene.interval_ns));
		if (scene.pause_ns && !scene.pauses_are_lost)
			add_window(attribution, &scene, &line, at + scene.window_ns, scene.pause_ns,
				   1);
		for (; reported < line.stays.count && line.stays.items[reported].end_ns < at;
		     reported++) {
			struct gt_interval stay = line.stays.items[reported];

			stay.guessed = scene.guess_error_ns && reported / 800 % 3;
			stay.start_ns += scene.clock_error_ns + stay.guessed * scene.guess_error_ns;
			stay.end_ns += scene.clock_error_ns + stay.guessed * scene.guess_error_ns;
			if (scene.kernels[stay.kernel].hidden)
				continue;
			stay.kernel = stay.kernel == scene.twin ? 0 : stay.kernel;
			gt_attribution_add_interval(attribution, &stay);
		}
	}
	gt_attribution_finish(attribution);
	free(line.stays.items);
	return attribution;
}

static struct scene usual_scene(void)
{
	return (struct scene){.kernels = {{80 * US, 8e6, US},
					  {3 * US, 5e4, US},
					  {30 * US, 1e5, 2 * US},
					  {8 * US, 2e6, 10 * US}},
			      .rounds = 2000,
			      .interval_ns = 5 * US,
			      .window_ns = 4000 * US,
			      .pause_ns = 40000 * US,
			      .jitter = 0.03,
			      .seed = 1};
}

static void assert_near(struct gt_guess guess, double truth, double error, double bound)
{
	if (fabs(guess.mean - truth) > fmin(error * truth, guess.margin) ||
	    guess.margin > bound * truth)
		fail_msg("%g within %g is not %g within %g, with a bound of %g", guess.mean,
			 guess.margin, truth, error, bound);
}

static struct gt_guess guess_of(const struct gt_attribution *attribution, size_t kernel)
{
	struct gt_guess guess;

	assert_true(gt_attribution_guess(attribution, kernel, 0, &guess) > 0);
	return guess;
}

static struct gt_guess total_of(const struct gt_attribution *attribution)
{
	struct gt_guess total;

	assert_true(gt_attribution_total(attribution, 0, &total));
	return total;
}

static void assert_usual_answers(struct scene scene, double fine_share, double within)
{
	struct gt_attribution *attribution = play(scene);
	struct gt_coverage coverage = gt_attribution_coverage(attribution);

	assert_near(guess_of(attribution, 0), 8e6, 0.01, 0.04);
	assert_near(guess_of(attribution, 3), 2e6, 0.02, 0.10);
	assert_near(total_of(attribution), scene.rounds * (8e6 + 5e4 + 1e5 + 2e6), 0.005, 0.02);
	assert_float_equal(coverage.sampled_ns / coverage.kernels_ns, 1, 1e-3);
	assert_float_equal(coverage.fine_ns / coverage.kernels_ns, fine_share, within);
	gt_attribution_close(attribution);
}

TEST(fine_windows_give_kernels_and_pauses_give_the_total)
{
	assert_usual_answers(usual_scene(), 0.1, 0.015);
}

/* Split by time alone, the quiet kernels would get several times their due from their neighbours.
 */
TEST(the_fit_finds_quiet_kernels_beside_loud_ones)
{
	struct gt_attribution *attribution = play(usual_scene());

	assert_near(guess_of(attribution, 1), 5e4, 0.3, 20);
	assert_near(guess_of(attribution, 2), 1e5, 0.15, 3);
	gt_attribution_close(attribution);
}

TEST(kernels_far_shorter_than_the_interval_are_told_apart_when_their_mix_varies)
{
	struct gt_attribution *attribution =
		play((struct scene){.kernels = {{200 * US, 1e6, 5 * US},
						{150 * US, 9e6, 5 * US},
						{400 * US, 2e5, 5 * US}},
				    .rounds = 1500,
				    .interval_ns = 1000 * US,
				    .window_ns = 20000 * US,
				    .seed = 2});

	assert_near(guess_of(attribution, 0), 1e6, 0.3, 20);
	assert_near(guess_of(attribution, 1), 9e6, 0.05, 5);
	gt_attribution_close(attribution);
}

TEST(overlapping_kernels_are_told_apart)
{
	struct scene scene = usual_scene();

	scene.kernels[0].gap_ns = -30 * US;
	scene.kernels[1] = (struct kernel){60 * US, 2e6, US, false};

	struct gt_attribution *attribution = play(scene);

	assert_near(guess_of(attribution, 0), 8e6, 0.05, 0.6);
	assert_near(guess_of(attribution, 1), 2e6, 0.25, 2);
	gt_attribution_close(attribution);
}

TEST(kernels_that_always_run_together_get_bounds_that_admit_it)
{
	struct scene scene = usual_scene();

	scene.jitter = 0;
	scene.kernels[0].gap_ns = -80 * US;
	scene.kernels[1] = (struct kernel){80 * US, 1e3, US, false};

	struct gt_attribution *attribution = play(scene);

	for (size_t kernel = 0; kernel < 2; kernel++) {
		struct gt_guess guess = guess_of(attribution, kernel);

		assert_true(fabs(guess.mean - scene.kernels[kernel].count) <= guess.margin);
	}
	gt_attribution_close(attribution);
}

TEST(a_clock_that_is_off_is_found)
{
	static const int64_t errors[] = {-11 * US, 47 * US};

	for (size_t i = 0; i < GT_COUNT(errors); i++) {
		struct scene scene = usual_scene();

		scene.clock_error_ns = errors[i];

		struct gt_attribution *attribution = play(scene);

		assert_in_range(gt_attribution_coverage(attribution).shift_ns + errors[i] + US, 0,
				2 * US);
		assert_near(guess_of(attribution, 3), 2e6, 0.03, 0.12);
		gt_attribution_close(attribution);
	}
}

TEST(launches_with_guessed_times_count_in_totals_and_spoil_no_kernel)
{
	struct scene scene = usual_scene();

	scene.rounds = 6000;
	scene.guess_error_ns = 40 * US;
	assert_usual_answers(scene, 0.027, 0.01);
}

/* The windows nearly keep step with the rounds, and see kernel 0 far more often than its twin. */
TEST(a_shape_that_works_differently_in_two_places_is_weighed_by_its_launches)
{
	struct gt_attribution *attribution = play((struct scene){.kernels = {{100 * US, 9e6, US},
									     {4900 * US, 1e7, US},
									     {100 * US, 1e6, US},
									     {4900 * US, 2e7, US}},
								 .twin = 2,
								 .rounds = 200,
								 .interval_ns = 5 * US,
								 .window_ns = 4000 * US,
								 .pause_ns = 35900 * US,
								 .seed = 3});

	assert_near(guess_of(attribution, 0), 5e6, 0.02, 0.2);
	gt_attribution_close(attribution);
}

TEST(work_that_is_not_reported_goes_to_no_kernel)
{
	struct scene scene = usual_scene();

	scene.kernels[3].hidden = true;

	struct gt_attribution *attribution = play(scene);

	assert_near(guess_of(attribution, 0), 8e6, 0.01, 0.04);
	assert_near(total_of(attribution), 2000 * (8e6 + 5e4 + 1e5), 0.04, 0.3);
	assert_true(gt_attribution_outside(attribution, 0, 0).sum > 150 * 2e6);
	gt_attribution_close(attribution);
}

TEST(a_device_that_mostly_idles_gets_its_total_from_the_kernels)
{
	struct scene scene = usual_scene();

	scene.kernels[3].gap_ns = 3000 * US;
	scene.rounds = 1000;

	struct gt_attribution *attribution = play(scene);

	assert_near(total_of(attribution), 1000 * (8e6 + 5e4 + 1e5 + 2e6), 0.01, 0.1);
	gt_attribution_close(attribution);
}

TEST(time_outside_every_sample_is_measured_and_filled_in)
{
	struct scene scene = usual_scene();

	scene.pauses_are_lost = true;

	struct gt_attribution *attribution = play(scene);
	struct gt_coverage coverage = gt_attribution_coverage(attribution);

	assert_float_equal(coverage.sampled_ns / coverage.kernels_ns, 0.1, 0.015);
	assert_near(total_of(attribution), 2000 * (8e6 + 5e4 + 1e5 + 2e6), 0.01, 0.12);
	gt_attribution_close(attribution);
}

TEST(one_launch_that_outlasts_many_windows_is_counted_whole)
{
	struct scene scene = usual_scene();

	scene.rounds = 1;
	scene.kernels[0] = (struct kernel){2500 * GT_NS_PER_MS, 1e12, US, false};

	struct gt_attribution *attribution = play(scene);

	assert_near(guess_of(attribution, 0), 1e12, 0.002, 0.01);
	assert_true(gt_attribution_coverage(attribution).late_ns == 0);
	gt_attribution_close(attribution);
}

TEST(the_truth_is_inside_the_bound_in_random_scenes)
{
	uint64_t seed = 7;
	int inside = 0, tight = 0, all = 0;

	for (int trial = 0; trial < 40; trial++) {
		struct scene scene = usual_scene();

		scene.seed = next_random(&seed);
		scene.rounds = 1 + (int)pow(300, uniform(&seed));
		scene.jitter = 0.3 * uniform(&seed);
		scene.clock_error_ns = (int64_t)(next_random(&seed) % 4000) - 2000;
		for (size_t i = 0; i < MOST_KERNELS; i++) {
			double ns = 2000 * pow(150, uniform(&seed));

			scene.kernels[i] = (struct kernel){
				(int64_t)ns, ns * pow(30, uniform(&seed)),
				(int64_t)(ns * (trial % 4 ? 0.05 : uniform(&seed) - 0.5)), false};
		}

		struct gt_attribution *attribution = play(scene);

		for (size_t i = 0; i < MOST_KERNELS; i++, all++) {
			struct gt_guess guess = guess_of(attribution, i);

			inside += fabs(guess.mean - scene.kernels[i].count) <= guess.margin;
			tight += guess.margin < 0.25 * scene.kernels[i].count;
		}
		gt_attribution_close(attribution);
	}
	assert_in_range(100 * inside / all, 95, 100);
	assert_in_range(100 * tight / all, 33, 100);
}

static struct gt_guess guess_of_one_launch(int64_t start_ns, double cycles, double *seen)
{
	struct gt_attribution *attribution = gt_attribution_open();
	int64_t edges[101];
	double values[100][2] = {{5e4, 8000}};
	struct gt_guess guesses[2] = {0};

	for (size_t i = 0; i < GT_COUNT(edges); i++)
		edges[i] = EPOCH + (int64_t)i * 5 * US;
	for (size_t i = 1; i < GT_COUNT(values); i++)
		values[i][1] = cycles;
	gt_attribution_set_activity(attribution, 0, 1);
	gt_attribution_add_window(attribution,
				  &(struct gt_window){0, 2, false, 100, edges, *values});
	gt_attribution_add_interval(attribution,
				    &STAY(0, EPOCH + start_ns, EPOCH + start_ns + 20 * US));
	gt_attribution_finish(attribution);
	*seen = gt_attribution_guess(attribution, 0, 0, guesses);
	gt_attribution_close(attribution);
	return guesses[0];
}

TEST(a_launch_whose_time_falls_on_an_idle_device_gets_no_zero)
{
	double seen;

	guess_of_one_launch(200 * US, 450, &seen);
	assert_true(seen == 0);
	assert_true(guess_of_one_launch(200 * US, 8000, &seen).margin == 0 && seen == 1);
}

TEST(a_glimpse_of_a_launch_does_not_bound_the_rest)
{
	double seen;

	assert_float_equal(guess_of_one_launch(498 * US, 8000, &seen).margin, 18 * 1e4, 1);
}

/* As NVIDIA's OpenCL does: the device stirs at the start, and works after the stamped end. */
static struct gt_guess guess_of_late_work(size_t sample)
{
	struct gt_attribution *attribution = gt_attribution_open();
	int64_t edges[1001];
	double values[1000] = {0};

	for (size_t i = 0; i < GT_COUNT(edges); i++)
		edges[i] = EPOCH + (int64_t)i * 3 * US;
	values[sample] = 4e5;
	gt_attribution_doubt_clock(attribution);
	gt_attribution_add_window(attribution,
				  &(struct gt_window){0, 1, true, 1000, edges, values});
	gt_attribution_add_interval(attribution, &STAY(0, edges[100], edges[108]));
	gt_attribution_finish(attribution);

	struct gt_guess guess = guess_of(attribution, 0);

	assert_int_equal(gt_attribution_coverage(attribution).aligned_windows, 0);
	gt_attribution_close(attribution);
	return guess;
}

TEST(a_lone_launch_on_a_foreign_clock_gets_its_counts_or_admits_it)
{
	assert_near(guess_of_late_work(110), 4e5, 0.001, 0.05);
	assert_true(guess_of_late_work(400).margin >= 4e5);
}

static double next_number(char **text)
{
	return strtod(*text, text);
}

static struct gt_attribution *replay(double truths[MOST_KERNELS][3])
{
	static int64_t edges[2048];
	static double values[3 * GT_COUNT(edges)];
	struct gt_attribution *attribution = gt_attribution_open();
	struct gt_window window = {0, 3, true, 0, edges, values};
	FILE *file = fopen(GT_SOURCE_DIR "/tests/fixtures/h100-samples.txt", "r");
	char line[256];

	assert_non_null(file);
	edges[0] = EPOCH;
	while (fgets(line, sizeof(line), file)) {
		char *rest = line + 1;
		double n[4] = {0};

		for (size_t i = 0; i < GT_COUNT(n); i++)
			n[i] = next_number(&rest);
		if (*line == 'k')
			memcpy(*truths++, n, sizeof(*truths));
		if (*line == 'l')
			gt_attribution_add_interval(attribution,
						    &STAY((size_t)n[0], EPOCH + (int64_t)n[1],
							  EPOCH + (int64_t)(n[1] + n[2])));
		if (*line != 's')
			continue;
		if (window.fine != (n[0] < 15 * US)) {
			gt_attribution_add_window(attribution, &window);
			edges[0] = gt_window_end(&window);
			window = (struct gt_window){0, 3, !window.fine, 0, edges, values};
		}
		memcpy(&values[3 * window.count], &n[1], 3 * sizeof(double));
		window.count++;
		edges[window.count] = edges[window.count - 1] + (int64_t)n[0];
	}
	fclose(file);
	gt_attribution_add_window(attribution, &window);
	gt_attribution_finish(attribution);
	return attribution;
}

TEST(a_recording_from_an_h100_gives_the_known_answers)
{
	double truths[MOST_KERNELS][3] = {0};
	struct gt_attribution *attribution = replay(truths);
	struct gt_guess guesses[3];
	int long_readers = 0;

	for (size_t kernel = 0; kernel < 7; kernel++) {
		struct gt_population all = gt_attribution_population(attribution, kernel);
		double ns = all.ns / all.launches;

		assert_true(gt_attribution_guess(attribution, kernel, 0, guesses) > 30);
		for (size_t i = 0; i < 3; i++)
			assert_true(fabs(guesses[i].mean - truths[kernel][i]) <= guesses[i].margin);
		if (truths[kernel][0] && ns > 5 * US)
			assert_near(guesses[0], truths[kernel][0], ns > 25 * US ? 0.01 : 0.05, 0.2);
		if (ns > 25 * US)
			assert_near(guesses[2], truths[kernel][2], 0.05, 0.15);
		long_readers += truths[kernel][0] && ns > 25 * US;
	}
	assert_int_equal(long_readers, 2);
	gt_attribution_close(attribution);
}

TEST(the_fit_gives_no_negative_rate)
{
	struct gt_fit *fit = gt_fit_open(2);

	/* The first side is solved by 2 and 3. The second would be by 4 and -1. */
	gt_fit_expect(fit, (double[]){1e9, 1e9}, 1);
	gt_fit_add(fit, (struct gt_fit_term[]){{0, 1}}, 1, (double[]){2, 4}, 1);
	gt_fit_add(fit, (struct gt_fit_term[]){{0, 1}, {1, 1}}, 2, (double[]){5, 3}, 1);
	gt_fit_solve(fit);
	assert_float_equal(gt_fit_solution(fit, 0)[0], 2, 0.01);
	assert_float_equal(gt_fit_solution(fit, 1)[0], 3, 0.01);
	assert_float_equal(gt_fit_solution(fit, 0)[1], 3.5, 0.01);
	assert_true(gt_fit_solution(fit, 1)[1] == 0);
	gt_fit_close(fit);
}

TEST(a_history_stays_small_and_keeps_its_sum)
{
	struct gt_history history = {0};
	double sum = 0;

	for (int64_t i = 0; i < 100000; i++)
		gt_history_add(&history,
			       &(struct gt_window){0, 1, true, 1,
						   (int64_t[]){i * 5 * US, (i + 1) * 5 * US},
						   (double[]){3}});
	for (size_t i = 0; i < history.bins.count; i++)
		sum += history.sums[i];
	assert_in_range(history.bins.count, GT_HISTORY_BINS / 4, GT_HISTORY_BINS);
	assert_true(sum == 300000);
	gt_history_free(&history);
}

RUN_TESTS(CASE(fine_windows_give_kernels_and_pauses_give_the_total),
	  CASE(the_fit_finds_quiet_kernels_beside_loud_ones),
	  CASE(kernels_far_shorter_than_the_interval_are_told_apart_when_their_mix_varies),
	  CASE(overlapping_kernels_are_told_apart),
	  CASE(kernels_that_always_run_together_get_bounds_that_admit_it),
	  CASE(a_clock_that_is_off_is_found),
	  CASE(a_shape_that_works_differently_in_two_places_is_weighed_by_its_launches),
	  CASE(launches_with_guessed_times_count_in_totals_and_spoil_no_kernel),
	  CASE(work_that_is_not_reported_goes_to_no_kernel),
	  CASE(a_device_that_mostly_idles_gets_its_total_from_the_kernels),
	  CASE(time_outside_every_sample_is_measured_and_filled_in),
	  CASE(one_launch_that_outlasts_many_windows_is_counted_whole),
	  CASE(the_truth_is_inside_the_bound_in_random_scenes),
	  CASE(a_recording_from_an_h100_gives_the_known_answers),
	  CASE(a_launch_whose_time_falls_on_an_idle_device_gets_no_zero),
	  CASE(a_lone_launch_on_a_foreign_clock_gets_its_counts_or_admits_it),
	  CASE(a_glimpse_of_a_launch_does_not_bound_the_rest), CASE(the_fit_gives_no_negative_rate),
	  CASE(a_history_stays_small_and_keeps_its_sum))
