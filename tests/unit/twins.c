/* Which launches of two collectors are taken for one. */
#include "store/twins.h"

#include "core/files.h"
#include "store/sql.h"
#include "unit.h"

#define MS INT64_C(1000000)

struct seen {
	const char *backend, *device, *symbol;
	size_t process;
	uint64_t items;
	int64_t start_ms;
};

static bool runs_on(const struct gt_source *upper, const struct gt_source *lower)
{
	return gt_same(upper->backend, "upper") && gt_same(lower->backend, "lower");
}

static void add(struct gt_runfile_writer *writer, struct gt_run *run, const struct seen *seen)
{
	size_t device = gt_run_device(run, &(struct gt_device){.key = (char *)seen->device});
	struct gt_kernel kernel = {.symbol = (char *)seen->symbol,
				   .source = gt_run_source(run, device, seen->backend, NULL),
				   .work_items = {seen->items, 1, 1}};

	assert_int_equal(gt_runfile_add_launch(
				 writer, &(struct gt_launch){.kernel = gt_run_kernel(run, &kernel),
							     .process = seen->process,
							     .start_ns = seen->start_ms * MS,
							     .duration_ns = MS}),
			 0);
}

/* A bit for each launch that is left. */
static int64_t survivors(const struct seen *all, size_t count)
{
	char *folder = gt_folder_temporary(), *path = gt_format("%s/run", folder);
	struct gt_runfile_writer *writer = gt_runfile_create(path);
	struct gt_run run;
	int64_t bits;

	gt_run_init(&run);
	for (int i = 0; i < 2; i++)
		GT_PUSH(run.processes)->pid = i;
	for (size_t i = 0; i < count; i++)
		add(writer, &run, &all[i]);

	int64_t gone = gt_join_twins(writer, &run, runs_on);

	assert_int_equal(gt_sql_number(gt_runfile_writer_database(writer),
				       "SELECT sum(1 << id) FROM launches", &bits),
			 0);
	assert_int_equal(gone + __builtin_popcountll(bits), count);
	gt_runfile_close_writer(writer);
	gt_run_free(&run);
	gt_folder_remove(folder);
	free(folder);
	free(path);
	return bits;
}

TEST(a_twin_differs_in_nothing)
{
	const struct {
		struct seen other;
		bool is_twin;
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
				 cases[i].is_twin ? 2 : 3);
}

TEST(a_launch_that_one_collector_lost_shifts_no_other)
{
	const struct seen all[] = {{"upper", "a", "k", 0, 1, 100}, {"upper", "a", "k", 0, 1, 200},
				   {"upper", "a", "k", 0, 1, 300}, {"lower", "a", "k", 0, 1, 50},
				   {"lower", "a", "k", 0, 1, 100}, {"lower", "a", "k", 0, 1, 300}};

	assert_int_equal(survivors(all, GT_COUNT(all)), 077 - 1 - 4);
}

RUN_TESTS(CASE(a_twin_differs_in_nothing), CASE(a_launch_that_one_collector_lost_shifts_no_other))
