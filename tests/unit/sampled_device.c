/* From a sampler in its child, through a run file, to the rows of a report. */
#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "analysis/summary.h"
#include "analysis/tracks.h"
#include "metrics/definitions.h"
#include "record/sampling/attribution.h"
#include "record/sampling/sampled_device.h"
#include "recording.h"

#define US INT64_C(1000)
#define EPOCH (INT64_C(1700000000) * GT_NS_PER_S)
/* The made-up device runs a graph of two kernels in each period, on a clock of its own. */
#define PERIOD (203 * US)
#define PERIODS 2000
#define TRACING_COST 500

static const struct {
	const char *name;
	int64_t from, to;
	double bytes, instructions;
} kernels[] = {{"loud", 10 * US, 110 * US, 8e6, 1e4}, {"quiet", 120 * US, 160 * US, 1e6, 9e4}};

static enum fault {
	SOUND,
	REFUSES,
	CRASHES,
	HANGS,
	OVERRUNS,
	INTRUDED
} fault;
static int64_t device_ns;
static size_t running_pass, starts;

static int plan(struct gt_sampling_plan *made, struct gt_catalog *catalog,
		const struct gt_strings *metrics, const struct gt_machine *machine,
		const struct gt_device *device)
{
	(void)catalog, (void)metrics, (void)machine, (void)device;
	for (int i = 0; i < 2; i++) {
		struct gt_pass *pass = GT_PUSH(made->plan.passes);

		gt_strings_add(&pass->counters, i ? "instructions" : "dram_read_bytes");
		gt_strings_add(&pass->counters, "active");
	}
	made->activity = gt_strdup("active");
	gt_pairs_set(&made->plan.unsupported, "waves", "no timer reads it");
	return 0;
}

static double tracing_cost(const char *counter, const struct gt_key *kernel)
{
	(void)kernel;
	return gt_same(counter, "instructions") ? TRACING_COST : 0;
}

static void *open_device(const struct gt_machine *machine, const struct gt_source *source,
			 const struct gt_plan *passes)
{
	(void)machine, (void)source, (void)passes;
	gt_error_set("the counters are taken");
	return fault == REFUSES ? NULL : &device_ns;
}

static int start(void *device, size_t pass, int64_t interval_ns)
{
	(void)device, (void)interval_ns;
	running_pass = pass;
	if (++starts > 1 && fault == CRASHES)
		raise(SIGKILL);
	while (starts > 1 && fault == HANGS)
		pause();
	return 0;
}

/* Each read gives the next 10 ms of the device's life, and nothing after its end. */
static int read_device(void *device, const struct gt_sample_sink *sink)
{
	(void)device;
	for (int i = 0; i < 2000 && device_ns < PERIODS * PERIOD; i++, device_ns += 5 * US) {
		double values[2] = {0};

		for (int64_t ns = device_ns; ns < device_ns + 5 * US; ns += US) {
			for (size_t k = 0; k < GT_COUNT(kernels); k++) {
				if (ns % PERIOD < kernels[k].from || ns % PERIOD >= kernels[k].to)
					continue;
				values[0] += (running_pass ? kernels[k].instructions + TRACING_COST
							   : kernels[k].bytes) *
					     US / (double)(kernels[k].to - kernels[k].from);
				values[1] += US;
			}
		}
		values[1] = fault == INTRUDED ? 5 * US : values[1];
		if (fault != OVERRUNS || starts != 2)
			sink->take(sink->context, EPOCH + device_ns, EPOCH + device_ns + 5 * US,
				   values);
	}
	return fault == OVERRUNS && starts == 2;
}

static const struct gt_sampler sampler = {.coarse_ns = 100 * US,
					  .fine_ns = 5 * US,
					  .capacity = 1000,
					  .plan = plan,
					  .tracing_cost = tracing_cost,
					  .open = open_device,
					  .start = start,
					  .read = read_device};

static size_t add_kernel(struct gt_run *run, const char *name, enum gt_kind kind)
{
	return gt_run_kernel(run, &(struct gt_kernel){.symbol = (char *)name, .key.kind = kind});
}

