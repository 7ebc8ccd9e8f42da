/* What a run keeps through saving and merging, and what that costs. */
#include <stdio.h>

#include "analysis/summary.h"
#include "recording.h"
#include "run/merge.h"

#define RANGES 150000

static void begin(struct gt_recorder *recorder)
{
	start_recording(recorder);
	gt_run_source(&recorder->run,
		      gt_run_device(&recorder->run, &(struct gt_device){.key = (char *)"0"}),
		      "test", NULL);
	GT_PUSH(recorder->run.processes)->rank = GT_UNKNOWN;
}

static void launch(struct gt_recorder *recorder, const char *code, const char *caller,
		   int64_t range)
{
	size_t kernel =
		gt_run_kernel(&recorder->run, &(struct gt_kernel){.symbol = "k", .code = code});
	uint32_t number =
		caller ? gt_run_caller(&recorder->run, &(struct gt_caller){.phase = caller}) : 0;

	gt_write_launch(&recorder->writer, &(struct gt_launch){.kernel = kernel,
							       .duration_ns = 10,
							       .range = range,
							       .caller = number});
}

static void launch_in_steps(struct gt_recorder *recorder, int first, int count)
{
	char name[32];

	for (int step = first; step < first + count; step++) {
		snprintf(name, sizeof(name), "step %d", step);
		launch(recorder, NULL, NULL, (int64_t)gt_intern(&recorder->run.ranges, name));
	}
}

static struct gt_runfile *merged(struct gt_recorder parts[2])
{
	struct gt_merge merge;

	assert_int_equal(gt_merge_start(&merge, 2, GT_NEVER_ENTERED), 0);
	for (int i = 0; i < 2; i++) {
		GT_AUTO_RUNFILE struct gt_runfile *part = finish_recording(&parts[i]);

		assert_int_equal(gt_merge_add(&merge, part), 0);
	}

	struct gt_runfile *file = gt_merge_finish(&merge, gt_judge_run);

	gt_merge_close(&merge);
	assert_non_null(file);
	return file;
}

static int count_statement(unsigned kind, void *count, void *statement, void *text)
{
	(void)kind, (void)statement, (void)text;
	++*(int *)count;
	return 0;
}

TEST(a_checkpoint_costs_what_is_new_and_not_what_there_is)
{
	struct gt_recorder recorder;
	int statements = 0;

	begin(&recorder);
	launch_in_steps(&recorder, 0, RANGES);
	gt_writer_checkpoint(&recorder.writer);
	sqlite3_trace_v2(recorder.writer.database, SQLITE_TRACE_STMT, count_statement, &statements);
	launch_in_steps(&recorder, RANGES, 1);
	gt_writer_checkpoint(&recorder.writer);
	assert_in_range(statements, 1, 50);

	GT_AUTO_RUNFILE struct gt_runfile *file = finish_recording(&recorder);

	assert_int_equal(file->run.ranges.count, RANGES + 1);
}

TEST(merged_runs_share_the_ranges_that_they_both_have)
{
	struct gt_recorder parts[2];

	for (int i = 0; i < 2; i++) {
		begin(&parts[i]);
		launch_in_steps(&parts[i], i * RANGES / 2, RANGES);
	}

	GT_AUTO_RUNFILE struct gt_runfile *file = merged(parts);

	assert_int_equal(file->run.ranges.count, RANGES + RANGES / 2);
	assert_string_equal(file->run.ranges.items[RANGES], "step 150000");
	assert_int_equal(gt_runfile_count_launches(file), 2 * RANGES);
}

TEST(code_makes_a_row_of_its_own_and_a_caller_does_not)
{
	struct gt_recorder parts[2];

	begin(&parts[0]);
	begin(&parts[1]);
	launch(&parts[0], "large", "forward", GT_UNKNOWN);
	launch(&parts[0], "small", "forward", GT_UNKNOWN);
	launch(&parts[1], "small", "backward", GT_UNKNOWN);
	launch(&parts[1], "large", "forward", GT_UNKNOWN);

	GT_AUTO_RUNFILE struct gt_runfile *file = merged(parts);
	const struct gt_view view = {0};
	struct gt_summary *summary = gt_summary_open(file, &view);

	assert_int_equal(file->run.kernels.count, 2);
	assert_int_equal(file->run.callers.count, 2);
	assert_string_equal(file->run.callers.items[1].phase, "backward");
	assert_int_equal(summary->row_count, 2);
	assert_int_equal(summary->launches, 4);
	gt_summary_close(summary);
}

RUN_TESTS(CASE(a_checkpoint_costs_what_is_new_and_not_what_there_is),
	  CASE(merged_runs_share_the_ranges_that_they_both_have),
	  CASE(code_makes_a_row_of_its_own_and_a_caller_does_not))
