#include <string.h>
#include <unistd.h>

#include "analysis/diff/diff.h"
#include "cli/command.h"
#include "cli/presentation.h"
#include "cli/runs.h"
#include "formats/out/diff/layout.h"
#include "run/ledger/ledger.h"

#define MOST_TAGGED 30
#define TOP_IN_HTML 1000

enum {
	TABLE,
	JSON,
	MARKDOWN,
	HTML
};

static const char *const formats[] = {"table", "json", "markdown", "html"};

struct settings {
	struct gt_diff diff;
	struct gt_view view;
	struct gt_output output;
	struct gt_limit top;
	bool all;
};

static int read_gates(void *field, const char *text)
{
	return gt_gates_parse(field, text);
}

static int read_grouping(void *field, const char *text)
{
	int position = gt_choose_word(gt_grouping_names, GT_BY_KERNEL + 1, text);

	*(enum gt_grouping *)field = position == GT_BY_KERNEL ? GT_BY_KERNEL : GT_BY_SHAPE;
	return position < 0 ? -1 : 0;
}

#define FIELD(name) offsetof(struct settings, name)

static const struct gt_option diff_options[] = {
	{"by", 0, "WHAT", read_grouping, FIELD(view.by),
	 "compare each shape (kernel and launch shape; the default) or each kernel"},
	{"fail-on", 0, "GATES", read_gates, FIELD(diff.gates),
	 "exit with 1 if a metric, for one launch or in total, rose ('time>5%') or fell "
	 "('l2_hit_rate<10%') by "
	 "more than that share of its value and by more than noise, and with 2 if that cannot be "
	 "judged"},
	{"pair", 0, "OLD=NEW", gt_read_pair, FIELD(diff.renamed),
	 "compare a kernel that was renamed; each is a name or a part of one, and it may be "
	 "repeated"},
	{"top", 0, "N|all", gt_read_limit, FIELD(top),
	 "kernels in a table or in Markdown (default 20), or in HTML (1,000)"},
	{"all", 0, NULL, gt_read_flag, FIELD(all), "list the metrics that did not change too"},
	{"format", 'f', "FORMAT", gt_read_text, FIELD(output.format),
	 "table, json, markdown or html; by default from the extension of -o, else table"},
	{0},
};

static const struct gt_option_set options[] = {
	{"Options", gt_view_options, FIELD(view)},
	{NULL, diff_options, 0},
	{NULL, gt_output_options, FIELD(output)},
	{0},
};

struct tagged {
	struct gt_strings *references;
	bool wants_newest; /* however it ended, since a gate must not pass on older runs */
};

static bool note_run(void *context, const struct gt_entry *entry)
{
	struct tagged *tagged = context;

	if (entry->outcome && (tagged->wants_newest || (entry->has_file && entry->status <= 0)))
		gt_strings_add(tagged->references, gt_exact((gt_number)entry->id).text);
	tagged->wants_newest &= !entry->outcome;
	return tagged->references->count < MOST_TAGGED;
}

static int find_tagged(struct gt_strings *references, const char *word, bool gated)
{
	struct gt_query query = {.kind = "run", .newest_first = true};
	GT_AUTO_LEDGER struct gt_ledger *ledger = gt_ledger_open(false);
	GT_AUTO_STRINGS struct gt_strings tags = {0};
	int failed = !ledger;

	gt_strings_split(&tags, word, ",");
	GT_EACH(tag, tags)
		failed = failed || gt_read_pair(&query.tags, *tag);
	failed = failed ||
		 gt_ledger_search(ledger, &query, note_run, &(struct tagged){references, gated});
	if (!failed && !references->count)
		failed =
			gt_fail("no run that ended well has the tag %s, and there is no such file; "
				"`gputally stat --tag KEY=VALUE` sets one",
				word);
	gt_pairs_free(&query.tags);
	return failed ? -1 : 0;
}

/* Of the runs with a tag, an older one that lost launches is no repeat. */
static void drop_if_not_whole(struct gt_side *side)
{
	struct gt_runfile *last = side->files.items[side->files.count - 1];
	GT_AUTO_FREE char *why = side->files.count > 1 ? gt_why_not_whole(&last->run) : NULL;

	if (why) {
		gt_runfile_close(last);
		side->files.count--;
	}
}

