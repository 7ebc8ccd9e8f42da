/*
 * Seeded programs whose kernels keep one shape while their work changes. They are counted as a
 * collector chooses, or sampled in windows, and the rows are set against the known truth.
 */
#include <math.h>

#include "analysis/stand_in.h"
#include "analysis/summary.h"
#include "guest/spread.h"
#include "metrics/definitions.h"
#include "record/sampling/sampled_device.h"
#include "recording.h"

#define US INT64_C(1000)
#define EPOCH (INT64_C(1700000000) * GT_NS_PER_S)
#define SEEDS 10
#define ROUNDS 600
/* A launch's time is known this many launches after it was chosen. */
#define LAG 12
#define INTERVAL (8 * US)

enum kind {
	WARMS_UP,
	GROWS,
	ALTERNATES,
	RARELY_LARGE,
	KIND_COUNT
};

static const char *const names[] = {"warms_up", "grows", "alternates", "rarely_large"};

struct program {
	struct gt_recorder recorder;
	GT_ARRAY(struct gt_launch) launches;
	GT_ARRAY(double) bytes;
	double of_kernel[KIND_COUNT], of_range[2];
};

struct score {
	int rows, inside;
};

static double uniform(uint64_t *seed)
{
	return (double)(next_random(seed) % 1000000) / 1e6;
}

static double megabytes(enum kind kind, int round, uint64_t *seed)
{
	if (kind == WARMS_UP)
		return round < 20 ? 4 : 500;
	if (kind == GROWS)
		return 4 + round;
	if (kind == ALTERNATES)
		return round % 2 ? 400 : 20;
	return uniform(seed) < 0.02 ? 2000 : 16;
}

static void add(struct program *program, size_t kernel, int64_t start_ns, int64_t ns, double bytes,
		int64_t range)
{
	*GT_PUSH(program->launches) = (struct gt_launch){.kernel = kernel,
							 .sequence = (int64_t)program->bytes.count,
							 .start_ns = start_ns,
							 .duration_ns = ns,
							 .range = range};
	*GT_PUSH(program->bytes) = bytes;
	program->of_kernel[kernel] += bytes;
	program->of_range[range] += bytes;
}

static void begin(struct program *program)
{
	struct gt_run *run = &program->recorder.run;

	*program = (struct program){0};
	start_recording(&program->recorder);
	gt_strings_add(&run->metrics, "dram_read_bytes");
	gt_run_source(run, gt_run_device(run, &(struct gt_device){.key = (char *)"0"}), "api",
		      "gh100");
	gt_run_counter(run, &(struct gt_counter){.name = (char *)"dram__bytes_read.sum"});
	GT_PUSH(run->processes)->rank = GT_UNKNOWN;
	gt_intern(&run->ranges, "early");
	gt_intern(&run->ranges, "late");
	for (size_t i = 0; i < KIND_COUNT; i++)
		gt_run_kernel(run, &(struct gt_kernel){.symbol = names[i]});
}

/* Each kernel has a bandwidth of its own, and times and counts are a little noisy. */
static void lay_out(struct program *program, uint64_t seed)
{
	int64_t at = EPOCH + 100 * US;

	begin(program);
	for (int round = 0; round < ROUNDS; round++) {
		for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
			double bytes = 1e6 * megabytes(kind, round, &seed) *
				       (0.99 + 0.02 * uniform(&seed));
			int64_t ns = (int64_t)((2000 + bytes / (1500.0 + 600 * kind)) *
					       (0.96 + 0.08 * uniform(&seed)));

			add(program, kind, at, ns, round ? bytes : bytes + 5e6,
			    round >= ROUNDS / 3);
			at += ns + (int64_t)(3000 * uniform(&seed));
		}
	}
}

static void count_chosen(struct program *program, bool sees_arguments)
{
	struct gt_spread *spreads[KIND_COUNT];
	size_t counted = 0;

	for (size_t i = 0; i < KIND_COUNT; i++)
		spreads[i] = gt_alloc(1, sizeof(struct gt_spread) + sizeof(uint64_t));
	for (size_t i = 0; i < program->launches.count; i++) {
		struct gt_launch *launch = &program->launches.items[i];
		const struct gt_reading reading = {.value = program->bytes.items[i],
						   .instance_count = 1};
		uint64_t context =
			sees_arguments ? (uint64_t)(2 * log2(program->bytes.items[i])) : 0;

		if (i >= LAG)
			gt_spread_learn(spreads[launch[-LAG].kernel], 1,
					launch[-LAG].flags ? 0 : -1, launch[-LAG].duration_ns);
		if (gt_spread_wish(spreads[launch->kernel], 1, context).level) {
			gt_spread_book(spreads[launch->kernel], 0);
			launch->flags = GT_LAUNCH_SERIALISED;
			launch->duration_ns += 1500;
			launch->reading_count = 1;
			launch->readings = &reading;
			counted++;
		}
		gt_write_launch(&program->recorder.writer, launch);
	}
	assert_in_range(counted, 1, program->launches.count / 5);
	for (size_t i = 0; i < KIND_COUNT; i++)
		free(spreads[i]);
}

