#include <string.h>

#include "base/protected.h"
#include "cli/command.h"
#include "cli/import_options.h"
#include "cli/merged_runs.h"
#include "cli/metric_options.h"
#include "cli/pivot.h"
#include "cli/runs.h"
#include "formats/in/import.h"

/* The presentation comes first, so that its options need no offset. */
struct settings {
	struct gt_presentation presentation;
	struct gt_import_options import;
};

static const struct gt_option pivot_options[] = {
	{"pivot", 0, "AXIS", gt_read_text, offsetof(struct gt_presentation, pivot),
	 "show the kernels of the runs against group_size, work_items or a tag's key, for the time "
	 "or the metrics of -e, and mark the best"},
	{0},
};

static const struct gt_option launch_options[] = {
	{"range", 0, "NAME", gt_read_text, offsetof(struct gt_view, range),
	 "only launches made inside the program's range of this name; * and outer/inner work"},
	{"skip", 0, "N", gt_read_count, offsetof(struct gt_view, skip),
	 "leave out the first N matching launches of each process"},
	{0},
};

static const struct gt_option_set options[] = {
	{"Options", gt_view_options, offsetof(struct gt_presentation, view)},
	{NULL, launch_options, offsetof(struct gt_presentation, view)},
	{NULL, gt_define_options, offsetof(struct gt_presentation, definitions)},
	{NULL, gt_presentation_options, 0},
	{NULL, pivot_options, 0},
	{"Other profilers' files", gt_import_file_options, offsetof(struct settings, import)},
	{0},
};

static bool are_foreign(const struct gt_strings *runs)
{
	GT_EACH(word, *runs) {
		bool names_a_file = strpbrk(*word, "./");

		/* The importer says what is wrong with a file that cannot be read. */
		if (names_a_file ? gt_is_run_file(*word) : !gt_is_foreign(*word))
			return false;
		gt_protect_input(*word);
	}
	return runs->count;
}

static bool writes_rows_alone(const struct gt_presentation *presentation)
{
	static const char *const formats[] = {"table", "csv", "wide", "json", "folded"};
	const struct gt_format *format =
		gt_format_choose(presentation->output.format, presentation->output.path);

	return !presentation->pivot &&
	       (!format || gt_word_index(formats, GT_COUNT(formats), format->name) >= 0);
}

static int report(struct settings *settings, const struct gt_strings *runs)
{
	struct gt_presentation *presentation = &settings->presentation;
	bool describes_files = settings->import.arch || settings->import.decimal;

	if (describes_files && (presentation->pivot || !are_foreign(runs)))
		return gt_fail("--arch and --decimal are for other profilers' files; for --pivot, "
			       "`gputally import` each first");
	if ((presentation->view.range || presentation->view.skip) &&
	    !writes_rows_alone(presentation))
		return gt_fail("--range and --skip are for a table, CSV, JSON or folded stacks, "
			       "with no --pivot");
	if (presentation->pivot)
		return gt_present_pivot(presentation, runs);

	GT_AUTO_RUNFILE struct gt_runfile *file =
		describes_files ? gt_import(runs, &settings->import) : gt_open_runs(runs);

	return !file || gt_define_in_run(&file->run, &presentation->definitions) ||
			       gt_presentation_open(presentation, stdout)
		       ? -1
		       : gt_present(presentation, file);
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {0};
	GT_AUTO_STRINGS struct gt_strings runs = {0};
	int result = gt_command_parse(command, count, arguments, &settings, &runs)
			     ? -1
			     : report(&settings, &runs);

	gt_presentation_free(&settings.presentation);
	free(settings.import.arch);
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
