#include <unistd.h>

#include "backends/backend.h"
#include "base/shared/clock.h"
#include "cli/calibration.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/request_options.h"
#include "doctor/examine.h"
#include "metrics/definitions.h"
#include "metrics/formula.h"

#define PROBE_LIMIT_NS (15 * GT_NS_PER_S)

struct settings {
	struct gt_request request;
	struct gt_output output;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct gt_option place_options[] = {
	{"device", 'd', "N", gt_read_numbers, FIELD(request.where.devices),
	 "only this device; may be repeated (default: each that has counters)"},
	{"backend", 0, "NAME", gt_read_text, FIELD(request.where.backend), "through this back end"},
	{"arch", 0, "NAME", gt_read_text, FIELD(request.where.arch),
	 "the chip that a simulator plays"},
	{"sysfs", 0, "DIR", gt_read_text, FIELD(request.where.sysfs),
	 "read devices from a copy of /sys"},
	{"timeout", 0, "TIME", gt_read_duration, FIELD(request.limits.timeout_ns),
	 "end the kernels after this long (default 2m)"},
	{0},
};

static const struct gt_option_set options[] = {
	{"What to judge, and how to count it", gt_counting_options, FIELD(request)},
	{"Where", place_options, 0},
	{"Output", gt_table_or_json_options, FIELD(output)},
	{0},
};

struct sources {
	const struct gt_source **items;
	size_t count, capacity;
};

static int probe(struct gt_machine *machine, const struct gt_request *request)
{
	const struct gt_backend *named =
		request->where.backend ? gt_backend_find(request->where.backend) : NULL;

	if (request->where.backend && !named) {
		GT_AUTO_FREE char *names = gt_backend_names();

		gt_error_set("there is no back end '%s'; this build has: %s",
			     request->where.backend, names);
		return -1;
	}
	if (gt_machine_scan(machine, request->where.sysfs, NULL))
		return -1;
	gt_pairs_set(&machine->facts, GT_FACT_ARCH, request->where.arch);
	if (named && named->only_when_named)
		gt_backend_probe(named, machine);
	else
		gt_examine(machine, PROBE_LIMIT_NS);
	return 0;
}

static bool is_wanted(const struct gt_machine *machine, const struct gt_request *request,
		      const struct gt_source *source)
{
	struct gt_label number = gt_exact(machine->devices.items[source->device].index);

	if (request->where.devices.count &&
	    gt_strings_find(&request->where.devices, number.text) < 0)
		return false;
	return request->where.backend ? gt_same(source->backend, request->where.backend)
				      : !gt_backend_find(source->backend)->only_when_named;
}

/* Every chip that has counters at all can count its waves. */
static bool has_counters(const struct gt_machine *machine, const struct gt_source *source)
{
	GT_AUTO_CATALOG struct gt_catalog *catalog =
		gt_source_can_count(machine, source) ? gt_catalog_open(source->chip) : NULL;
	GT_AUTO(gt_formula_free) struct gt_formula waves = {0};

	return catalog && gt_formula_compile(&waves, catalog, "waves") == 0 && !waves.unsupported;
}

static void add_sources(struct sources *sources, const struct gt_machine *machine,
			const struct gt_request *request, bool counting)
{
	GT_EACH(source, machine->sources) {
		bool has_device = false;

		GT_EACH(chosen, *sources)
			has_device |= (*chosen)->device == source->device;
		if (!has_device && has_counters(machine, source) == counting &&
		    is_wanted(machine, request, source))
			*GT_PUSH(*sources) = source;
	}
}

/* One for each device. One with no counters has only peaks, so it is the last resort. */
static int choose(struct sources *sources, const struct gt_machine *machine,
		  const struct gt_request *request)
{
	add_sources(sources, machine, request, true);
	if (!sources->count || request->where.devices.count)
		add_sources(sources, machine, request, false);
	GT_EACH(number, request->where.devices) {
		bool found = false;

		GT_EACH(chosen, *sources)
			found |= gt_same(
				*number,
				gt_exact(machine->devices.items[(*chosen)->device].index).text);
		if (!found)
			return gt_fail(
				"no %s%sback end reaches a device %s; `gputally doctor` lists the "
				"devices",
				gt_or(request->where.backend, ""),
				request->where.backend ? " " : "", *number);
	}
	return 0;
}

static void record(struct gt_calibrator *calibrators, size_t count)
{
	GT_AUTO_LEDGER struct gt_ledger *ledger = gt_ledger_open(true);

	for (size_t i = 0; i < count; i++)
		if (!ledger || gt_calibrator_record(&calibrators[i], ledger))
			gt_say("warning: `stat` will not know of this calibration: %s", gt_error());
}

static bool has_verdicts(const struct gt_calibrator *calibrator)
{
	GT_EACH(check, calibrator->checks)
		if (check->verdict == GT_PASS || check->verdict == GT_FAIL)
			return true;
	return false;
}

/* What `stat` samples with no options is judged that way too. Adds to the calibrators. */
static int judge_samples(struct gt_request request, struct gt_calibrator *calibrators,
			 size_t *count)
{
	size_t devices = *count;
	int status = 0;

	request.counting.mode = GT_MODE_SAMPLE;
	request.counting.metrics = (struct gt_strings){(char *[]){(char *)"default"}, 1, 1};
	for (size_t i = 0; !status && i < devices; i++) {
		struct gt_calibrator *next = &calibrators[*count];

		if (!(gt_fact(&calibrators[i].suite.facts, "samples_by_default") > 0))
			continue;
		if (gt_calibrator_start(next, &calibrators[i].device, &calibrators[i].source,
					&request) ||
		    gt_calibrator_finish(next))
			status = -1;
		/* Where the sampler does not start, `stat` counts exactly. */
		if (has_verdicts(next))
			(*count)++;
		else
			gt_calibrator_free(next);
	}
	return status;
}

/* The devices run side by side. Gives the exit status, or -1. */
static int calibrate(struct settings *settings, const struct gt_machine *machine,
		     const struct sources *sources, int format)
{
	struct gt_calibrator *calibrators = gt_alloc(2 * sources->count, sizeof(*calibrators));

	size_t started = 0;
	int status = 0;

	if (isatty(STDERR_FILENO))
		gt_say("running known kernels on %zu device%s", sources->count,
		       sources->count == 1 ? "" : "s");
	for (; !status && started < sources->count; started++) {
		const struct gt_source *source = sources->items[started];

		status = gt_calibrator_start(&calibrators[started],
					     &machine->devices.items[source->device], source,
					     &settings->request);
	}
	for (size_t i = 0; !status && i < started; i++)
		status = gt_calibrator_finish(&calibrators[i]);

	if (!status && !settings->request.counting.mode &&
	    !settings->request.counting.metrics.count)
		status = judge_samples(settings->request, calibrators, &started);
	if (!status) {
		record(calibrators, started);
		(format ? gt_put_calibration_json : gt_put_calibration_table)(
			gt_output_start(&settings->output), calibrators, started);
		status = gt_output_close(&settings->output);
	}
	for (size_t i = 0; i < started; i++) {
		if (!status && gt_calibrator_is_negative(&calibrators[i]))
			status = GT_EXIT_NEGATIVE;
		gt_calibrator_free(&calibrators[i]);
	}
	free(calibrators);
	return status;
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {.request = gt_request_default()};
	GT_AUTO(gt_machine_free) struct gt_machine machine = {0};
	struct sources sources = {0};
	struct gt_request *request = &settings.request;

	request->counting.per_kernel = 1;

	int failed = gt_command_parse(command, count, arguments, &settings, &request->command);

	if (!failed && request->command.count)
		failed = gt_fail("calibrate runs kernels of its own, and takes metrics after -e");

	int format = failed ? -1 : gt_output_wants_json(&settings.output);
	int status = format < 0 || gt_output_open(&settings.output, stdout) ||
				     probe(&machine, request) || choose(&sources, &machine, request)
			     ? -1
			     : 0;

	if (!status && !sources.count) {
		gt_say("there is no device to calibrate; `gputally doctor` says why");
		status = GT_EXIT_NEGATIVE;
	}
	status = status ? status : calibrate(&settings, &machine, &sources, format);
	gt_output_discard(&settings.output);
	gt_request_free(request);
	free(sources.items);
	return status;
}

const struct gt_command gt_command_calibrate = {
	.name = "calibrate",
	.order = 52,
	.summary = "run kernels whose answers are known, and judge each counter",
	.usage = "[options]",
	.description = "Counts kernels of its own just as `stat` would, and compares the values "
		       "with their known answers. Without -e it judges every portable metric, and "
		       "measures the peak bandwidth and arithmetic rates. The verdicts hold for "
		       "this device, driver, SDK and clock state, and `stat` marks a counter that "
		       "failed as suspect. Here --per-kernel is 1 by default. The exit status is 1 "
		       "when a check fails or cannot be made.",
	.examples = "  gputally calibrate\n"
		    "  gputally calibrate -d 1 -e FETCH_SIZE,l2_hit_rate\n"
		    "  gputally calibrate --mode sample -e default\n",
	.options = options,
	.run = run,
};
