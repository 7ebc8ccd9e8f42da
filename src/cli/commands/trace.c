#include "cli/command.h"
#include "cli/profile.h"
#include "cli/request_options.h"
#include "record/stacks/sampler.h"

#define SHORTEST_CPU_INTERVAL_NS (GT_NS_PER_MS / 10)

struct settings {
	struct gt_request request;
	struct gt_presentation presentation;
};

static int read_cpu(void *field, const char *text)
{
	int64_t *interval_ns = field;

	(void)text;
	if (!*interval_ns)
		*interval_ns = GT_DEFAULT_CPU_INTERVAL_NS;
	return 0;
}

static int read_cpu_interval(void *field, const char *text)
{
	const int64_t *interval_ns = field;

	if (gt_read_duration(field, text))
		return -1;
	if (*interval_ns < SHORTEST_CPU_INTERVAL_NS || *interval_ns > GT_NS_PER_S)
		return gt_fail("'%s' is not between 0.1ms and 1s", text);
	return 0;
}

static const struct gt_option trace_options[] = {
	{"cpu", 0, NULL, read_cpu, offsetof(struct gt_request, tracing.cpu_interval_ns),
	 "sample the CPU's call stacks too, to show what it did while the GPU was idle"},
	{"cpu-interval", 0, "TIME", read_cpu_interval,
	 offsetof(struct gt_request, tracing.cpu_interval_ns),
	 "--cpu, with this long between samples (default 2ms)"},
	{"metrics", 'e', "A,B", gt_read_list, offsetof(struct gt_request, counting.metrics),
	 "sample these metrics or groups as counter tracks; may be repeated"},
	{"interval", 0, "TIME", gt_read_duration, offsetof(struct gt_request, counting.interval_ns),
	 "between samples of those counters; by default it is chosen for the device"},
	{0},
};

static const struct gt_option_set options[] = {
	{"What to record", trace_options, offsetof(struct settings, request)},
	{"Which launches", gt_filter_options, offsetof(struct settings, request)},
	{"The run", gt_supervision_options, offsetof(struct settings, request)},
	{"The report", gt_presentation_options, offsetof(struct settings, presentation)},
	{0},
};

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {.request = gt_request_default()};
	struct gt_request *request = &settings.request;

	request->tracing.on = true;
	/* A counted launch would run alone, and the timeline would not be the program's. */
	request->counting.per_kernel = 0;

	int status = gt_command_parse(command, count, arguments, &settings, &request->command);

	if (request->counting.metrics.count)
		request->counting.mode = GT_MODE_SAMPLE;
	status = status ? -1 : gt_profile(request, &settings.presentation);
	gt_presentation_free(&settings.presentation);
	gt_request_free(request);
	return status;
}

const struct gt_command gt_command_trace = {
	.name = "trace",
	.order = 15,
	.summary = "run a program, and put its CPU and GPU work on one timeline",
	.usage = "[options] -- PROGRAM [ARGUMENT...]",
	.description =
		"Records API calls, kernels, copies and the program's own ranges, with each launch "
		"linked to its call, and reports on standard error how long each GPU was idle and "
		"why. -o NAME.pftrace writes the timeline for ui.perfetto.dev, and -f chrome as "
		"Chrome's JSON; `report` can do both later. The exit status is as for stat.",
	.examples = "  gputally trace -- python train.py\n"
		    "  gputally trace --cpu -o train.pftrace -- python train.py\n"
		    "  gputally trace -e dram_bandwidth,instructions -o app.pftrace -- ./app\n"
		    "  gputally report -f chrome -o last.json\n",
	.options = options,
	.runs_program = true,
	.run = run,
};