/* Bytes, and active cycles. `*first` is a launch that has not ended before `from`. */
static void counts_between(const struct program *program, size_t *first, int64_t from, int64_t to,
			   double values[2])
{
	for (size_t i = *first; i < program->launches.count; i++) {
		const struct gt_launch *launch = &program->launches.items[i];
		int64_t end = launch->start_ns + launch->duration_ns;
		double ns = fmin((double)(end - from), (double)(to - from)) -
			    fmax(0, (double)(launch->start_ns - from));

		if (launch->start_ns >= to)
			break;
		if (ns <= 0) {
			*first = i;
			continue;
		}
		values[0] += program->bytes.items[i] * ns / (double)launch->duration_ns;
		values[1] += 1.7 * ns;
	}
}

static void take_window(struct gt_sampled_device *sampled, const struct program *program,
			size_t *first, int64_t from, int64_t interval, size_t count)
{
	struct gt_window window = {0,
				   2,
				   count > 1,
				   count,
				   gt_alloc(count + 1, sizeof(int64_t)),
				   gt_alloc(2 * count, sizeof(double))};

	for (size_t i = 0; i <= count; i++)
		window.edges[i] = from + (int64_t)i * interval;
	for (size_t i = 0; i < count; i++)
		counts_between(program, first, window.edges[i], window.edges[i + 1],
			       &window.values[2 * i]);
	gt_sampled_device_take_window(sampled, &window);
	gt_window_free(&window);
}

/* A window takes 16 times its length to decode, and that pause is one sample. */
static void sample(struct program *program, uint64_t seed)
{
	static const struct gt_sampler method = {.sees_copies = true};
	struct gt_run *run = &program->recorder.run;
	struct gt_sampled_device sampled = {
		.sampler = {.method = &method,
			    .source = {.backend = "api", .chip = "gh100"},
			    .catalog = gt_catalog_open(NULL)},
		.attribution = gt_attribution_open(),
		.program_started = true};
	struct gt_pass *pass = GT_PUSH(sampled.sampler.plan.plan.passes);
	const struct gt_launch *last = &program->launches.items[program->launches.count - 1];
	size_t first = 0;

	run->mode = GT_MODE_SAMPLE;
	gt_strings_split(&pass->counters, "dram__bytes_read.sum active", " ");
	sampled.sampler.plan.activity = gt_strdup("active");
	gt_attribution_expect_all_work(sampled.attribution);
	GT_EACH(launch, program->launches) {
		gt_sampled_device_take_launch(&sampled, run, launch);
		gt_write_launch(&program->recorder.writer, launch);
	}
	for (int64_t at = EPOCH; at <= last->start_ns + last->duration_ns;) {
		int64_t count = 60 + (int64_t)(150 * uniform(&seed));

		take_window(&sampled, program, &first, at, INTERVAL, (size_t)count);
		take_window(&sampled, program, &first, at + count * INTERVAL, 16 * count * INTERVAL,
			    1);
		at += 17 * count * INTERVAL;
	}
	gt_sampled_device_conclude(&sampled, run, 0, &program->recorder.writer);
	gt_sampled_device_close(&sampled);
	gt_catalog_close(sampled.sampler.catalog);
}

static struct gt_runfile *finish(struct program *program)
{
	free(program->launches.items);
	free(program->bytes.items);
	return finish_recording(&program->recorder);
}

static void judge_rows(struct program *program, struct score *score)
{
	GT_AUTO_RUNFILE struct gt_runfile *file = finish(program);
	struct gt_row row;

	for (int by_range = 0; by_range < 2; by_range++) {
		const struct gt_view view = {.by = by_range ? GT_BY_RANGE : GT_BY_SHAPE};
		struct gt_summary *summary = gt_summary_open(file, &view);
		double total = 0;

		while (gt_summary_next(summary, &row) > 0) {
			double truth = by_range ? program->of_range[gt_same(row.range, "late")]
						: program->of_kernel[row.kernel];
			double error = fabs((double)row.values->total / truth - 1);

			if (!(error < 0.05))
				fail_msg("%s is off by %.3f", by_range ? row.range : row.name,
					 error);
			assert_int_equal(row.values->state, GT_ESTIMATED);
			assert_true(by_range || row.variant_count > 1);
			score->rows++;
			score->inside += error <= row.values->error;
			total += (double)row.values->total;
		}
		assert_float_equal(total / (program->of_range[0] + program->of_range[1]), 1, 0.03);
		gt_summary_close(summary);
	}
}

TEST(chosen_launches_stand_for_their_rows_and_ranges)
{
	struct score score = {0};
	struct program program;

	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		lay_out(&program, seed);
		count_chosen(&program, seed % 2);
		judge_rows(&program, &score);
	}
	assert_in_range(score.inside, score.rows * 9 / 10, score.rows);
}

