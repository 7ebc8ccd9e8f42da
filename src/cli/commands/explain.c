#include <string.h>

#include "base/json_writer.h"
#include "base/terminal.h"
#include "cli/chip_choice.h"
#include "cli/command.h"
#include "cli/explanation.h"
#include "cli/metric_options.h"
#include "metrics/definitions.h"
#include "metrics/qualifiers.h"

struct settings {
	struct gt_chip_choice choice;
	struct gt_definitions definitions;
	struct gt_strings words;
};

static const struct gt_option_set options[] = {
	{"Options", gt_chip_options, offsetof(struct settings, choice)},
	{NULL, gt_table_or_json_options, offsetof(struct settings, choice.output)},
	{NULL, gt_define_options, offsetof(struct settings, definitions)},
	{0},
};

static void put_json(FILE *out, const struct gt_explanation *explanation)
{
	struct gt_json json = {.out = out, .spread = 2};
	GT_AUTO_STRINGS struct gt_strings qualifiers = gt_qualifiers_list(explanation->qualifiers);

	gt_json_open(&json, NULL, '{');
	gt_json_text(&json, "name", explanation->name);
	gt_json_text(&json, "kind", explanation->kind);
	gt_json_text(&json, "arch", explanation->chip);
	gt_json_text(&json, "block", explanation->block);
	gt_json_text(&json, "unit", explanation->unit);
	gt_json_text(&json, "description", explanation->description);
	gt_json_text(&json, "divide_by", explanation->divide_by);
	gt_json_text(&json, "high", explanation->high);
	gt_json_strings(&json, "qualifiers", &qualifiers);
	gt_json_text(&json, "unsupported", explanation->unsupported);
	gt_json_text(&json, "instances", explanation->instances);
	gt_json_strings(&json, "formulas", &explanation->formulas);
	gt_json_strings(&json, "counters", &explanation->counters);
	gt_json_strings(&json, "inputs", &explanation->inputs);
	gt_json_integer(&json, "passes", explanation->passes);
	gt_json_strings(&json, "counterparts", &explanation->counterparts);
	gt_json_strings(&json, "traps", &explanation->traps);
	gt_json_strings(&json, "terms", &explanation->terms);
	gt_json_strings(&json, "related", &explanation->related);
	gt_json_text(&json, "sketch", explanation->sketch);
	gt_json_close(&json, '}');
}

static void put_part(FILE *out, const struct gt_style *style, const char *label,
		     const struct gt_strings *paragraphs)
{
	GT_EACH(paragraph, *paragraphs) {
		bool is_first = paragraph == paragraphs->items;
		GT_AUTO_FREE char *lead = gt_format("%-13s%s", is_first ? label : "",
						    paragraphs->count > 1 ? "- " : "");

		if (*paragraph) {
			fputs(is_first ? "\n" : "", out);
			gt_put_paragraph(out, style, GT_PLAIN, lead, *paragraph);
		}
	}
}

static void put_line(FILE *out, const struct gt_style *style, const char *label, char *text)
{
	put_part(out, style, label, &(struct gt_strings){&text, 1, 1});
}

static void put_qualifiers(FILE *out, const struct gt_style *style, unsigned qualifiers)
{
	GT_AUTO_STRINGS struct gt_strings lines = gt_qualifiers_explain(qualifiers);

	put_part(out, style, "Qualifiers", &lines);
}

static void put_text(FILE *out, const struct gt_explanation *explanation, const char *asked)
{
	struct gt_style style = gt_style_for(out);
	GT_AUTO_TEXT struct gt_text title = {0};
	GT_AUTO_FREE char *chip =
		explanation->chip ? gt_chip_title(explanation->chip, asked) : NULL;
	GT_AUTO_FREE char *counters = gt_strings_join(&explanation->counters, " ");
	GT_AUTO_FREE char *related = gt_strings_join(&explanation->related, ", ");
	GT_AUTO_FREE char *passes = gt_format("%d, for %s", (int)explanation->passes, counters);

	gt_text_add(&title, "%s", explanation->name);
	if (explanation->unit)
		gt_text_add(&title, ": %s%s%s%s%s; unit: %s", explanation->kind,
			    explanation->block ? ", in block " : "",
			    explanation->block ? explanation->block : "", chip ? ", on " : "",
			    chip ? chip : "", explanation->unit);
	gt_put_paragraph(out, &style, GT_BOLD, "", title.data);
	if (explanation->description)
		gt_put_paragraph(out, &style, GT_PLAIN, "", explanation->description);
	put_line(out, &style, "Unsupported", explanation->unsupported);
	put_line(out, &style, "Divide by", explanation->divide_by);
	put_line(out, &style, "When high", explanation->high);
	put_qualifiers(out, &style, explanation->qualifiers);
	put_line(out, &style, "Instances", explanation->instances);
	put_part(out, &style, "Formula", &explanation->formulas);
	put_part(out, &style, "Made of", &explanation->inputs);
	put_line(out, &style, "Passes", explanation->passes > 0 ? passes : NULL);
	put_part(out, &style, "Counterpart", &explanation->counterparts);
	put_part(out, &style, "Traps", &explanation->traps);
	put_part(out, &style, "Terms", &explanation->terms);
	put_line(out, &style, "See also", *related ? related : NULL);
	if (explanation->sketch)
		fprintf(out, "\n%s", explanation->sketch);
}

