#include "cli/presentation.h"

#include <unistd.h>

#include "analysis/advice.h"
#include "base/terminal.h"

#define FIELD(name) offsetof(struct gt_presentation, name)

static int read_grouping(void *field, const char *text)
{
	struct gt_view *view = field;
	GT_AUTO_STRINGS struct gt_strings words = {0};
	unsigned all = 0;

	gt_strings_split(&words, text, ", ");
	if (!words.count)
		gt_strings_add(&words, text);
	GT_EACH(word, words) {
		int position = gt_choose_word(gt_grouping_names, GT_BY_COUNT, *word);

		if (position < 0)
			return -1;
		all |= 1u << position;
	}
	if (all & GT_BY(LAUNCH) && all != GT_BY(LAUNCH))
		return gt_fail("launch goes with no other; each launch has its caller and range in "
			       "JSON and CSV");
	if (all & GT_BY(SHAPE))
		all &= ~GT_BY(KERNEL);
	view->by = (enum gt_grouping)(31 - __builtin_clz(all | 1));
	view->also = all & ~(1u << view->by);
	return 0;
}

const struct gt_option gt_presentation_options[] = {
	{"by", 0, "WHAT", read_grouping, FIELD(view),
	 "one row for each shape (kernel and launch shape; the default), kernel, launch, process, "
	 "range, line, stack, or PyTorch's op, module or phase; or for several, as in "
	 "module,kernel"},
	{"per-occurrence", 0, NULL, gt_read_flag, FIELD(view.per_occurrence),
	 "in a table of totals, give them for one occurrence of each row's range, or of --range"},
	{"format", 'f', "FORMAT", gt_read_text, FIELD(output.format),
	 GT_FORMAT_NAMES "; by default from the extension of -o, else table"},
	{"output", 'o', "FILE", gt_read_text, FIELD(output.path),
	 "write the report to FILE; - is standard output"},
	{"top", 0, "N|all", gt_read_limit, FIELD(top),
	 "rows in a table (default 20, and all with --by launch)"},
	{"advice", 0, "N|all", gt_read_limit, FIELD(advice),
	 "say what limits the top N kernels in a table (default 3); 0 leaves advice out of JSON "
	 "too"},
	{"strict", 0, NULL, gt_read_flag, FIELD(strict),
	 "exit with 125 when a requested value is missing or suspect"},
	{0},
};

const struct gt_option gt_view_options[] = {
	{"metrics", 'e', "A,B", gt_read_list, offsetof(struct gt_view, metrics),
	 "these metrics or groups, worked out from the run's counters; by default those that it "
	 "asked for"},
	{"kernel", 'k', "REGEX", gt_read_text, offsetof(struct gt_view, kernel),
	 "only kernels whose names match"},
	{"device", 'd', "N", gt_read_numbers, offsetof(struct gt_view, devices),
	 "only this device; may be repeated"},
	{0},
};

int gt_presentation_open(struct gt_presentation *presentation, FILE *by_default)
{
	struct gt_output *output = &presentation->output;

	presentation->format = gt_format_choose(output->format, output->path);
	if (!presentation->format ||
	    (!presentation->format->extension &&
	     gt_output_check_extension(output, GT_FORMAT_NAMES)) ||
	    gt_output_open(output, by_default))
		return -1;
	if (presentation->view.per_occurrence &&
	    (presentation->view.by < GT_BY_RANGE || !gt_same(presentation->format->name, "table")))
		return gt_fail("--per-occurrence is for a table by range, line, stack, op, module "
			       "or phase; in JSON and CSV, divide `total` by `occurrences`");
	if (presentation->format->binary && isatty(fileno(output->stream)))
		return gt_fail("the format %s is not text; name a file with -o",
			       presentation->format->name);
	return 0;
}

static int write_report(struct gt_presentation *presentation, struct gt_summary *summary)
{
	struct gt_output *output = &presentation->output;
	FILE *out = gt_output_start(output);
	struct gt_style style = gt_style_for(out);

	style.top = presentation->top;
	style.advice = presentation->advice;
	return presentation->format->write(out, summary, &style) ? -1 : gt_output_close(output);
}

/* Warnings that went into a file, or into no field of the format, would be missed. */
static void repeat_warnings(const struct gt_presentation *presentation, const struct gt_run *run)
{
	const char *format = presentation->format->name, *path = presentation->output.path;
	bool to_file = path && !gt_same(path, "-");

	if (!to_file && (gt_same(format, "table") || gt_same(format, "json")))
		return;
	GT_EACH(notice, run->notices)
		if (notice->level != GT_INFO)
			gt_say("%s: %s", gt_level_names[notice->level], notice->text);
}

static struct gt_summary *summarise(struct gt_presentation *presentation, struct gt_runfile *file)
{
	presentation->view.as_tree = presentation->view.by == GT_BY_MODULE &&
				     !presentation->view.also &&
				     gt_same(presentation->format->name, "table");
	if (gt_limit_or(presentation->advice, GT_ALL_ROWS))
		gt_advice_prepare(&presentation->view);
	return gt_summary_open(file, &presentation->view);
}

int gt_write_report(struct gt_presentation *presentation, struct gt_runfile *file)
{
	struct gt_summary *summary = summarise(presentation, file);
	int result = summary ? write_report(presentation, summary) : -1;

	gt_summary_close(summary);
	return result;
}

bool gt_presentation_lists_launches(const struct gt_presentation *presentation)
{
	static const char *const formats[] = {"perfetto", "chrome", "rocprof", "rocprofv3"};
	const struct gt_output *output = &presentation->output;
	const struct gt_format *format = gt_format_choose(output->format, output->path);

	return presentation->view.by == GT_BY_LAUNCH ||
	       (format && gt_word_index(formats, GT_COUNT(formats), format->name) >= 0);
}

int gt_present(struct gt_presentation *presentation, struct gt_runfile *file)
{
	struct gt_summary *summary = summarise(presentation, file);
	int result = summary ? write_report(presentation, summary) : -1;

	if (!result)
		repeat_warnings(presentation, &file->run);
	if (!result && file->binned_launches && gt_presentation_lists_launches(presentation))
		gt_say("warning: this leaves out %s launches, which the run has only as a "
		       "histogram; "
		       "record it with --keep-launches all",
		       gt_grouped((uint64_t)file->binned_launches).text);
	if (!result && presentation->strict && gt_summary_check_complete(summary)) {
		gt_say("--strict: %s", gt_error());
		result = 1;
	}
	gt_summary_close(summary);
	return result;
}

void gt_presentation_free(struct gt_presentation *presentation)
{
	gt_output_discard(&presentation->output);
	free(presentation->output.own_path);
	gt_definitions_free(&presentation->definitions);
	gt_strings_free(&presentation->view.metrics);
	gt_strings_free(&presentation->view.unlisted);
	gt_strings_free(&presentation->view.devices);
}