TEST(samples_stand_for_their_rows_and_ranges)
{
	struct score score = {0};
	struct program program;

	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		lay_out(&program, seed);
		sample(&program, seed);
		judge_rows(&program, &score);
	}
	assert_in_range(score.inside, score.rows * 9 / 10, score.rows);
}

/* Its texts do not last. */
static struct gt_value value_of(struct gt_runfile *file, enum kind kind)
{
	const struct gt_view view = {0};
	struct gt_summary *summary = gt_summary_open(file, &view);
	struct gt_row row;

	do
		assert_int_equal(gt_summary_next(summary, &row), 1);
	while (row.kernel != kind);

	struct gt_value value = *row.values;

	gt_summary_close(summary);
	return value;
}

TEST(a_lone_launch_is_measured_in_a_window_and_in_a_pause)
{
	struct program program;

	begin(&program);
	add(&program, 0, EPOCH + 101 * US, 5 * US, 8388608, 0);
	add(&program, 1, EPOCH + 5000 * US, 2 * US, 4096, 0);
	sample(&program, 1);

	GT_AUTO_RUNFILE struct gt_runfile *file = finish(&program);

	for (enum kind kind = 0; kind < 2; kind++) {
		assert_int_equal(value_of(file, kind).state, GT_MEASURED);
		assert_true(value_of(file, kind).value == program.of_kernel[kind]);
	}
}

TEST(a_kernel_that_no_window_shows_gets_what_the_others_leave)
{
	struct program program;

	begin(&program);
	for (int64_t i = 0; i < 60; i++)
		add(&program, i >= 30, EPOCH + (100 + 101 * i) * US, 100 * US, i < 30 ? 1e8 : 3e8,
		    0);
	sample(&program, 1);

	GT_AUTO_RUNFILE struct gt_runfile *file = finish(&program);
	const struct gt_value value = value_of(file, 1);

	assert_float_equal(value.value, 3e8, 3e6);
	assert_true(value.state == GT_ESTIMATED && value.error < 0.25);
}

TEST(the_first_launches_alone_do_not_stand_for_later_and_longer_ones)
{
	struct program program;

	lay_out(&program, 1);
	for (size_t i = 0; i < program.launches.count; i++) {
		struct gt_launch *launch = &program.launches.items[i];
		const struct gt_reading reading = {.value = program.bytes.items[i],
						   .instance_count = 1};

		launch->reading_count = i < (size_t)8 * KIND_COUNT;
		launch->readings = &reading;
		gt_write_launch(&program.recorder.writer, launch);
	}

	GT_AUTO_RUNFILE struct gt_runfile *file = finish(&program);

	assert_int_equal(value_of(file, WARMS_UP).state, GT_NOT_COLLECTED);
	assert_int_equal(value_of(file, GROWS).state, GT_NOT_COLLECTED);
	assert_float_equal(value_of(file, ALTERNATES).total / program.of_kernel[ALTERNATES], 1,
			   0.02);
}

/* As in decoding, where one small kernel picks each token. */
TEST(a_quiet_kernel_among_loud_ones_is_inside_its_bound)
{
	int shown = 0;

	for (uint64_t number = 1; number <= 2 * SEEDS; number++) {
		struct program program;
		uint64_t seed = number;
		int64_t at = EPOCH + 100 * US;

		begin(&program);
		for (int i = 1; i <= 30 * 100; i++) {
			size_t kernel = i % 100 ? (size_t)i % 3 : 3;
			int64_t ns = (int64_t)(20 * US * (0.9 + 0.2 * uniform(&seed)));

			add(&program, kernel, at, ns,
			    kernel == 3 ? 1e5 : 2e7 * (0.7 + 0.6 * uniform(&seed)), 0);
			at += ns + (int64_t)(40 * US * uniform(&seed));
		}
		sample(&program, number);

		GT_AUTO_RUNFILE struct gt_runfile *file = finish(&program);
		const struct gt_value value = value_of(file, 3);

		assert_true(value.state == GT_NOT_COLLECTED ||
			    fabsl(value.value - 1e5) <= value.margin);
		shown += value.state == GT_ESTIMATED;
	}
	assert_true(shown > SEEDS);
}

/* In us and MB, from an H200. */
TEST(rough_neighbours_show_that_work_grows_with_time)
{
	const struct gt_point points[] = {{128e3, 571, .rough = true},
					  {181e3, 798, .rough = true},
					  {223e3, 1000, .rough = false}};

	assert_float_equal(1000 * gt_stand_in(points, GT_COUNT(points), 2, 181e3).factor, 798, 10);
}

RUN_TESTS(CASE(a_quiet_kernel_among_loud_ones_is_inside_its_bound),
	  CASE(rough_neighbours_show_that_work_grows_with_time),
	  CASE(chosen_launches_stand_for_their_rows_and_ranges),
	  CASE(samples_stand_for_their_rows_and_ranges),
	  CASE(a_lone_launch_is_measured_in_a_window_and_in_a_pause),
	  CASE(a_kernel_that_no_window_shows_gets_what_the_others_leave),
	  CASE(the_first_launches_alone_do_not_stand_for_later_and_longer_ones))
