/* From readings in a run file to values and their states. */
#include <math.h>

#include "analysis/summary.h"
#include "recording.h"
#include "run/sql.h"

enum {
	SECTORS,
	HITS,
	READ,
	WRITTEN
};

static struct {
	struct gt_recorder recorder;
	struct gt_runfile *file;
	struct gt_view view;
	struct gt_summary *summary;
	struct gt_row row;
	size_t kernel;
	int64_t sequence;
} t;

static int begin(void **state)
{
	static const char *const counters[] = {"l1tex__t_sectors.sum",
					       "l1tex__t_sectors_lookup_hit.sum",
					       "dram__bytes_read.sum", "dram__bytes_write.sum"};

	(void)state;
	memset(&t, 0, sizeof(t));
	start_recording(&t.recorder);
	t.recorder.run.pass_count = 2;
	gt_pairs_set(&t.recorder.run.settings, "passes", "rotate");
	gt_run_source(&t.recorder.run,
		      gt_run_device(&t.recorder.run, &(struct gt_device){.key = (char *)"0"}),
		      "nvidia", "gh100");
	gt_run_kernel(&t.recorder.run,
		      &(struct gt_kernel){.symbol = (char *)"k", .key.work_items = {64, 2, 1}});
	GT_PUSH(t.recorder.run.processes)->rank = GT_UNKNOWN;
	for (size_t i = 0; i < GT_COUNT(counters); i++)
		gt_run_counter(&t.recorder.run, &(struct gt_counter){.name = (char *)counters[i]});
	return 0;
}

static int end(void **state)
{
	(void)state;
	gt_summary_close(t.summary);
	gt_runfile_close(t.file);
	return 0;
}

static void add(int64_t ns, uint32_t flags, const struct gt_reading *readings, size_t count)
{
	if (flags & GT_LAUNCH_REPEAT && t.recorder.run.processes.count == 1)
		*GT_PUSH(t.recorder.run.processes) =
			(struct gt_process){.rank = GT_UNKNOWN, .attempt = 1};

	struct gt_launch launch = {.kernel = t.kernel,
				   .process = (flags & GT_LAUNCH_REPEAT) != 0,
				   .sequence = t.sequence++,
				   .duration_ns = ns,
				   .range = GT_UNKNOWN,
				   .flags = flags | (count ? GT_LAUNCH_SERIALISED : 0),
				   .reading_count = count,
				   .readings = readings};

	gt_write_launch(&t.recorder.writer, &launch);
}

#define READING(which, in_pass, number)                                                            \
	{                                                                                          \
		.counter = (which), .pass = (in_pass), .value = (number), .instance_count = 1      \
	}
#define COUNTED(ns, flags, ...)                                                                    \
	add(ns, flags, (struct gt_reading[]){__VA_ARGS__},                                         \
	    sizeof((struct gt_reading[]){__VA_ARGS__}) / sizeof(struct gt_reading))

static const struct gt_value *summarise(const char *metrics)
{
	gt_strings_split(&t.recorder.run.metrics, metrics, ",");
	t.file = finish_recording(&t.recorder);
	t.summary = gt_summary_open(t.file, &t.view);
	assert_int_equal(gt_summary_next(t.summary, &t.row), 1);
	return t.row.values;
}

static bool has_digest(void)
{
	int64_t rows;

	assert_int_equal(gt_sql_number(t.file->database, "SELECT count(*) FROM digest", &rows), 0);
	return rows;
}

TEST(a_digest_stands_for_every_launch)
{
	int64_t rows;

	for (int64_t i = 0; i < 30001; i++)
		add(i % 3 ? 100 + i % 7 : 5000, 0, NULL, 0);
	COUNTED(100, 0, READING(SECTORS, 0, 300));
	COUNTED(5000, 0, READING(SECTORS, 0, 300));

	const struct gt_value *values = summarise("l1_requests,work_items");
	int64_t sum;

	gt_sql_number(t.file->database, "SELECT count(*) FROM digest", &rows);
	gt_sql_number(t.file->database, "SELECT sum(duration_ns) FROM launches", &sum);
	assert_int_equal(rows, 8 + 2);
	assert_int_equal(t.row.launches, 30003);
	assert_int_equal(t.row.time.timed, 30001);
	assert_true(t.row.time.sum == sum && t.row.time.median == 105);
	assert_true(t.row.time.min == 100 && t.row.time.max == 5000);
	assert_true(values[0].value == 300 && values[0].counted == 2);
	assert_true(values[1].counted == 30003 && values[1].counted_sum == 128 * 30003);
}

TEST(a_digest_outgrows_memory_and_stays_whole)
{
	for (int64_t i = 0; i < 420000; i++)
		add(i / 3, 0, NULL, 0);
	summarise("work_items");
	assert_true(has_digest());
	assert_int_equal(t.row.launches, 420000);
	assert_true(t.row.time.median == 69999.5L && t.row.time.mean == 69999.5L);
}

