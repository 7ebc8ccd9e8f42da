#include "cli/recall.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "cli/entries.h"
#include "run/ledger/symptoms.h"

#define MOST_LINES 3
#define LEAD "gputally: ledger: "
#define NARROWEST_LINE 140
#define MOST_RUNS_READ 1000

struct memory {
	struct gt_ledger *ledger;
	const struct gt_run *run;
	char *command;
	struct gt_strings lines;
	struct gt_strings subjects; /* a note that names one of these bears on the run */
	/* The failures of the search in hand, newest first. */
	GT_ARRAY(int64_t) failures;
	char *newest;
	bool others_ran_well, any_case;
};

/* The entries that this process has spoken of, by id. None is told twice. */
static struct gt_map *told;

static bool is_news(int64_t id)
{
	return gt_map_claim(&told, &id, sizeof(id), 0) < 0;
}

static bool has_room(const struct memory *memory)
{
	return memory->lines.count < MOST_LINES;
}

static bool tell_note(void *context, const struct gt_entry *entry)
{
	struct memory *memory = context;

	if (!has_room(memory) || entry->superseded_by != GT_UNKNOWN || !is_news(entry->id))
		return has_room(memory);

	GT_AUTO_FREE char *verdict = gt_verdict_text(&entry->note);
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
	return has_room(memory);
}

static void tell_notes_on_failures(struct memory *memory)
{
	GT_EACH(id, memory->failures)
		if (has_room(memory))
			gt_ledger_search(memory->ledger,
					 &(struct gt_query){.run = *id, .newest_first = true},
					 tell_note, memory);
}

static void add_failure(struct memory *memory, const struct gt_entry *entry)
{
	*GT_PUSH(memory->failures) = entry->id;
	if (memory->newest)
		return;

	const char *what = entry->outcome,
		   *more = entry->general ? ", as did the known kernel" : "";

	if (entry->status <= 0) {
		what = entry->suspect ? "had suspect values: " : "had an error: ";
		more = gt_or(entry->trouble, "");
	}
	memory->newest =
		gt_format("run %" PRId64 " on %.10s %s%s", entry->id, entry->time, what, more);
}

static void tell_failures(struct memory *memory, const char *what)
{
	size_t count = memory->failures.count;

	if (count && !is_news(memory->failures.items[0]))
		*GT_PUSH(memory->lines) =
			gt_format("%s: run %" PRId64 ", as above", what, memory->failures.items[0]);
	else if (count == 1)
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

static bool mentions(const char *text, const char *name, bool any_case)
{
	for (const char *at = text; (at = any_case ? strcasestr(at, name) : strstr(at, name)); at++)
		if ((at == text || !is_name_character(at[-1])) &&
		    !is_name_character(at[strlen(name)]))
			return true;
	return false;
}

static bool weigh_note(void *context, const struct gt_entry *entry)
{
	struct memory *memory = context;

	GT_EACH(name, memory->subjects)
		if (mentions(entry->text, *name, memory->any_case))
			return tell_note(memory, entry);
	return has_room(memory);
}

/* From NAME=VALUE. A name with no underscore, such as HOME or TERM, may be a plain word in a note.
 */
static void add_variables(struct gt_strings *names, char *const *assignments)
{
	for (; *assignments; assignments++) {
		const char *text = *assignments;
		size_t length = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");

		if (length > 2 && text[length] == '=' && memchr(text, '_', length))
			*GT_PUSH(*names) = gt_strndup(text, length);
	}
}

/* And releases the memory. */
static void speak(struct memory *memory)
{
	size_t width = gt_style_for(stderr).width;

	width = width < NARROWEST_LINE ? NARROWEST_LINE : width;
	GT_EACH(line, memory->lines) {
		for (char *c = *line; *c; c++)
			*c = isspace((unsigned char)*c) ? ' ' : *c;

		GT_AUTO_FREE char *fitted = gt_fit(*line, 2 * width - strlen(LEAD));

		fprintf(stderr, LEAD "%s\n", fitted);
	}
	gt_strings_free(&memory->lines);
	free(memory->newest);
	gt_strings_free(&memory->subjects);
	free(memory->failures.items);
	free(memory->command);
}

bool gt_recall_before(struct gt_ledger *ledger, const struct gt_run *run)
{
	if (!ledger)
		return false;

	struct memory memory = {
		.ledger = ledger, .run = run, .command = gt_shell_line(&run->command)};
	struct gt_query runs = {.recipe = gt_pairs_get(&run->settings, GT_SETTING_RECIPE),
				.here = true,
				.limit = MOST_RUNS_READ,
				.newest_first = true};
	struct gt_query notes = {.kind = "note", .about = memory.command, .newest_first = true};

	gt_ledger_search(ledger, &runs, weigh_run, &memory);
	tell_failures(&memory, "this recipe went wrong here before");
	gt_ledger_search(ledger, &notes, tell_note, &memory);
	notes.about = NULL;
	GT_EACH(name, run->request)
		if (gt_strings_find(&run->metrics, *name) >= 0)
			gt_strings_add(&memory.subjects, *name);
	add_variables(&memory.subjects, environ);
	GT_EACH(word, run->command)
		add_variables(&memory.subjects, (char *[]){*word, NULL});
	gt_ledger_search(ledger, &notes, weigh_note, &memory);
	speak(&memory);
	return memory.failures.count;
}

static bool weigh_like_failure(void *context, const struct gt_entry *entry)
{
	struct memory *memory = context;

	if (entry->id != memory->run->id)
		add_failure(memory, entry);
	return true;
}

void gt_recall_after(struct gt_ledger *ledger, const struct gt_run *run, bool has_warned)
{
	struct memory memory = {.ledger = ledger, .run = run};
	GT_AUTO_FREE char *signature = gt_run_signature(run);

	if (ledger && signature && (!has_warned || gt_run_exit_status(run))) {
		gt_ledger_search(ledger,
				 &(struct gt_query){.signature = signature, .newest_first = true},
				 weigh_like_failure, &memory);
		tell_failures(&memory, "the same has happened before");
		memory.subjects = gt_symptoms_of(run);
		memory.any_case = true;
		gt_ledger_search(ledger, &(struct gt_query){.kind = "note", .newest_first = true},
				 weigh_note, &memory);
		speak(&memory);
	}
}
