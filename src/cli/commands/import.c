#include "formats/in/import.h"
#include "base/protected.h"
#include "cli/command.h"
#include "cli/import_options.h"
#include "cli/merged_runs.h"
#include "cli/presentation.h"
#include "cli/runs.h"

struct settings {
	struct gt_import_options import;
	struct gt_presentation presentation;
};

static const struct gt_option import_options[] = {
	{"tag", 0, "KEY=VALUE", gt_read_pair, offsetof(struct gt_import_options, tags),
	 "label the run; may be repeated"},
	{0},
};

static const struct gt_option_set options[] = {
	{"The files", gt_import_file_options, offsetof(struct settings, import)},
	{NULL, import_options, offsetof(struct settings, import)},
	{"The report", gt_view_options, offsetof(struct settings, presentation.view)},
	{NULL, gt_presentation_options, offsetof(struct settings, presentation)},
	{0},
};

/* Run files, such as those of a job's ranks, are merged. */
static struct gt_runfile *make_run(const struct gt_strings *paths,
				   const struct gt_import_options *how)
{
	if (!gt_is_run_file(paths->items[0]))
		return gt_import(paths, how);
	if (!how->arch && !how->decimal && !how->tags.count)
		return gt_merge_runs(paths, how->ledger);
	gt_error_set("--arch, --decimal and --tag are for other profilers' files, not for runs");
	return NULL;
}

static int import(struct settings *settings, const struct gt_strings *paths)
{
	if (!paths->count)
		return gt_fail("there is no file to import; try `gputally import results.csv`");
	GT_EACH(path, *paths)
		gt_protect_input(*path);
	if (gt_presentation_open(&settings->presentation, stdout))
		return -1;

	GT_AUTO_RUNFILE struct gt_runfile *file = make_run(paths, &settings->import);

	return file ? gt_present(&settings->presentation, file) : -1;
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {.import.ledger = GT_ENTERED_AT_END};
	GT_AUTO_STRINGS struct gt_strings paths = {0};
	int result = gt_command_parse(command, count, arguments, &settings, &paths)
			     ? -1
			     : import(&settings, &paths);

	gt_presentation_free(&settings.presentation);
	free(settings.import.arch);
	gt_pairs_free(&settings.import.tags);
	return result > 0 ? GT_EXIT_OURS : result;
}

const struct gt_command gt_command_import = {
	.name = "import",
	.order = 60,
	.summary = "turn another profiler's files into a run",
	.usage = "[options] FILE|FOLDER...",
	.description =
		"Reads files of rocprof, rocprofv2, rocprofv3, rocprofiler-compute, "
		"torch.profiler, Nsight Systems, Nsight "
		"Compute, nvprof and CodeXL, which it tells apart by their content, and enters "
		"them in the ledger as one run. Files with different counters are joined as "
		"passes, and files with the same counters as processes. They may be compressed "
		"with gzip or zstd, and - is standard input.",
	.examples = "  gputally import trace.json.gz --by range\n"
		    "  gputally import results.csv --arch gfx90a\n"
		    "  gputally import workloads/vcopy/MI300X -e memory\n"
		    "  ncu --csv ./app | gputally import - -o app.json\n",
	.options = options,
	.run = run,
};