TEST(a_recovered_run_has_no_stale_digest)
{
	/* So many kinds that a part of the digest is written. */
	for (int64_t i = 0; i < 420000; i++)
		add(i % 140000, 0, NULL, 0);
	gt_writer_checkpoint(&t.recorder.writer);
	gt_writer_close(&t.recorder.writer);
	gt_run_free(&t.recorder.run);
	assert_int_equal(gt_writer_reopen(&t.recorder.writer, &t.recorder.run, t.recorder.path), 0);
	add(9, 0, NULL, 0);
	summarise("work_items");
	assert_int_equal(t.row.launches, 420001);
}

static void add_graph(int64_t sequence)
{
	struct gt_launch launch = {
		.kernel = gt_run_kernel(&t.recorder.run, &(struct gt_kernel){.symbol = (char *)"g",
									     .key.kind = GT_GRAPH}),
		.sequence = sequence,
		.start_ns = GT_UNKNOWN,
		.duration_ns = GT_UNKNOWN,
		.range = GT_UNKNOWN};

	gt_write_launch(&t.recorder.writer, &launch);
}

static void add_node(int64_t sequence, int64_t start_ns, int64_t duration_ns)
{
	struct gt_launch launch = {.sequence = sequence,
				   .start_ns = start_ns,
				   .duration_ns = duration_ns,
				   .range = GT_UNKNOWN,
				   .flags = GT_LAUNCH_IN_GRAPH};

	gt_write_launch(&t.recorder.writer, &launch);
}

TEST(a_graph_is_timed_across_checkpoints)
{
	add_graph(0);
	add_graph(1); /* never runs */
	for (int64_t start_ns = 300; start_ns; start_ns -= 100) {
		gt_writer_checkpoint(&t.recorder.writer);
		add_node(0, start_ns, 10);
	}
	summarise("work_items");
	assert_true(t.row.kind == GT_GRAPH && t.row.launches == 1 && t.row.time.sum == 210);
}

TEST(a_digest_has_the_final_times_of_graphs)
{
	int64_t rows;

	for (int64_t i = 0; i < 12000; i++) {
		add_graph(i);
		add_node(i, 0, 10 + i % 3);
		if (i % 1000 == 0)
			gt_writer_checkpoint(&t.recorder.writer);
	}
	/* Long after, the first launch turns out longer, and the next two to have no time. */
	add_node(0, 99990, 10);
	add_node(1, GT_UNKNOWN, GT_UNKNOWN);
	add_node(2, GT_UNKNOWN, GT_UNKNOWN);
	add_graph(12000); /* never runs */
	summarise("work_items");
	gt_sql_number(t.file->database, "SELECT count(*) FROM digest", &rows);
	assert_int_equal(rows, (3 + 1) + (3 + 1 + 1));
	assert_true(t.row.kind == GT_GRAPH && t.row.launches == 12000 && t.row.time.timed == 11998);
	assert_true(t.row.time.min == 10 && t.row.time.max == 100000);
	assert_int_equal(gt_summary_next(t.summary, &t.row), 1);
	assert_true(t.row.launches == 12003 && t.row.time.timed == 12001);
}

TEST(graphs_that_share_a_number_are_all_reported)
{
	for (int64_t i = 0; i < 12000; i++) {
		add_graph(i);
		add_node(i, 0, 10);
	}
	add_graph(5);
	add_node(5, 90, 10);
	summarise("work_items");
	assert_true(t.row.kind == GT_GRAPH && t.row.launches == 12001);
}

static int count_thousand_steps(void *thousands)
{
	++*(int *)thousands;
	return 0;
}

TEST(the_work_to_time_graphs_is_linear)
{
	const int graphs = 3000;
	int thousands = 0;

	for (int64_t i = 0; i < graphs; i++) {
		add_node(i, 0, 5);
		add_graph(i);
	}
	sqlite3_progress_handler(t.recorder.writer.database, 1000, count_thousand_steps,
				 &thousands);
	summarise("work_items");
	assert_true(t.row.time.sum == 5 * graphs);
	assert_in_range(thousands, 1, graphs);
}

TEST(a_ratio_is_that_of_the_sums)
{
	COUNTED(10, 0, READING(SECTORS, 0, 100), READING(HITS, 0, 100));
	COUNTED(10, 0, READING(SECTORS, 0, 300), READING(HITS, 0, 0));

	const struct gt_value *values = summarise("l1_hit_rate,l1_requests,work_items");

	assert_true(values[0].value == 25 && values[0].min == 0 && values[0].max == 100);
	assert_true(isnan(values[0].counted_sum) && values[0].varies &&
		    values[0].state == GT_MEASURED);
	assert_true(values[1].value == 200 && values[1].counted_sum == 400 &&
		    values[1].counted == 2);
	assert_true(values[2].value == 128 && t.row.time.serialised);
}

TEST(times_come_from_free_launches_and_bandwidth_from_counted_ones)
{
	COUNTED(1000, 0, READING(READ, 0, 3000), READING(WRITTEN, 0, 1000));
	add(10, 0, NULL, 0);
	add(20, 0, NULL, 0);
	add(90, 0, NULL, 0);
	assert_true(summarise("dram_bandwidth")->value == 4e9L);
	assert_true(t.row.time.sum == 1120 && t.row.time.mean == 40 && t.row.time.median == 20);
	assert_true(t.row.time.timed == 3 && t.row.launches == 4 && !t.row.time.serialised);
}

