#include <inttypes.h>
#include <string.h>

#include "analysis/summary.h"
#include "cli/command.h"
#include "cli/entries.h"

struct settings {
	struct gt_note note;
	struct gt_pairs tags;
	const char *run;
};

static int read_verdict(void *field, const char *text)
{
	static const char *const verdicts[] = {"confirmed", "refuted", "open"};

	return gt_choose_word(verdicts, GT_COUNT(verdicts), text) < 0 ? -1
								      : gt_read_text(field, text);
}

static int read_id(void *field, const char *text)
{
	if (gt_read_count(field, text) || !*(int64_t *)field)
		return gt_fail(
			"'%s' is not the id of a note; `gputally log --kind note` lists them",
			text);
	return 0;
}

#define FIELD(name) offsetof(struct settings, name)

static const struct gt_option note_options[] = {
	{"run", 'r', "RUN", gt_read_text, FIELD(run),
	 "the run that it is about: an id, last or last~N"},
	{"verdict", 0, "WORD", read_verdict, FIELD(note.verdict), "confirmed, refuted or open"},
	{"saw", 0, "TEXT", gt_read_text, FIELD(note.saw), "what the test showed"},
	{"could-not-see", 0, "TEXT", gt_read_text, FIELD(note.could_not_see),
	 "what the test could not have shown"},
	{"supersedes", 0, "NOTE", read_id, FIELD(note.supersedes),
	 "the id of a note that this one replaces; that one stays in the log, and is no longer "
	 "recalled"},
	{"tag", 0, "KEY=VALUE", gt_read_pair, FIELD(tags), "label the note; may be repeated"},
	{0},
};

static const struct gt_option_set options[] = {{"Options", note_options, 0}, {0}};

/* What a run can be evidence for. */
struct evidence {
	struct gt_strings seen, doubted; /* metrics with such a value in some row */
	bool timed;
};

static void weigh_row(struct evidence *evidence, const struct gt_summary *summary,
		      const struct gt_row *row)
{
	evidence->timed |= row->time.state < GT_UNDEFINED;
	for (size_t i = 0; i < summary->columns.count; i++) {
		enum gt_state state = row->values[i].state;

		if (state < GT_UNDEFINED || state == GT_SUSPECT)
			gt_strings_intern(state == GT_SUSPECT ? &evidence->doubted
							      : &evidence->seen,
					  summary->columns.items[i].name);
	}
}

/* Times are values for a run that went well and had no counters to lose. */
static bool gave_values(const struct evidence *evidence, const struct gt_run *run)
{
	bool wanted_times = gt_same(gt_pairs_get(&run->settings, "per_kernel"), "0") ||
			    (!gt_run_exit_status(run) && !evidence->doubted.count &&
			     (!run->request.count || gt_same(run->request.items[0], "default")));

	return evidence->seen.count || (evidence->timed && wanted_times);
}

/* The caller frees it. NULL when the run saw all that it was asked for. */
static char *blind_spots(const struct evidence *evidence, const struct gt_summary *summary)
{
	struct gt_text text = {0};

	GT_EACH(column, summary->columns) {
		bool doubted = gt_strings_find(&evidence->doubted, column->name) >= 0;

		if (doubted ||
		    (column->chosen && gt_strings_find(&evidence->seen, column->name) < 0))
			gt_text_add(&text, "%s%s (%s)", text.length ? ", " : "", column->name,
				    doubted ? "suspect" : "no value");
	}
	return text.data;
}

/* Narrows the note to what its run could show. Gives the metrics that it could not, or NULL. */
static char *weigh(struct gt_ledger *ledger, struct gt_note *note)
{
	char *path = gt_ledger_find_run(ledger, gt_exact(note->run).text), *unseen = NULL;
	GT_AUTO_RUNFILE struct gt_runfile *file = path ? gt_runfile_open(path) : NULL;
	const struct gt_view view = {0};
	struct gt_summary *summary = file ? gt_summary_open(file, &view) : NULL;
	struct evidence evidence = {0};
	struct gt_row row;

	while (summary && gt_summary_next(summary, &row) > 0)
		weigh_row(&evidence, summary, &row);
	if (summary) {
		note->failure_only =
			gt_same(note->verdict, "refuted") && !gave_values(&evidence, &file->run);
		unseen = blind_spots(&evidence, summary);
	} else {
		gt_say("warning: the verdict cannot be held against the run's values: %s",
		       gt_error());
	}
	gt_strings_free(&evidence.seen);
	gt_strings_free(&evidence.doubted);
	gt_summary_close(summary);
	free(path);
	return unseen;
}

