#include "cli/entries.h"

#include <inttypes.h>
#include <string.h>

#include "base/table.h"

#define TEXT_COLUMN 50
#define DETAIL_INDENT "       "

char *gt_verdict_text(const struct gt_note *note)
{
	if (!note->verdict)
		return NULL;
	return gt_format("%s%s", note->verdict,
			 note->failure_only ? ", covering the failure alone" : "");
}

static bool is_note(const struct gt_entry *entry)
{
	return gt_same(entry->kind, "note");
}

/* A rebuilt ledger takes the time from a run's file, which may hold anything. */
static struct gt_label time_of(const struct gt_entry *entry)
{
	struct gt_label label;
	size_t length = strspn(entry->time, "0123456789-:TZ");

	snprintf(label.text, sizeof(label.text), "%-20.*s", length < 20 ? (int)length : 20,
		 entry->time);
	return label;
}

static void put_json_pairs(struct gt_json *json, const char *key, const struct gt_pairs *pairs,
			   const char *first, const char *second)
{
	gt_json_open(json, key, '[');
	GT_EACH(pair, *pairs) {
		gt_json_open(json, NULL, '{');
		if (gt_same(first, "index"))
			gt_json_integer(json, first, strtoll(pair->key, NULL, 10));
		else
			gt_json_text(json, first, pair->key);
		gt_json_text(json, second, pair->value);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

static void put_json_note(struct gt_json *json, const struct gt_entry *entry)
{
	const struct gt_note *note = &entry->note;

	gt_json_integer(json, "run", note->run ? note->run : GT_UNKNOWN);
	gt_json_text(json, "verdict", note->verdict);
	gt_json_boolean(json, "failure_only", note->failure_only);
	gt_json_text(json, "saw", note->saw);
	gt_json_text(json, "could_not_see", note->could_not_see);
	gt_json_integer(json, "supersedes", note->supersedes ? note->supersedes : GT_UNKNOWN);
	gt_json_integer(json, "superseded_by", entry->superseded_by);
}

bool gt_put_entry_json(void *context, const struct gt_entry *entry)
{
	struct gt_listing *listing = context;
	struct gt_json *json = &listing->json;
	GT_AUTO(gt_labels_free) struct gt_labels labels = {0};

	gt_ledger_labels(listing->ledger, entry->id, &labels);
	gt_json_open(json, NULL, '{');
	gt_json_integer(json, "id", entry->id);
	gt_json_text(json, "kind", entry->kind);
	gt_json_text(json, "time", entry->time);
	gt_json_text(json, "text", entry->text);
	if (is_note(entry)) {
		put_json_note(json, entry);
	} else {
		gt_json_text(json, "outcome", entry->outcome);
		gt_json_integer(json, "status", entry->status);
		gt_json_integer(json, "launches", entry->launches);
		gt_json_boolean(json, "suspect", entry->suspect);
		gt_json_text(json, "recipe", entry->recipe);
		gt_json_text(json, "signature", entry->signature);
		gt_json_strings(json, "metrics", &labels.metrics);
		put_json_pairs(json, "notices", &labels.notices, "code", "text");
	}
	put_json_pairs(json, "devices", &labels.devices, "index", "name");
	gt_json_pairs(json, "tags", &labels.tags);
	gt_json_close(json, '}');
	listing->count++;
	return !ferror(json->out);
}

/* What a note says besides its text, by heading. */
static void describe_note(struct gt_pairs *details, const struct gt_entry *entry)
{
	const struct gt_note *note = &entry->note;

	if (note->run)
		gt_pairs_set(details, "about run", gt_exact(note->run).text);
	if (note->failure_only)
		gt_pairs_set(details, "covers", "the failure alone, since that run gave no values");
	if (note->saw)
		gt_pairs_set(details, "saw", note->saw);
	if (note->could_not_see)
		gt_pairs_set(details, "could not see", note->could_not_see);
	if (note->supersedes)
		gt_pairs_set(details, "supersedes note", gt_exact(note->supersedes).text);
	if (entry->superseded_by != GT_UNKNOWN)
		gt_pairs_set(details, "superseded by note", gt_exact(entry->superseded_by).text);
}

static void put_details(const struct gt_listing *listing, const struct gt_pairs *details)
{
	GT_EACH(detail, *details) {
		GT_AUTO_FREE char *text = gt_format("%s: %s", detail->key, detail->value);

		gt_put_paragraph(listing->json.out, &listing->style, GT_PLAIN, DETAIL_INDENT, text);
	}
}

/* Shows why a search found the entry, where that is in a notice. */
static void describe_match(struct gt_pairs *details, const struct gt_listing *listing,
			   const struct gt_entry *entry)
{
	GT_AUTO(gt_labels_free) struct gt_labels labels = {0};

	gt_ledger_labels(listing->ledger, entry->id, &labels);
	GT_EACH(word, listing->query->words) {
		if (strcasestr(entry->text, *word))
			continue;
		GT_EACH(notice, labels.notices)
			if (!details->count &&
			    (strcasestr(notice->value, *word) || strcasestr(notice->key, *word)))
				gt_pairs_set(details, notice->key, notice->value);
	}
}

static void describe_calibration(struct gt_pairs *details, const struct gt_listing *listing,
				 const struct gt_entry *entry)
{
	GT_AUTO(gt_labels_free) struct gt_labels labels = {0};

	gt_ledger_labels(listing->ledger, entry->id, &labels);
	gt_pairs_set(details, "result", entry->outcome);
	GT_EACH(failure, labels.notices)
		gt_pairs_set(details, failure->key, failure->value);
}

static struct gt_label status_of(const struct gt_entry *entry)
{
	struct gt_label label;
	const char *word = NULL;

	if (is_note(entry))
		word = gt_or(entry->note.verdict, "-");
	else if (gt_same(entry->kind, "calibration"))
		word = entry->status ? "fail" : "pass";
	else if (!entry->outcome)
		word = "no end";
	else if (entry->suspect && entry->status <= 0)
		word = "suspect";
	else if (entry->status == GT_UNKNOWN)
		word = "-";
	if (!word)
		return gt_exact(entry->status);
	snprintf(label.text, sizeof(label.text), "%s", word);
	return label;
}

bool gt_put_entry_line(void *context, const struct gt_entry *entry)
{
	struct gt_listing *listing = context;
	FILE *out = listing->json.out;
	static const size_t widths[] = {5, 20, 9, 8};
	size_t room = listing->style.width - TEXT_COLUMN;
	GT_AUTO_FREE char *whole = gt_printable(entry->text);
	bool below = is_note(entry) && gt_columns(whole) > room;
	GT_AUTO_PAIRS struct gt_pairs details = {0};
	GT_AUTO(gt_table_free) struct gt_table table = gt_table_make(out, &listing->style, "");
	enum gt_tint tint = entry->suspect ? GT_YELLOW : GT_PLAIN;
	struct gt_label launches = {""};

	for (size_t i = 0; i < GT_COUNT(widths); i++)
		gt_table_add_column(&table, "><>>"[i], widths[i]);
	if (!listing->count++)
		GT_TABLE_ROW(&table, GT_BOLD, "id", "time", "outcome", "launches",
			     "command or note");
	if (entry->launches >= 0)
		launches = gt_grouped((uint64_t)entry->launches);
	gt_table_cell(&table, GT_PLAIN, gt_exact(entry->id).text);
	gt_table_cell(&table, GT_PLAIN, time_of(entry).text);
	gt_table_cell(&table, entry->status > 0 ? GT_RED : tint, status_of(entry).text);
	GT_TABLE_ROW(&table, GT_PLAIN, is_note(entry) ? "(note)" : launches.text,
		     below ? "" : entry->text);
	if (below)
		gt_put_paragraph(out, &listing->style, GT_PLAIN, DETAIL_INDENT, entry->text);
	if (is_note(entry))
		describe_note(&details, entry);
	else if (gt_same(listing->query->kind, "calibration"))
		describe_calibration(&details, listing, entry);
	else if (listing->query->words.count)
		describe_match(&details, listing, entry);
	put_details(listing, &details);
	return !ferror(out);
}

/* Users' text stays text: nothing in it starts a link, a tag, a heading or a list. */
static void put_escaped(FILE *out, const char *text, const char *line_break)
{
	GT_AUTO_STRINGS struct gt_strings lines = {0};

	gt_strings_split(&lines, text, "\r\n");
	GT_EACH(line, lines) {
		GT_AUTO_FREE char *printable = gt_printable(*line + strspn(*line, " \t"));
		const char *after_digits = printable + strspn(printable, "0123456789");

		fputs(line == lines.items ? "" : line_break, out);
		for (const char *c = printable; *c; c++) {
			if (strchr("\\`*_[]<>&#|~$", *c) ||
			    (c == after_digits && strchr("-+=.)", *c)))
				fputc('\\', out);
			fputc(*c, out);
		}
	}
}

static void put_items(FILE *out, const char *prefix, const struct gt_pairs *items)
{
	GT_EACH(item, *items) {
		fprintf(out, "- %s", prefix);
		put_escaped(out, item->key, " ");
		fputs(": ", out);
		put_escaped(out, item->value, "\\\n  ");
		fputc('\n', out);
	}
}

static void describe_run(struct gt_pairs *details, const struct gt_entry *entry,
			 const struct gt_labels *labels)
{
	GT_AUTO_FREE char *metrics = gt_strings_join(&labels->metrics, ", ");

	gt_pairs_set(details, "outcome", gt_or(entry->outcome, "has not ended"));
	if (entry->launches >= 0)
		gt_pairs_set(details, "launches", gt_grouped((uint64_t)entry->launches).text);
	if (entry->recipe)
		gt_pairs_set(details, "recipe", entry->recipe);
	if (*metrics)
		gt_pairs_set(details, "metrics", metrics);
}

bool gt_put_entry_markdown(void *context, const struct gt_entry *entry)
{
	struct gt_listing *listing = context;
	FILE *out = listing->json.out;
	GT_AUTO(gt_labels_free) struct gt_labels labels = {0};
	GT_AUTO_PAIRS struct gt_pairs details = {0};

	gt_ledger_labels(listing->ledger, entry->id, &labels);
	fputs("\n## ", out);
	put_escaped(out, entry->kind, " ");
	fprintf(out, " %" PRId64 ", %s\n\n", entry->id, time_of(entry).text);
	put_escaped(out, entry->text, "\\\n");
	fputs("\n\n", out);
	if (entry->note.verdict)
		gt_pairs_set(&details, "verdict", entry->note.verdict);
	if (is_note(entry))
		describe_note(&details, entry);
	else
		describe_run(&details, entry, &labels);
	put_items(out, "", &details);
	put_items(out, "device ", &labels.devices);
	put_items(out, "tag ", &labels.tags);
	put_items(out, "", &labels.notices);
	listing->count++;
	return !ferror(out);
}
