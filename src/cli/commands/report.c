#include "cli/command.h"
#include "cli/merged_runs.h"
#include "cli/metric_options.h"
#include "cli/pivot.h"
#include "cli/runs.h"

static const struct gt_option pivot_options[] = {
	{"pivot", 0, "AXIS", gt_read_text, offsetof(struct gt_presentation, pivot),
	 "show the kernels of the runs against group_size, work_items or a tag's key, for the time "
	 "or the metrics of -e, and mark the best"},
	{0},
};

static const struct gt_option_set options[] = {
	{"Options", gt_view_options, offsetof(struct gt_presentation, view)},
	{NULL, gt_define_options, offsetof(struct gt_presentation, definitions)},
	{NULL, gt_presentation_options, 0},
	{NULL, pivot_options, 0},
	{0},
};

static int report(struct gt_presentation *presentation, const struct gt_strings *runs)
{
	if (presentation->pivot)
		return gt_present_pivot(presentation, runs);

	GT_AUTO_RUNFILE struct gt_runfile *file = gt_open_runs(runs);

	return !file || gt_define_in_run(&file->run, &presentation->definitions) ||
			       gt_presentation_open(presentation, stdout)
		       ? -1
		       : gt_present(presentation, file);
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct gt_presentation presentation = {0};
	GT_AUTO_STRINGS struct gt_strings runs = {0};
	int result = gt_command_parse(command, count, arguments, &presentation, &runs)
			     ? -1
			     : report(&presentation, &runs);

	gt_presentation_free(&presentation);
	return result > 0 ? GT_EXIT_OURS : result;
}

const struct gt_command gt_command_report = {
	.name = "report",
	.order = 50,
	.summary = "show a recorded run",
	.usage = "[options] [RUN...]",
	.description = "Shows a run again, in any format and grouping. RUN is an id from `gputally "
		       "log`, last (the default), last~N, a .gtally file, or what `import` reads. "
		       "Several runs, such as the files of a job's ranks, are merged.",
	.examples = "  gputally report\n"
		    "  gputally report 7 --by launch -k gemm\n"
		    "  gputally report last~1 -e l1_hits,l1_requests -o hits.csv\n"
		    "  gputally report run.*.gtally --by process\n",
	.options = options,
	.run = run,
};