static bool explain_group(struct gt_explanation *explanation, const struct gt_strings *words)
{
	struct gt_strings groups = {0};

	gt_groups_list(&groups);

	bool is_group = gt_strings_find(&groups, words->items[0]) >= 0;

	gt_strings_free(&groups);
	if (!is_group)
		return false;
	gt_groups_expand(words, &groups);
	*explanation =
		(struct gt_explanation){.name = words->items[0],
					.kind = "group",
					.description = "A group of portable metrics, for -e.",
					.passes = GT_UNKNOWN};
	*GT_PUSH(explanation->formulas) = gt_strings_join(&groups, ", ");
	gt_strings_free(&groups);
	return true;
}

static int fail_unknown(const struct gt_meanings *meanings, const char *name)
{
	struct gt_nearest nearest = {.wanted = name};
	struct gt_term term;

	for (size_t i = 0; gt_glossary_at(meanings, i, &term); i++)
		gt_nearest_offer(&nearest, term.name);

	GT_AUTO_FREE char *terms = gt_nearest_take(&nearest);

	gt_error_set("%s%s%s%s `gputally list WORD` searches", gt_error(),
		     terms ? " The glossary has " : "", gt_or(terms, ""),
		     terms || !gt_ends_with(gt_error(), "?") ? "." : "");
	return -1;
}

/* A metric of the chips at hand comes first, then a group or a term, and then other chips. */
static int look_up(struct gt_explanation *explanation, struct settings *settings,
		   const struct gt_meanings *meanings)
{
	struct gt_catalog_set *catalogs = &settings->choice.catalogs;
	const char *name = settings->words.items[0];
	size_t at_hand = catalogs->chips.count;

	for (size_t i = 0; i < at_hand; i++)
		if (gt_catalog_find(catalogs->chips.items[i].catalog, name))
			return gt_explain_metric(explanation, catalogs, i, meanings, name);
	if (explain_group(explanation, &settings->words) ||
	    gt_explain_term(explanation, meanings, name))
		return 0;

	ptrdiff_t position = gt_catalog_set_find(catalogs, name);

	if (position < 0)
		return fail_unknown(meanings, name);
	if (gt_explain_metric(explanation, catalogs, (size_t)position, meanings, name))
		return -1;
	if (catalogs->chips.items[0].catalog->chip && !explanation->unsupported)
		explanation->unsupported =
			gt_format("%s does not have it", catalogs->chips.items[0].catalog->chip);
	return 0;
}

static int explain(struct settings *settings)
{
	struct gt_chip_choice *choice = &settings->choice;
	GT_AUTO(gt_explanation_free) struct gt_explanation explanation = {0};
	struct gt_meanings meanings = gt_meanings_open();
	bool failed = (!choice->catalogs.chips.count &&
		       gt_catalog_set_add(&choice->catalogs, NULL, NULL)) ||
		      gt_catalog_set_check_definitions(&choice->catalogs) ||
		      look_up(&explanation, settings, &meanings);

	if (!failed && choice->json)
		put_json(gt_output_start(&choice->output), &explanation);
	else if (!failed)
		put_text(gt_output_start(&choice->output), &explanation, choice->arch);
	return failed ? -1 : gt_output_close(&choice->output);
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {0};
	int failed = gt_command_parse(command, count, arguments, &settings, &settings.words);

	if (!failed && settings.words.count != 1)
		failed = gt_fail("explain takes one name, such as l2_hit_rate, FETCH_SIZE or TCC; "
				 "`gputally list WORD...` searches");
	failed = failed || gt_chip_choice_open(&settings.choice, &settings.definitions) ||
		 explain(&settings);

	gt_chip_choice_free(&settings.choice);
	gt_definitions_free(&settings.definitions);
	gt_strings_free(&settings.words);
	return failed ? -1 : 0;
}

const struct gt_command gt_command_explain = {
	.name = "explain",
	.order = 32,
	.summary = "say what a counter, metric or term means",
	.usage = "[options] NAME",
	.description =
		"Gives a metric's meaning and unit, what to divide it by, what a high value points "
		"to, its formula down to raw counters, passes, counterpart on the other vendor, "
		"and traps. NAME may also be a group, or a block or word from the glossary.",
	.examples = "  gputally explain dram_write_bytes\n"
		    "  gputally explain FETCH_SIZE --arch mi350\n"
		    "  gputally explain TCC\n",
	.options = options,
	.run = run,
};