static void warn(const struct gt_note *note, const char *unseen)
{
	struct gt_style style = gt_style_for(stderr);
	GT_AUTO_FREE char *text = NULL;

	if (note->failure_only)
		text = gt_format(
			"run %" PRId64 " produced no values, so it cannot refute an idea about "
			"them. The note is recorded as covering the failure alone. "
			"`gputally calibrate` and `gputally doctor --bisect -- PROGRAM` look "
			"for the cause",
			note->run);
	else if (unseen)
		text = gt_format("run %" PRId64 " could not see %s, so the verdict does not cover "
				 "that; the note says so",
				 note->run, unseen);
	if (text)
		gt_put_paragraph(stderr, &style, GT_YELLOW, "warning: ", text);
}

static int add(struct gt_ledger *ledger, struct settings *settings)
{
	struct gt_note *note = &settings->note;

	if (settings->run && (note->run = gt_ledger_run_id(ledger, settings->run)) < 0)
		return -1;

	bool decides = note->run && note->verdict && !gt_same(note->verdict, "open");
	GT_AUTO_FREE char *unseen = decides ? weigh(ledger, note) : NULL;
	GT_AUTO_FREE char *both = unseen && note->could_not_see
					  ? gt_format("%s; %s", note->could_not_see, unseen)
					  : gt_strdup(unseen ? unseen : note->could_not_see);

	note->could_not_see = both;

	int64_t id = gt_ledger_add_note(ledger, note, &settings->tags);

	if (id >= 0) {
		GT_AUTO_FREE char *verdict = gt_verdict_text(note);

		warn(note, unseen);
		printf("note %" PRId64 "%s%s%s%s\n", id, note->run ? " on run " : "",
		       note->run ? gt_exact(note->run).text : "", verdict ? ": " : "",
		       verdict ? verdict : "");
	}
	return id < 0 ? -1 : 0;
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {0};
	GT_AUTO_STRINGS struct gt_strings words = {0};
	int failed = gt_command_parse(command, count, arguments, &settings, &words);
	GT_AUTO_FREE char *text = gt_strings_join(&words, " ");

	if (!failed && !text[strspn(text, " \t\r\n")])
		failed = gt_fail(
			"the note is empty; try `gputally note --run last \"what I learnt\"`");
	if (!failed && words.count == 2 && gt_ledger_is_reference(words.items[0]) &&
	    strchr(words.items[1], ' '))
		gt_say("warning: '%s' is taken as the note's first word; --run names a run",
		       words.items[0]);
	settings.note.text = text;

	GT_AUTO_LEDGER struct gt_ledger *ledger = failed ? NULL : gt_ledger_open(true);
	int status = !ledger || add(ledger, &settings) ? -1 : 0;

	gt_pairs_free(&settings.tags);
	return status;
}

const struct gt_command gt_command_note = {
	.name = "note",
	.order = 72,
	.summary = "write what you learnt into the ledger",
	.usage = "[options] TEXT",
	.description =
		"Adds a note, which `log` finds and `stat` recalls before a run that it bears on. "
		"A verdict is held against its run: the note records which metrics that run could "
		"not see, and a run with no values refutes nothing beyond its own failure.",
	.examples = "  gputally note --run last 'crashes with any L2 counter'\n"
		    "  gputally note --run 12 --verdict refuted --saw 'same hit rate' \\\n"
		    "      --could-not-see 'inputs above 4 MB' 'padding helps the L2'\n"
		    "  gputally note --supersedes 13 --verdict confirmed 'it does, above 50 MB'\n",
	.options = options,
	.run = run,
};
