/* A thinned run against the same launches kept whole. */
#include "run/thinning.h"

#include <math.h>

#include "analysis/summary.h"
#include "recording.h"
#include "run/merge.h"
#include "run/sql.h"

#define LIMIT 2000
#define ROWS 40
#define NODES 5

struct program {
	int64_t launches, spread_ns;
	bool has_graphs, is_killed;
};

static void begin(struct gt_recorder *recorder, int64_t limit)
{
	struct gt_run *run = &recorder->run;

	gt_recorder_init(recorder);
	if (limit)
		gt_pairs_set_number(&run->settings, GT_SETTING_KEEP_LAUNCHES, limit);
	assert_int_equal(gt_recorder_start(recorder, &(struct gt_recording){0}), 0);
	gt_run_source(run, gt_run_device(run, &(struct gt_device){.key = (char *)"0"}), "test",
		      NULL);
	gt_run_counter(run, &(struct gt_counter){.name = (char *)"ticks"});
	gt_strings_add(&run->metrics, "ticks");
	GT_PUSH(run->processes)->rank = GT_UNKNOWN;
	gt_intern(&run->ranges, "step");
	for (uint64_t i = 0; i <= ROWS; i++)
		gt_run_kernel(run,
			      &(struct gt_kernel){.symbol = "k",
						  .key.work_items = {i + 1, 1, 1},
						  .key.kind = i == ROWS ? GT_GRAPH : GT_KERNEL});
}

static void kill_and_resume(struct gt_recorder *recorder)
{
	GT_AUTO_FREE char *folder = recorder->folder;

	recorder->folder = NULL;
	gt_recorder_close(recorder);
	assert_int_equal(gt_recorder_resume(recorder, NULL, GT_UNKNOWN, folder, -1), 0);
}

static struct gt_runfile *record(const struct program *program, int64_t limit)
{
	struct gt_recorder recorder;
	unsigned seed = 1;
	int64_t now_ns = 1;

	begin(&recorder, limit);
	for (int64_t i = 0; i < program->launches; i++) {
		const struct gt_reading reading = {.value = rand_r(&seed) % 100};
		struct gt_launch launch = {.kernel = (size_t)(i % ROWS),
					   .sequence = program->has_graphs ? i / NODES : i,
					   .start_ns = now_ns,
					   .duration_ns =
						   100000 + rand_r(&seed) % program->spread_ns,
					   .range = i % 7 ? GT_UNKNOWN : 0,
					   .flags = program->has_graphs ? GT_LAUNCH_IN_GRAPH : 0};

		now_ns += launch.duration_ns + 10;
		if (i % 1001 == 0 && !program->has_graphs) {
			launch.flags = GT_LAUNCH_SERIALISED;
			launch.readings = &reading;
			launch.reading_count = 1;
		}
		/* Before, among and after its kernels. */
		if (program->has_graphs && i % NODES == launch.sequence % NODES)
			gt_write_launch(&recorder.writer,
					&(struct gt_launch){
						ROWS, 0, launch.sequence, .start_ns = GT_UNKNOWN,
						.duration_ns = GT_UNKNOWN, .range = GT_UNKNOWN});
		gt_write_launch(&recorder.writer, &launch);
		if (i % 10007 == 0 || i + 1 == program->launches / 2)
			gt_writer_checkpoint(&recorder.writer);
		if (program->is_killed && i + 1 == program->launches / 2)
			kill_and_resume(&recorder);
	}
	return finish_recording(&recorder);
}

static int64_t number_of(const struct gt_runfile *file, const char *query)
{
	int64_t number;

	assert_int_equal(gt_sql_number(file->database, query, &number), 0);
	return number;
}

