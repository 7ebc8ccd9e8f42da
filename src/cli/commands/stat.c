#include "cli/command.h"
#include "cli/metric_options.h"
#include "cli/profile.h"
#include "cli/request_options.h"
#include "run/thinning.h"

struct settings {
	struct gt_request request;
	struct gt_presentation presentation;
};

static int read_kept_launches(void *field, const char *text)
{
	if (gt_read_count_or_all(field, text))
		return -1;
	return *(int64_t *)field ? 0 : gt_fail("a run keeps at least 1 launch whole");
}

static int read_repeats(void *field, const char *text)
{
	if (gt_read_count(field, text))
		return -1;
	return *(int64_t *)field ? 0 : gt_fail("the program runs at least once");
}

static const struct gt_option keeping_options[] = {
	{"repeat", 0, "N", read_repeats, offsetof(struct gt_request, repeats),
	 "run the program N times, so that `report --pivot` and `diff` know the noise; the report "
	 "is of the last"},
	{"keep-launches", 0, "N|all", read_kept_launches,
	 offsetof(struct gt_request, keeping.launches),
	 "past this many launches, keep exact totals and a histogram for each row, and only a "
	 "sample of "
	 "single launches (default 500000, and all with --by launch or a timeline's format)"},
	{0},
};

static const struct gt_option_set options[] = {
	{"What to count", gt_counting_options, offsetof(struct settings, request)},
	{NULL, gt_metric_options, offsetof(struct settings, request)},
	{"Which launches", gt_filter_options, offsetof(struct settings, request)},
	{"The run", gt_supervision_options, offsetof(struct settings, request)},
	{NULL, keeping_options, offsetof(struct settings, request)},
	{"The report", gt_presentation_options, offsetof(struct settings, presentation)},
	{0},
};

static int profile(struct settings *settings)
{
	struct gt_keeping *keeping = &settings->request.keeping;

	if (!keeping->launches && !gt_presentation_lists_launches(&settings->presentation))
		keeping->launches = GT_DEFAULT_KEEP_LAUNCHES;
	return gt_profile(&settings->request, &settings->presentation);
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {.request = gt_request_default()};
	int status =
		gt_command_parse(command, count, arguments, &settings, &settings.request.command)
			? -1
			: profile(&settings);

	gt_presentation_free(&settings.presentation);
	gt_request_free(&settings.request);
	return status;
}

const struct gt_command gt_command_stat = {
	.name = "stat",
	.order = 10,
	.summary = "run a program, and time and count its kernels",
	.usage = "[options] -- PROGRAM [ARGUMENT...]",
	.description =
		"Times every GPU kernel of the program and its children, gets its counters from "
		"samples or from chosen launches, and reports on standard error. The run goes into "
		"the ledger. The exit "
		"status is the program's own, 124 after --timeout or --stall, and 125 for a "
		"failure of gputally's.",
	.examples = "  gputally stat -- python train.py\n"
		    "  gputally stat -e cache,memory -k 'gemm|softmax' -- ./app\n"
		    "  gputally stat -e full --passes replay --per-kernel 1 -- ./app\n"
		    "  gputally stat --timeout 10m -o run.json -- ./app\n",
	.options = options,
	.runs_program = true,
	.run = run,
};
