/* Which launches of two collectors are taken for one. */
#include "recording.h"
#include "run/model.h"
#include "run/sql.h"

#define MS INT64_C(1000000)

struct seen {
	const char *backend, *device, *symbol;
	size_t process;
	uint64_t items;
	int64_t start_ms;
};

static void add(struct gt_writer *writer, struct gt_run *run, const struct seen *seen)
{
	size_t device = gt_run_device(run, &(struct gt_device){.key = (char *)seen->device});
	struct gt_kernel kernel = {.symbol = (char *)seen->symbol,
				   .key.source = gt_run_source(run, device, seen->backend, NULL),
				   .key.work_items = {seen->items, 1, 1}};

	if (gt_same(seen->backend, "upper"))
		gt_pairs_set(&run->sources.items[kernel.key.source].facts, GT_SOURCE_RUNS_ON,
			     "none lower");
	gt_write_launch(writer, &(struct gt_launch){.kernel = gt_run_kernel(run, &kernel),
						    .process = seen->process,
						    .start_ns = seen->start_ms * MS,
						    .duration_ns = MS,
						    .range = GT_UNKNOWN});
}

/* A bit for each launch that is left. */
static int64_t survivors(const struct seen *all, size_t count)
{
	struct gt_recorder recorder;
	int64_t bits;

	start_recording(&recorder);
	for (int i = 0; i < 2; i++)
		GT_PUSH(recorder.run.processes)->pid = i;
	for (size_t i = 0; i < count; i++)
		add(&recorder.writer, &recorder.run, &all[i]);

	struct gt_runfile *file = finish_recording(&recorder);

	assert_int_equal(gt_sql_number(file->database, "SELECT sum(1 << id) FROM launches", &bits),
			 0);
	gt_runfile_close(file);
	return bits;
}

TEST(a_duplicate_differs_in_nothing)
{
	const struct {
		struct seen other;
		bool is_duplicate;
	} cases[] = {
		{{"lower", "a", "vadd", 0, 64, 100}, true},
		{{"lower", "a", "vadd.kd", 0, 64, 99}, true},
		{{"lower", "b", "vadd", 0, 64, 100}, false},
		{{"lower", "a", "vsub", 0, 64, 100}, false},
		{{"lower", "a", "vadd", 1, 64, 100}, false},
		{{"lower", "a", "vadd", 0, 32, 100}, false},
		{{"lower", "a", "vadd", 0, 64, 90}, false},
		{{"lower", "a", "vadd", 0, 64, 110}, false},
		{{"other", "a", "vadd", 0, 64, 100}, false},
	};

	for (size_t i = 0; i < GT_COUNT(cases); i++)
		assert_int_equal(survivors((struct seen[]){{"upper", "a", "vadd", 0, 64, 100},
							   cases[i].other},
					   2),
				 cases[i].is_duplicate ? 2 : 3);
}

TEST(a_launch_that_one_collector_lost_shifts_no_other)
{
	const struct seen all[] = {{"upper", "a", "k", 0, 1, 100}, {"upper", "a", "k", 0, 1, 200},
				   {"upper", "a", "k", 0, 1, 300}, {"lower", "a", "k", 0, 1, 50},
				   {"lower", "a", "k", 0, 1, 100}, {"lower", "a", "k", 0, 1, 300}};

	assert_int_equal(survivors(all, GT_COUNT(all)), 077 - 1 - 4);
}

TEST(a_gpu_off_pci_is_known_by_its_name)
{
	const struct seen all[] = {{"upper", "upper:Mali", "k", 0, 1, 100},
				   {"lower", "lower:Mali", "k", 0, 1, 100},
				   {"upper", "upper:Mali", "k", 0, 1, 200},
				   {"lower", "lower:V3D", "k", 0, 1, 200}};

	assert_int_equal(survivors(all, GT_COUNT(all)), 017 - 1);
}

RUN_TESTS(CASE(a_gpu_off_pci_is_known_by_its_name), CASE(a_duplicate_differs_in_nothing),
	  CASE(a_launch_that_one_collector_lost_shifts_no_other))
