#include "cli/command.h"
#include "cli/metric_options.h"
#include "cli/profile.h"
#include "cli/request_options.h"

struct settings {
	struct gt_request request;
	struct gt_presentation presentation;
};

static const struct gt_option_set options[] = {
	{"What to count", gt_counting_options, offsetof(struct settings, request)},
	{NULL, gt_metric_options, offsetof(struct settings, request)},
	{"Which launches", gt_filter_options, offsetof(struct settings, request)},
	{"The run", gt_supervision_options, offsetof(struct settings, request)},
	{"The report", gt_presentation_options, offsetof(struct settings, presentation)},
	{0},
};

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {.request = gt_request_default()};
	int status =
		gt_command_parse(command, count, arguments, &settings, &settings.request.command)
			? -1
			: gt_profile(&settings.request, &settings.presentation);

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
		"Times every GPU kernel of the program and its children, counts a few launches "
		"of each, and reports on standard error. The run goes into the ledger. The exit "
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