static void assert_alike(struct gt_runfile *whole, struct gt_runfile *thin, double median_error)
{
	assert_int_equal(gt_runfile_count_launches(thin), gt_runfile_count_launches(whole));
	for (int by_range = 0; by_range < 2; by_range++) {
		const struct gt_view view = {.by = by_range ? GT_BY_RANGE : GT_BY_SHAPE};
		struct gt_summary *first = gt_summary_open(whole, &view),
				  *second = gt_summary_open(thin, &view);
		struct gt_row a, b;

		assert_non_null(first);
		assert_non_null(second);
		assert_true(first->row_count > 1 && first->row_count == second->row_count);
		while (gt_summary_next(first, &a) > 0 && gt_summary_next(second, &b) > 0) {
			assert_int_equal(a.launches, b.launches);
			assert_int_equal(a.time.timed, b.time.timed);
			assert_true(a.time.sum == b.time.sum && a.time.min == b.time.min &&
				    a.time.max == b.time.max);
			assert_true(fabsl(b.time.median / a.time.median - 1) <= median_error);
			assert_int_equal(a.values->counted, b.values->counted);
			assert_true(!a.values->counted ||
				    a.values->counted_sum == b.values->counted_sum);
		}
		gt_summary_close(first);
		gt_summary_close(second);
	}
}

static void compare(const struct program *program, double median_error)
{
	GT_AUTO_RUNFILE struct gt_runfile *whole = record(program, 0),
					  *thin = record(program, LIMIT);

	assert_alike(whole, thin, median_error);
	assert_int_equal(whole->binned_launches, 0);
	assert_in_range(thin->binned_launches, program->launches * 3 / 4, program->launches);
	assert_in_range(number_of(thin, "SELECT count(*) FROM histogram"), 1, 1 << 17);
}

TEST(every_figure_of_a_row_is_exact)
{
	compare(&(struct program){.launches = 60000, .spread_ns = 300}, 0);
}

TEST(bins_widen_when_durations_are_too_many)
{
	compare(&(struct program){.launches = 100000, .spread_ns = 200000}, 0.004);
}

TEST(graphs_keep_their_times)
{
	compare(&(struct program){.launches = 50000, .spread_ns = 300, .has_graphs = true}, 0);
}

TEST(a_recovery_goes_on_thinning)
{
	compare(&(struct program){60000, 300, .is_killed = true}, 0);
	compare(&(struct program){60000, 300, .has_graphs = true, .is_killed = true}, 0);
}

TEST(the_sample_covers_the_run_and_its_weights_add_up)
{
	GT_AUTO_RUNFILE struct gt_runfile *thin =
		record(&(struct program){.launches = 100000, .spread_ns = 300}, LIMIT);
	struct gt_launch launch;
	int64_t stored = 0, weight = 0, last = 0;

	assert_int_equal(gt_runfile_rewind(thin, GT_AS_SUBMITTED), 0);
	for (; gt_runfile_next(thin, &launch) > 0; stored++) {
		weight += gt_launch_weight(&launch);
		last = launch.reading_count ? last : launch.sequence;
	}
	assert_in_range(stored, LIMIT, 3 * LIMIT);
	assert_in_range(weight, 90000, 110000);
	assert_in_range(last, 98000, 100000);
}

static struct gt_runfile *merged_twice(int64_t limit)
{
	GT_AUTO_RUNFILE struct gt_runfile *part =
		record(&(struct program){.launches = 30000, .spread_ns = 300}, limit);
	struct gt_merge merge;

	assert_int_equal(gt_merge_start(&merge, 2, GT_NEVER_ENTERED), 0);
	for (int i = 0; i < 2; i++)
		assert_int_equal(gt_merge_add(&merge, part), 0);

	struct gt_runfile *file = gt_merge_finish(&merge, gt_judge_run);

	gt_merge_close(&merge);
	assert_non_null(file);
	return file;
}

TEST(a_merge_keeps_the_histograms)
{
	GT_AUTO_RUNFILE struct gt_runfile *whole = merged_twice(0), *thin = merged_twice(LIMIT);

	assert_alike(whole, thin, 0);
}

RUN_TESTS(CASE(every_figure_of_a_row_is_exact), CASE(bins_widen_when_durations_are_too_many),
	  CASE(graphs_keep_their_times), CASE(a_recovery_goes_on_thinning),
	  CASE(the_sample_covers_the_run_and_its_weights_add_up),
	  CASE(a_merge_keeps_the_histograms))
