#include "formats/in/import.h"
#include "base/protected.h"
#include "cli/command.h"
#include "cli/merged_runs.h"
#include "cli/presentation.h"
#include "cli/runs.h"
#include "metrics/chips.h"

struct settings {
	struct gt_import_options import;
	struct gt_presentation presentation;
};

static int read_decimal(void *field, const char *text)
{
	static const char *const words[] = {"point", "comma"};

	*(char *)field = gt_same(text, ",") || gt_same(text, "comma") ? ',' : '.';
	if (gt_same(text, ".") || gt_same(text, ","))
		return 0;
	return gt_choose_word(words, GT_COUNT(words), text) < 0 ? -1 : 0;
}

static int read_arch(void *field, const char *text)
{
	char **chip = field;

	free(*chip);
	*chip = gt_chip_lookup(text);
	return *chip ? 0 : -1;
}

static const struct gt_option import_options[] = {
	{"arch", 0, "NAME", read_arch, offsetof(struct gt_import_options, arch),
	 "the chip, such as gfx90a or MI300X, for a file that does not name it"},
	{"decimal", 0, "point|comma", read_decimal, offsetof(struct gt_import_options, decimal),
	 "the decimal mark, for a file that does not show whether 1,234 is a fraction"},
	{"tag", 0, "KEY=VALUE", gt_read_pair, offsetof(struct gt_import_options, tags),
	 "label the run; may be repeated"},
	{0},
};

static const struct gt_option_set options[] = {
	{"The files", import_options, offsetof(struct settings, import)},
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
		"Reads files of rocprof, rocprofv2, rocprofv3, rocprofiler-compute, Nsight "
		"Compute, nvprof and CodeXL, which it tells apart by their content, and enters "
		"them in the ledger as one run. Files with different counters are joined as "
		"passes, and files with the same counters as processes. - is standard input.",
	.examples = "  gputally import results.csv --arch gfx90a\n"
		    "  gputally import workloads/vcopy/MI300X -e memory\n"
		    "  ncu --csv ./app | gputally import - -o app.json\n",
	.options = options,
	.run = run,
};
