#include "cli/command.h"
#include "cli/entries.h"
#include "cli/output.h"
#include "cli/times.h"

#define DEFAULT_LIMIT 50

enum {
	AS_TABLE,
	AS_JSON,
	AS_MARKDOWN
};

static const char *const formats[] = {"table", "json", "markdown"};
static gt_entry_handler *const writers[] = {gt_put_entry_line, gt_put_entry_json,
					    gt_put_entry_markdown};

struct settings {
	struct gt_output output;
	struct gt_query query;
	struct gt_label since, until;
	struct gt_limit limit;
};

static int read_kind(void *field, const char *text)
{
	static const char *const kinds[] = {"run", "note", "calibration"};

	return gt_choose_word(kinds, GT_COUNT(kinds), text) < 0 ? -1 : gt_read_text(field, text);
}

static int read_outcome(void *field, const char *text)
{
	return gt_choose_word(gt_ledger_outcomes, GT_OUTCOME_COUNT, text) < 0
		       ? -1
		       : gt_read_text(field, text);
}

#define FIELD(name) offsetof(struct settings, name)

static const struct gt_option filter_options[] = {
	{"since", 0, "WHEN", gt_read_moment, FIELD(since),
	 "from this age or date on: 12h, 30d, 2026-12-25, 2026-12-25T10:00 (UTC)"},
	{"until", 0, "WHEN", gt_read_end_of_moment, FIELD(until), "up to this age or date"},
	{"device", 'd', "N|NAME", gt_read_text, FIELD(query.device),
	 "on the device with this number, or with this in its name, vendor or chip"},
	{"tag", 0, "KEY=VALUE", gt_read_pair, FIELD(query.tags),
	 "with this label; may be repeated"},
	{"outcome", 0, "WORD", read_outcome, FIELD(query.outcome),
	 "ok, failed, suspect, signal, timeout, stall, interrupted or unfinished; for notes "
	 "confirmed, refuted or open"},
	{"kind", 0, "KIND", read_kind, FIELD(query.kind), "run, note or calibration"},
	{"limit", 'n', "N|all", gt_read_limit, FIELD(limit),
	 "the newest N entries (default 50 in a table, and all in an export)"},
	{0},
};

static const struct gt_option format_options[] = {
	{"format", 'f', "FORMAT", gt_read_text, FIELD(output.format), "table, json or markdown"},
	{0},
};

static const struct gt_option_set options[] = {
	{"Which entries", filter_options, 0},
	{"Output", format_options, 0},
	{NULL, gt_output_options, FIELD(output)},
	{0},
};

static void put_table_end(const struct gt_listing *listing, const struct gt_query *query,
			  bool limited_by_default)
{
	FILE *out = listing->json.out;
	bool filtered = query->tags.count || query->kind || query->outcome || query->since ||
			query->until || query->device;

	if (limited_by_default && listing->count == DEFAULT_LIMIT)
		fprintf(out, "These are the newest %d; -n all shows every one.\n", DEFAULT_LIMIT);
	if (listing->count || !query->limit)
		return;
	if (filtered)
		fputs("No entry fits all of that.\n", out);
	else if (query->words.count)
		fputs("No entry has all of those words.\n", out);
	else
		fputs("The ledger is empty. `gputally stat -- PROGRAM` adds a run.\n", out);
}

static int list(struct settings *settings, struct gt_ledger *ledger, int format)
{
	FILE *out = gt_output_start(&settings->output);
	struct gt_query *query = &settings->query;
	struct gt_listing listing = {.ledger = ledger,
				     .query = query,
				     .json = {.out = out, .spread = 2},
				     .style = gt_style_for(out)};
	bool limited_by_default = !settings->limit.given && format == AS_TABLE;

	query->limit = (int64_t)gt_limit_or(settings->limit,
					    limited_by_default ? DEFAULT_LIMIT : GT_ALL_ROWS);
	query->since = *settings->since.text ? settings->since.text : NULL;
	query->until = *settings->until.text ? settings->until.text : NULL;
	if (format == AS_JSON) {
		gt_json_open(&listing.json, NULL, '{');
		gt_json_open(&listing.json, "entries", '[');
	} else if (format == AS_MARKDOWN) {
		fputs("# gputally ledger\n", out);
	}
	if (query->limit && gt_ledger_search(ledger, query, writers[format], &listing))
		return -1;
	if (format == AS_JSON) {
		gt_json_close(&listing.json, ']');
		gt_json_close(&listing.json, '}');
	} else if (format == AS_TABLE) {
		GT_AUTO_FREE char *hint = gt_ledger_size_hint(ledger);

		put_table_end(&listing, query, limited_by_default);
		if (hint)
			gt_put_paragraph(out, &listing.style, GT_PLAIN, "note: ", hint);
	}
	return gt_output_close(&settings->output);
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {0};
	int format = gt_command_parse(command, count, arguments, &settings, &settings.query.words)
			     ? -1
			     : gt_output_choose(&settings.output, formats, GT_COUNT(formats));
	GT_AUTO_LEDGER struct gt_ledger *ledger = format < 0 ? NULL : gt_ledger_open(false);
	bool failed = !ledger || gt_output_open(&settings.output, stdout) ||
		      list(&settings, ledger, format);

	gt_output_discard(&settings.output);
	gt_strings_free(&settings.query.words);
	gt_pairs_free(&settings.query.tags);
	return failed ? -1 : 0;
}

const struct gt_command gt_command_log = {
	.name = "log",
	.order = 70,
	.summary = "search and export the runs, notes and calibrations",
	.usage = "[options] [WORD...]",
	.description = "Lists the ledger's entries that hold all the words, oldest first. A word "
		       "may be any part of a note, command, metric, notice or error, in any case. "
		       "The ledger is in $GPUTALLY_HOME, else in $XDG_DATA_HOME/gputally.",
	.examples = "  gputally log train.py SIGSEGV\n"
		    "  gputally log --since 7d --outcome failed -d gfx1100\n"
		    "  gputally log --kind note -o notes.md\n",
	.options = options,
	.run = run,
};
