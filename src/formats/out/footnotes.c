#include "formats/out/footnotes.h"

#include <math.h>

#include "formats/out/totals.h"

#define MOST_FOOTNOTES 24

/* A value that is there carries a mark. One that is not is a word. */
static const struct {
	const char *sign, *name;
	enum gt_tint tint;
} looks[GT_STATE_COUNT] = {
	[GT_MEASURED] = {" ", "measured", GT_PLAIN},
	[GT_ESTIMATED] = {"~", "estimated", GT_PLAIN},
	[GT_SIMULATED] = {"^", "simulated", GT_PLAIN},
	[GT_UNDEFINED] = {"undef", "undefined", GT_DIM},
	[GT_SUSPECT] = {"suspect", "suspect", GT_RED},
	[GT_NOT_COLLECTED] = {"-", "not collected", GT_DIM},
	[GT_UNSUPPORTED] = {"n/a", "unsupported", GT_DIM},
};

static void footnotes_add(struct gt_footnotes *notes, enum gt_state state, const char *why,
			  const char *subject)
{
	struct gt_footnote *note = NULL;

	GT_EACH(known, notes->states)
		if (known->state == state && gt_same(known->why, why))
			note = known;
	if (state == GT_MEASURED || (!note && notes->states.count == MOST_FOOTNOTES))
		return;
	if (!note) {
		note = GT_PUSH(notes->states);
		*note = (struct gt_footnote){.state = state, .why = why};
	}
	gt_strings_intern(&note->subjects, subject);
}

static void note_qualifiers(struct gt_footnotes *notes, struct gt_cell *cell, unsigned qualifiers,
			    const char *subject)
{
	if (cell->mark == ' ')
		cell->mark = '#';
	for (unsigned i = 0; i < GT_QUALIFIER_COUNT; i++)
		if (qualifiers & 1U << i)
			gt_strings_intern(&notes->qualified[i], subject);
}

struct gt_cell gt_value_cell(struct gt_footnotes *notes, const struct gt_value *value,
			     const char *subject)
{
	const char *sign = looks[value->state].sign;
	bool present = !isnan(value->value);
	struct gt_cell cell = {.mark = present ? *sign : ' ', .tint = looks[value->state].tint};

	snprintf(cell.text, sizeof(cell.text), "%s",
		 present ? gt_scaled(value->value, value->unit).text : sign);
	footnotes_add(notes, value->state, value->why, subject);
	if (value->state == GT_ESTIMATED && gt_bound_is_wide(value)) {
		cell.mark = '?';
		cell.tint = GT_DIM;
		notes->rough = true;
	}
	if (value->varies && value->state == GT_MEASURED) {
		cell.mark = '*';
		notes->varies = true;
	}
	if (present && value->qualifiers)
		note_qualifiers(notes, &cell, value->qualifiers, subject);
	return cell;
}

struct gt_cell gt_time_cell(struct gt_footnotes *notes, const struct gt_times *times)
{
	struct gt_value mean = {
		.state = times->state, .why = times->why, .unit = "ns", .value = times->mean};
	struct gt_cell cell = gt_value_cell(notes, &mean, "time");

	if (times->serialised && times->state == GT_MEASURED) {
		cell.mark = '+';
		notes->serialised = true;
	}
	return cell;
}

static void put_qualifiers(FILE *out, const struct gt_style *style,
			   const struct gt_footnotes *notes)
{
	for (size_t i = 0; i < GT_QUALIFIER_COUNT; i++) {
		GT_AUTO_FREE char *subjects = gt_strings_join(&notes->qualified[i], ", ");
		GT_AUTO_FREE char *text = gt_format("%s (%s): %s", gt_qualifier_names[i], subjects,
						    gt_qualifier_meanings[i]);

		if (*subjects)
			gt_put_paragraph(out, style, GT_BOLD, "# ", text);
	}
}

void gt_footnotes_put(FILE *out, const struct gt_style *style, const struct gt_footnotes *notes)
{
	if (notes->serialised)
		gt_put_paragraph(
			out, style, GT_BOLD, "+ ",
			"timed while it was counted, and so ran alone; a run that counts nothing "
			"gives undisturbed times");
	if (notes->rough)
		gt_put_paragraph(out, style, GT_BOLD, "? ",
				 "an estimate that may be off by more than a quarter, or a rate by "
				 "10 points; -f json and -f csv give each bound");
	if (notes->varies)
		gt_put_paragraph(out, style, GT_BOLD, "* ",
				 "the counted launches disagree; --by launch shows each");
	put_qualifiers(out, style, notes);
	GT_EACH(note, notes->states) {
		const char *sign = looks[note->state].sign, *name = looks[note->state].name;
		GT_AUTO_FREE char *lead = gt_format("%s ", sign),
				  *subjects = gt_strings_join(&note->subjects, ", ");
		GT_AUTO_FREE char *text =
			gt_format("%s%s(%s): %s", gt_same(sign, name) ? "" : name,
				  gt_same(sign, name) ? "" : " ", subjects,
				  note->why ? note->why : "no reason is recorded");

		gt_put_paragraph(out, style, note->state == GT_SUSPECT ? GT_RED : GT_BOLD, lead,
				 text);
	}
}

void gt_footnotes_free(struct gt_footnotes *notes)
{
	GT_EACH(note, notes->states)
		gt_strings_free(&note->subjects);
	free(notes->states.items);
	for (size_t i = 0; i < GT_QUALIFIER_COUNT; i++)
		gt_strings_free(&notes->qualified[i]);
	*notes = (struct gt_footnotes){0};
}