static void add_launches(struct gt_run *run, struct gt_sampled_device *sampled,
			 struct gt_writer *writer)
{
	for (int64_t period = 0; period < PERIODS; period++) {
		struct gt_launch launch = {.kernel = add_kernel(run, "graph", GT_GRAPH),
					   .sequence = period,
					   .start_ns = GT_UNKNOWN,
					   .duration_ns = GT_UNKNOWN,
					   .range = GT_UNKNOWN};

		for (size_t k = 0;; k++) {
			gt_sampled_device_take_launch(sampled, run, &launch);
			gt_write_launch(writer, &launch);
			if (k == GT_COUNT(kernels))
				break;
			launch.kernel = add_kernel(run, kernels[k].name, GT_KERNEL);
			launch.flags = GT_LAUNCH_IN_GRAPH;
			launch.start_ns = EPOCH + period * PERIOD + kernels[k].from;
			launch.duration_ns = kernels[k].to - kernels[k].from;
		}
	}
}

static int64_t sampled_until(const struct gt_sampled_device *sampled)
{
	int64_t until = 0;

	GT_EACH(history, sampled->histories)
		if (history->bins.count &&
		    history->bins.items[history->bins.count - 1].end_ns > until)
			until = history->bins.items[history->bins.count - 1].end_ns;
	return until - EPOCH;
}

static void sample(struct gt_sampled_device *sampled)
{
	const struct gt_window_reader reader = {gt_sampled_device_take_window, sampled};
	struct gt_sampler_process *feed = &sampled->sampler.process;
	struct gt_device device = {0};
	const struct gt_machine machine = {.devices = {&device, 1, 1}};

	sampled->program_started = true;
	gt_device_sampler_plan(&sampled->sampler, &machine, NULL);
	gt_device_sampler_run(&sampled->sampler, NULL, 5 * US, NULL);
	gt_sampler_process_await(feed, &reader);
	while (feed->child && fault != HANGS && sampled_until(sampled) < PERIODS * PERIOD) {
		usleep(1000);
		gt_sampler_process_read(feed, &reader);
	}
	gt_sampler_process_finish(feed, &reader);
}

static struct gt_runfile *profile(enum fault wanted)
{
	struct gt_recorder recorder;
	struct gt_sampled_device sampled = {
		.sampler = {.method = &sampler,
			    .source = {.backend = "api", .chip = "gh100"},
			    .catalog = gt_catalog_open(NULL)},
		.attribution = gt_attribution_open()};
	struct gt_run *run = &recorder.run;

	fault = wanted;
	start_recording(&recorder);
	run->mode = GT_MODE_SAMPLE;
	gt_strings_split(&run->metrics, "dram_read_bytes instructions waves", " ");
	gt_run_source(run, gt_run_device(run, &(struct gt_device){.key = (char *)"gpu"}), "api",
		      NULL);
	(void)GT_PUSH(run->processes);
	add_launches(run, &sampled, &recorder.writer);
	sample(&sampled);

	gt_sampled_device_conclude(&sampled, run, 0, &recorder.writer);
	gt_sampled_device_close(&sampled);
	gt_catalog_close(sampled.sampler.catalog);

	struct gt_runfile *file = finish_recording(&recorder);

	return file;
}

static const char *notice(const struct gt_runfile *file, const char *code)
{
	GT_EACH(each, file->run.notices)
		if (gt_same(each->code, code))
			return each->text;
	return NULL;
}

/* Of the first row of that name, or with no name the first of kernels. Its `why` does not last. */
static struct gt_value value_of(struct gt_runfile *file, enum gt_grouping by, const char *name,
				size_t column)
{
	const struct gt_view view = {.by = by};
	struct gt_summary *summary = gt_summary_open(file, &view);
	struct gt_row row;

	do
		assert_int_equal(gt_summary_next(summary, &row), 1);
	while (name ? !gt_same(row.name, name) : row.kind != GT_KERNEL);

	struct gt_value value = row.values[column];

	gt_summary_close(summary);
	return value;
}

