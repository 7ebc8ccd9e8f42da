#include <inttypes.h>

#include "cli/command.h"
#include "cli/output.h"
#include "report/json_writer.h"
#include "report/terminal.h"
#include "store/ledger.h"

#define DEFAULT_LIMIT 50

enum {
	AS_TABLE,
	AS_JSON
};

static const char *const formats[] = {"table", "json"};

struct settings {
	struct gt_output output;
	int64_t limit;
};

static const struct gt_option log_options[] = {
	{"limit", 'n', "N|all", gt_read_count_or_all, offsetof(struct settings, limit),
	 "the newest N entries (default 50 in a table, and all in JSON)"},
	{"format", 'f', "FORMAT", gt_read_text, offsetof(struct settings, output.format),
	 "table or json"},
	{0},
};

static const struct gt_option_set options[] = {
	{"Options", log_options, 0},
	{NULL, gt_output_options, offsetof(struct settings, output)},
	{0},
};

struct listing {
	struct gt_json json;
	struct gt_style style;
	int64_t count;
};

static void put_json(void *context, const struct gt_entry *entry)
{
	struct gt_json *json = &((struct listing *)context)->json;

	gt_json_open(json, NULL, '{');
	gt_json_integer(json, "id", entry->id);
	gt_json_text(json, "kind", entry->kind);
	gt_json_text(json, "time", entry->time);
	gt_json_text(json, "text", entry->text);
	gt_json_text(json, "outcome", entry->outcome);
	gt_json_integer(json, "status", entry->status);
	gt_json_integer(json, "launches", entry->launches);
	gt_json_close(json, '}');
}

static void put_line(void *context, const struct gt_entry *entry)
{
	struct listing *listing = context;
	FILE *out = listing->json.out;
	char *text = gt_fit(entry->text, listing->style.width - 49);
	char *status = entry->outcome ? gt_format("%" PRId64, entry->status) : gt_strdup("no end");

	if (!listing->count++)
		gt_put(out, &listing->style, GT_BOLD,
		       "   id  started               status    launches  command\n", 0);
	fprintf(out, "%5" PRId64 "  %.20s", entry->id, entry->time);
	gt_put(out, &listing->style, entry->status ? GT_RED : GT_PLAIN, status, 8);
	fprintf(out, "%12s  %s\n",
		entry->launches < 0 ? "" : gt_grouped((uint64_t)entry->launches).text, text);
	free(status);
	free(text);
}

static int list(struct settings *settings, struct gt_ledger *ledger, const struct gt_strings *words,
		int format)
{
	FILE *out = gt_output_start(&settings->output);
	struct listing listing = {.json = {.out = out, .spread = 2}, .style = gt_style_for(out)};
	int64_t limit = settings->limit ? settings->limit : format == AS_TABLE ? DEFAULT_LIMIT : 0;

	if (format == AS_JSON) {
		gt_json_open(&listing.json, NULL, '{');
		gt_json_open(&listing.json, "entries", '[');
	}
	if (gt_ledger_list(ledger, words, limit, format == AS_JSON ? put_json : put_line, &listing))
		return -1;
	if (format == AS_JSON) {
		gt_json_close(&listing.json, ']');
		gt_json_close(&listing.json, '}');
	} else if (!listing.count) {
		fputs(words->count
			      ? "No entry has all of those words.\n"
			      : "The ledger is empty. `gputally stat -- PROGRAM` adds a run.\n",
		      out);
	}
	return gt_output_close(&settings->output);
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {0};
	struct gt_strings words = {0};
	int format = gt_command_parse(command, count, arguments, &settings, &words)
			     ? -1
			     : gt_output_choose(&settings.output, formats, GT_COUNT(formats));
	struct gt_ledger *ledger = format < 0 ? NULL : gt_ledger_open(false);
	bool failed = !ledger || gt_output_open(&settings.output, stdout) ||
		      list(&settings, ledger, &words, format);
	int status = failed ? gt_command_fail(command) : 0;

	gt_output_close(&settings.output);
	gt_ledger_close(ledger);
	gt_strings_free(&words);
	return status;
}

const struct gt_command gt_command_log = {
	.name = "log",
	.order = 70,
	.summary = "list and search the recorded runs",
	.usage = "[options] [WORD...]",
	.description =
		"Lists the ledger's entries that hold all the words, oldest first. The ledger is "
		"in $GPUTALLY_HOME, else in $XDG_DATA_HOME/gputally.",
	.examples = "  gputally log\n"
		    "  gputally log train.py SIGSEGV\n",
	.options = options,
	.run = run,
};