/* A file's name wins over the other meanings of its = and its commas. */
static int open_side(struct gt_side *side, const char *word, bool gated)
{
	GT_AUTO_STRINGS struct gt_strings references = {0};
	bool by_tag = strchr(word, '=') && access(word, F_OK);
	int failed = 0;

	side->label = word;
	if (!access(word, F_OK) || !strpbrk(word, "=,") || !word[strspn(word, ",")])
		gt_strings_add(&references, word);
	else if (by_tag)
		failed = find_tagged(&references, word, gated);
	else
		gt_strings_split(&references, word, ",");
	for (size_t i = 0; i < references.count && !failed; i++) {
		const char *reference = references.items[i];

		if (gt_strings_find(&references, reference) < (ptrdiff_t)i)
			failed = gt_fail("%s is named twice, and would pass for a repeat",
					 reference);
		else
			failed = !(*GT_PUSH(side->files) = gt_open_run(reference));
		if (!failed && by_tag)
			drop_if_not_whole(side);
	}
	return failed ? -1 : 0;
}

/* A log of CI should say why it failed, wherever the report went. */
static void repeat_outcome(const struct settings *settings, const struct gt_diff_layout *layout,
			   int format)
{
	const char *path = settings->output.path;
	const struct gt_diff *diff = &settings->diff;

	if (format == TABLE && (!path || gt_same(path, "-")) && !diff->unjudged.count)
		return;
	GT_EACH(notice, diff->remarks.notices)
		if (gt_same(notice->code, "gate-unsure"))
			gt_say("warning: %s", notice->text);
	if (diff->failures.count || diff->unjudged.count)
		gt_say("--fail-on: %s", layout->outcome);
}

static int write_report(struct settings *settings, int format)
{
	FILE *out = gt_output_start(&settings->output);
	struct gt_style style = gt_style_for(out);
	size_t top = gt_limit_or(settings->top, format == HTML ? TOP_IN_HTML : GT_DEFAULT_TOP);
	struct gt_diff_layout layout;

	gt_diff_layout_make(&layout, &settings->diff, top, settings->all || format == HTML);
	if (format == TABLE)
		gt_diff_write_table(out, &layout, &style);
	else if (format == JSON)
		gt_diff_write_json(out, &settings->diff);
	else if (format == HTML)
		gt_diff_write_html(out, &layout);
	else
		gt_diff_write_markdown(out, &layout);

	int failed = gt_output_close(&settings->output);

	repeat_outcome(settings, &layout, format);
	gt_diff_layout_free(&layout);
	return failed;
}

static int compare(struct settings *settings, const struct gt_strings *words)
{
	struct gt_diff *diff = &settings->diff;
	bool gated = diff->gates.count;
	int format = gt_output_choose(&settings->output, formats, GT_COUNT(formats));

	if (words->count > 2)
		return gt_fail(
			"diff takes two sides, and was given %zu; join repeats with commas, as "
			"in `gputally diff 1,2,3 4,5,6`",
			words->count);
	if (format < 0 ||
	    open_side(&diff->before, words->count ? words->items[0] : "last~1", gated) ||
	    open_side(&diff->after, words->count > 1 ? words->items[1] : "last", gated) ||
	    gt_output_open(&settings->output, stdout) || gt_diff_compare(diff, &settings->view) ||
	    write_report(settings, format))
		return -1;
	if (diff->unjudged.count)
		return GT_EXIT_WRONG;
	return diff->failures.count ? GT_EXIT_NEGATIVE : 0;
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {0};
	GT_AUTO_STRINGS struct gt_strings words = {0};
	int status = gt_command_parse(command, count, arguments, &settings, &words)
			     ? -1
			     : compare(&settings, &words);

	gt_output_discard(&settings.output);
	gt_diff_free(&settings.diff);
	gt_strings_free(&settings.view.metrics);
	gt_strings_free(&settings.view.devices);
	return status;
}

const struct gt_command gt_command_diff = {
	.name = "diff",
	.order = 55,
	.summary = "compare two runs, and tell change from noise",
	.usage = "[options] [BEFORE [AFTER]]",
	.description =
		"Matches the kernels of two runs, and says of each metric whether it is higher, "
		"lower or the same. A side is a run, a file that `import` reads, several of those "
		"joined by commas, or KEY=VALUE for the runs with that tag. Repeats make it surer. "
		"By default it compares last~1 with last.",
	.examples =
		"  gputally diff\n"
		"  gputally diff branch=main branch=fix --fail-on 'time>5%,dram_read_bytes>1%'\n"
		"  gputally diff mi300/ h100.csv -e memory -o diff.html\n",
	.options = options,
	.run = run,
};