static void assert_estimate(struct gt_value value, double truth)
{
	assert_int_equal(value.state, GT_ESTIMATED);
	assert_true(fabsl(value.value - truth) <= fminl(value.margin, 0.01 * truth));
	assert_true(value.error > 0 && value.error < 0.15);
}

static void add_up_bytes(void *sums, const struct gt_track *track, size_t number, int64_t start_ns,
			 int64_t end_ns, gt_number value)
{
	if (number)
		return;
	assert_string_equal(track->unit, "bytes/s");
	((double *)sums)[0] += (double)value * (double)(end_ns - start_ns) / 1e9;
	((double *)sums)[1] += (double)(end_ns - start_ns) / PERIOD;
}

TEST(passes_take_turns_and_every_grouping_has_its_estimates)
{
	struct gt_runfile *file = profile(SOUND);
	struct gt_view view = {0};
	struct gt_summary *summary = gt_summary_open(file, &view);
	struct gt_value total;
	double sums[2] = {0};

	assert_estimate(value_of(file, GT_BY_SHAPE, "loud", 0), 8e6);
	assert_estimate(value_of(file, GT_BY_SHAPE, "loud", 1), 1e4);
	assert_estimate(value_of(file, GT_BY_LAUNCH, "quiet", 1), 9e4);
	assert_estimate(value_of(file, GT_BY_SHAPE, "graph", 0), 9e6);
	assert_estimate(value_of(file, GT_BY_PROCESS, NULL, 0), 4.5e6);
	assert_int_equal(value_of(file, GT_BY_SHAPE, "loud", 2).state, GT_UNSUPPORTED);
	assert_true(gt_summary_total(summary, 0, 1, &total));
	assert_estimate(total, PERIODS * 1e5);
	assert_holds(notice(file, "sample-coverage"), "2 sets of counters");
	assert_null(notice(file, "other-work"));
	assert_null(notice(file, "samples-lost"));
	assert_int_equal(gt_tracks_read(file, add_up_bytes, sums), 0);
	assert_float_equal(sums[0] / sums[1], 9e6, 2e5);
	gt_summary_close(summary);
	gt_runfile_close(file);
}

TEST(a_sampler_that_cannot_start_leaves_times_and_its_reason)
{
	struct gt_runfile *file = profile(REFUSES);

	assert_holds(notice(file, "sampler-failed"), "the counters are taken");
	assert_int_equal(value_of(file, GT_BY_SHAPE, "loud", 0).state, GT_NOT_COLLECTED);
	gt_runfile_close(file);
}

TEST(a_crash_or_a_hang_keeps_the_samples_before_it)
{
	for (enum fault each = CRASHES; each <= HANGS; each++) {
		struct gt_runfile *file = profile(each);

		assert_holds(notice(file, "sampler-failed"),
			     each == CRASHES ? "crashed" : "no answer");
		assert_holds(notice(file, "time-not-sampled"), "97.5%");
		assert_estimate(value_of(file, GT_BY_SHAPE, "loud", 0), 8e6);
		assert_int_equal(value_of(file, GT_BY_SHAPE, "loud", 1).state, GT_NOT_COLLECTED);
		gt_runfile_close(file);
	}
}

TEST(lost_samples_and_other_work_are_told)
{
	struct gt_runfile *file = profile(OVERRUNS);

	assert_holds(notice(file, "samples-lost"), "1 time");
	assert_estimate(value_of(file, GT_BY_SHAPE, "loud", 0), 8e6);
	gt_runfile_close(file);
	file = profile(INTRUDED);
	assert_holds(notice(file, "other-work"), "of the time between the program's launches");
	gt_runfile_close(file);
}

RUN_TESTS(CASE(passes_take_turns_and_every_grouping_has_its_estimates),
	  CASE(a_sampler_that_cannot_start_leaves_times_and_its_reason),
	  CASE(a_crash_or_a_hang_keeps_the_samples_before_it),
	  CASE(lost_samples_and_other_work_are_told))