TEST(missing_values_have_a_state_and_no_number)
{
	COUNTED(10, 0, READING(SECTORS, 0, 0), READING(HITS, 0, 0), READING(READ, 0, 5));
	gt_run_caveat(&t.recorder.run, 0, GT_UNKNOWN, "dram__bytes_read.sum", GT_SUSPECT, "gated");
	gt_run_caveat(&t.recorder.run, 0, GT_UNKNOWN, "flops", GT_UNSUPPORTED, "none here");

	const struct gt_value *values =
		summarise("l1_hit_rate,dram_write_bytes,dram_read_bytes,flops,l1_hits");
	const enum gt_state states[] = {GT_UNDEFINED, GT_NOT_COLLECTED, GT_SUSPECT, GT_UNSUPPORTED};

	for (size_t i = 0; i < GT_COUNT(states); i++)
		assert_true(values[i].state == states[i] && isnan(values[i].value) &&
			    values[i].why);
	assert_holds(values[1].why, "--passes rerun");
	assert_true(values[2].raw == 5 && values[4].value == 0 && values[4].state == GT_MEASURED);
	assert_int_equal(gt_summary_check_complete(t.summary), -1);
}

TEST(a_ratio_across_passes_is_estimated)
{
	add(10, 0, NULL, 0);
	COUNTED(10, 0, READING(SECTORS, 0, 100));
	COUNTED(10, 0, READING(SECTORS, 0, 300));
	COUNTED(10, 0, READING(HITS, 1, 50));

	const struct gt_value *value = summarise("l1_hit_rate");

	assert_true(value->value == 25 && value->state == GT_ESTIMATED && value->counted == 1);
}

TEST(a_merged_row_is_suspect_if_any_of_its_shapes_is)
{
	t.view.by = GT_BY_KERNEL;
	COUNTED(10, 0, READING(SECTORS, 0, 100));
	t.kernel = gt_run_kernel(&t.recorder.run, &(struct gt_kernel){.symbol = (char *)"k",
								      .key.work_items = {1, 1, 1}});
	COUNTED(10, 0, READING(SECTORS, 0, 0));
	gt_run_caveat(&t.recorder.run, 0, (int64_t)t.kernel, "l1tex__t_sectors.sum", GT_SUSPECT,
		      "gated");
	assert_int_equal(summarise("l1_requests")->state, GT_SUSPECT);
}

TEST(counts_keep_64_bits)
{
	/* No true count is that large, so it is shown as the raw reading. */
	COUNTED(10, 0, READING(READ, 0, (gt_number)UINT64_MAX - 2));
	assert_string_equal(gt_exact(summarise("dram_read_bytes")->raw).text,
			    "18446744073709551613");
}

TEST(a_rerun_joins_its_launch_and_keeps_its_own_time)
{
	t.view.by = GT_BY_LAUNCH;
	COUNTED(10, 0, READING(SECTORS, 0, 7));
	COUNTED(1000, GT_LAUNCH_REPEAT, READING(READ, 1, 1000), READING(WRITTEN, 1, 0));

	const struct gt_value *values = summarise("l1_requests,dram_bandwidth");

	assert_true(values[0].value == 7 && values[1].value == 1e9L && t.row.time.sum == 10);
	assert_int_equal(t.summary->row_count, 1);
	assert_int_equal(t.file->run.notices.count, 0);
}

TEST(a_rerun_with_other_launches_is_reported)
{
	COUNTED(10, 0, READING(SECTORS, 0, 7));
	add(10, 0, NULL, 0);
	COUNTED(10, GT_LAUNCH_REPEAT, READING(READ, 1, 9));
	summarise("dram_read_bytes");
	assert_int_equal(t.row.launches, 2);
	assert_string_equal(t.file->run.notices.items[0].code, "passes-differ");
}

#undef CASE
#define CASE(test) cmocka_unit_test_setup_teardown(test, begin, end)
RUN_TESTS(CASE(a_digest_stands_for_every_launch), CASE(a_digest_outgrows_memory_and_stays_whole),
	  CASE(a_recovered_run_has_no_stale_digest), CASE(a_graph_is_timed_across_checkpoints),
	  CASE(a_digest_has_the_final_times_of_graphs),
	  CASE(graphs_that_share_a_number_are_all_reported),
	  CASE(the_work_to_time_graphs_is_linear), CASE(a_ratio_is_that_of_the_sums),
	  CASE(times_come_from_free_launches_and_bandwidth_from_counted_ones),
	  CASE(missing_values_have_a_state_and_no_number), CASE(a_ratio_across_passes_is_estimated),
	  CASE(counts_keep_64_bits), CASE(a_merged_row_is_suspect_if_any_of_its_shapes_is),
	  CASE(a_rerun_joins_its_launch_and_keeps_its_own_time),
	  CASE(a_rerun_with_other_launches_is_reported))
