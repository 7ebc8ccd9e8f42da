/* What the ledger knows that bears on this run: before it starts, and after it has failed. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "report/entries.h"
#include "session/stage.h"

#define MOST_LINES 3
#define LEAD "gputally: ledger: "
#define NARROWEST_LINE 140
#define MOST_RUNS_READ 1000

struct memory {
	struct gt_session *session;
	char *command;
	struct gt_strings lines;
	struct gt_map *told; /* the notes in `lines`, by id */
	/* The failures of the search in hand, newest first. */
	GT_ARRAY(int64_t) failures;
	char *newest;
	bool others_ran_well, has_warned;
};

static bool has_room(const struct memory *memory)
{
	return memory->lines.count < MOST_LINES;
}

static bool tell_note(void *context, const struct gt_entry *entry)
{
	struct memory *memory = context;

	if (!has_room(memory) || entry->superseded_by != GT_UNKNOWN ||
	    gt_map_claim(&memory->told, &entry->id, sizeof(entry->id), 0) >= 0)
		return has_room(memory);

	char *verdict = gt_verdict_text(&entry->note);
	struct gt_text line = {0};

	gt_text_add(&line, "note %" PRId64, entry->id);
	if (entry->note.run)
		gt_text_add(&line, " on run %" PRId64, entry->note.run);
	if (verdict)
		gt_text_add(&line, " (%s)", verdict);
	gt_text_add(&line, ": %s", entry->text);
	if (entry->note.could_not_see && !entry->note.failure_only)
		gt_text_add(&line, " [could not see: %s]", entry->note.could_not_see);
	*GT_PUSH(memory->lines) = line.data;
	free(verdict);
	return has_room(memory);
}

static void tell_notes_on_failures(struct memory *memory)
{
	GT_EACH(id, memory->failures)
		if (has_room(memory))
			gt_ledger_search(memory->session->ledger,
					 &(struct gt_query){.run = *id, .newest_first = true},
					 tell_note, memory);
}

static void add_failure(struct memory *memory, const struct gt_entry *entry)
{
	*GT_PUSH(memory->failures) = entry->id;
	if (memory->newest)
		return;

	bool is_suspicion = entry->status <= 0;

	memory->newest = gt_format("run %" PRId64 " on %.10s %s%s", entry->id, entry->time,
				   !is_suspicion    ? entry->outcome
				   : entry->suspect ? "had suspect values: "
						    : "had an error: ",
				   is_suspicion     ? (entry->trouble ? entry->trouble : "")
				   : entry->general ? ", as did the known kernel"
						    : "");
}

static void tell_failures(struct memory *memory, const char *what)
{
	size_t count = memory->failures.count;

	if (count == 1)
		*GT_PUSH(memory->lines) = gt_format("%s: %s", what, memory->newest);
	else if (count)
		*GT_PUSH(memory->lines) =
			gt_format("%s, %zu times; the last, %s", what, count, memory->newest);
	tell_notes_on_failures(memory);
}

/*
 * Goes back through the runs of this recipe until one shows that the trouble has passed. Another
 * program's trouble counts when it was not that program's own.
 */
static bool weigh_run(void *context, const struct gt_entry *entry)
{
	struct memory *memory = context;
	bool is_same = gt_same(entry->text, memory->command);
	bool is_general = entry->general || (entry->suspect && entry->status <= 0);

	if (!entry->outcome || gt_same(entry->ending, "interrupted"))
		return true;
	if (!entry->signature) {
		memory->others_ran_well |= entry->launches > 0;
		return !is_same;
	}
	if (is_same || (is_general && !memory->others_ran_well))
		add_failure(memory, entry);
	return true;
}

static bool is_name_character(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static bool mentions(const char *text, const char *name)
{
	for (const char *at = text; (at = strstr(at, name)); at++)
		if ((at == text || !is_name_character(at[-1])) &&
		    !is_name_character(at[strlen(name)]))
			return true;
	return false;
}

/* A note bears on a run when it names a metric that was asked for by name. */
static bool weigh_note(void *context, const struct gt_entry *entry)
{
	struct memory *memory = context;
	const struct gt_run *run = &memory->session->run;

	GT_EACH(name, run->request)
		if (gt_strings_find(&run->metrics, *name) >= 0 && mentions(entry->text, *name))
			return tell_note(memory, entry);
	return true;
}

static void speak(struct memory *memory)
{
	size_t width = gt_style_for(stderr).width;

	width = width < NARROWEST_LINE ? NARROWEST_LINE : width;
	GT_EACH(line, memory->lines) {
		for (char *c = *line; *c; c++)
			*c = isspace((unsigned char)*c) ? ' ' : *c;

		char *fitted = gt_fit(*line, 2 * width - strlen(LEAD));

		fprintf(stderr, LEAD "%s\n", fitted);
		free(fitted);
	}
	gt_strings_free(&memory->lines);
	free(memory->newest);
	memory->newest = NULL;
	memory->failures.count = 0;
}

static int before(struct gt_session *session, void **state)
{
	if (!session->ledger)
		return 0;

	struct memory *memory = *state = gt_alloc(1, sizeof(*memory));
	struct gt_query runs = {.recipe = gt_pairs_get(&session->run.settings, GT_SETTING_RECIPE),
				.here = true,
				.limit = MOST_RUNS_READ,
				.newest_first = true};
	struct gt_query notes = {.kind = "note", .newest_first = true};

	memory->session = session;
	memory->command = gt_shell_line(&session->run.command);
	gt_ledger_search(session->ledger, &runs, weigh_run, memory);
	memory->has_warned = memory->failures.count;
	tell_failures(memory, "this recipe went wrong here before");
	notes.about = memory->command;
	gt_ledger_search(session->ledger, &notes, tell_note, memory);
	notes.about = NULL;
	gt_ledger_search(session->ledger, &notes, weigh_note, memory);
	speak(memory);
	return 0;
}

static bool weigh_like_failure(void *context, const struct gt_entry *entry)
{
	struct memory *memory = context;

	if (entry->id != memory->session->run.id)
		add_failure(memory, entry);
	return true;
}

static int after(struct gt_session *session, void **state)
{
	struct memory *memory = *state;
	const struct gt_query like = {
		.signature = gt_pairs_get(&session->run.settings, GT_SETTING_SIGNATURE),
		.newest_first = true};

	if (!memory || !like.signature ||
	    (memory->has_warned && !gt_run_exit_status(&session->run)))
		return 0;
	/* What was said before a long run has scrolled away. */
	gt_map_free(&memory->told, NULL);
	gt_ledger_search(session->ledger, &like, weigh_like_failure, memory);
	tell_failures(memory, "the same has happened before");
	speak(memory);
	return 0;
}

static int release(struct gt_session *session, void **state)
{
	struct memory *memory = *state;

	(void)session;
	if (!memory)
		return 0;
	gt_map_free(&memory->told, NULL);
	free(memory->failures.items);
	free(memory->command);
	free(memory);
	return 0;
}

const struct gt_stage gt_stage_recall = {
	.order = 96,
	.at = {[GT_BEFORE_PROGRAM] = before, [GT_AFTER_KEEPING] = after, [GT_AT_CLOSE] = release},
};
