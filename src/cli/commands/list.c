#include <string.h>
#include <unistd.h>

#include "base/json_writer.h"
#include "base/map.h"
#include "base/table.h"
#include "base/terminal.h"
#include "cli/chip_choice.h"
#include "cli/command.h"
#include "cli/metric_options.h"
#include "metrics/chips.h"
#include "metrics/dimensions.h"
#include "metrics/plan/plan.h"
#include "metrics/search.h"

#define WIDEST_NAME 40

struct settings {
	struct gt_chip_choice choice;
	struct gt_definitions definitions;
	struct gt_strings words, blocks;
	const char *kind;
	bool chips;
};

struct entry {
	struct gt_metric *metric;
	struct gt_strings chips;
	char *unsupported; /* why no chip of the listing can give it, or NULL */
	int score;
	size_t position;
};

struct listing {
	const struct settings *settings;
	struct gt_meanings meanings;
	struct gt_search search;
	GT_ARRAY(struct entry) entries;
	struct gt_map *positions;
	struct gt_strings blocks; /* all that there are */
};

static int read_kind(void *field, const char *text)
{
	static const char *const kinds[] = {"counter", "derived", "portable"};

	return gt_choose_word(kinds, GT_COUNT(kinds), text) < 0 ? -1 : gt_read_text(field, text);
}

static const struct gt_option list_options[] = {
	{"block", 0, "NAME", gt_read_list, offsetof(struct settings, blocks),
	 "only what is counted in this block, such as TCC or lts"},
	{"kind", 0, "KIND", read_kind, offsetof(struct settings, kind),
	 "counter, derived or portable"},
	{"chips", 0, NULL, gt_read_flag, offsetof(struct settings, chips),
	 "list the names that --arch takes"},
	{0},
};

static const struct gt_option_set options[] = {
	{"Options", list_options, 0},
	{NULL, gt_define_options, offsetof(struct settings, definitions)},
	{NULL, gt_chip_options, offsetof(struct settings, choice)},
	{NULL, gt_table_or_json_options, offsetof(struct settings, choice.output)},
	{0},
};

static bool is_wanted(const struct settings *settings, const struct gt_metric *metric)
{
	bool in_block = !settings->blocks.count;

	GT_EACH(block, settings->blocks)
		in_block |= metric->block && !strcasecmp(metric->block, *block);
	return in_block &&
	       (!settings->kind || gt_same(gt_metric_kind_name(metric), settings->kind));
}

/* Why the chip cannot give it, or NULL. A formula of one block's counters is of that block. */
static char *examine(struct gt_catalog *catalog, struct gt_metric *metric)
{
	struct gt_plan plan = {0};
	const char *block = NULL;

	if (metric->kind == GT_METRIC_COUNTER || !catalog->chip)
		return gt_strdup(metric->unsupported);
	gt_plan_resolve(&plan, catalog, &(struct gt_strings){&metric->name, 1, 1});
	GT_EACH(need, plan.needs)
		GT_EACH(counter, need->counters) {
			const char *its = gt_catalog_find(catalog, *counter)->block;

			block = counter == need->counters.items || gt_same(its, block) ? its : NULL;
		}
	gt_set_text(&metric->block, block);

	char *why = gt_strdup(gt_pairs_get(&plan.unsupported, metric->name));

	gt_plan_free(&plan);
	return why;
}

static void consider(struct listing *listing, struct gt_catalog *catalog, struct gt_metric *metric)
{
	size_t position = listing->entries.count;
	GT_AUTO_FREE char *why = examine(catalog, metric);

	if (metric->block)
		gt_strings_intern(&listing->blocks, metric->block);

	ptrdiff_t known =
		gt_map_claim(&listing->positions, metric->name, strlen(metric->name), position);
	struct entry *entry =
		known < 0 ? GT_PUSH(listing->entries) : &listing->entries.items[known];

	if (known < 0) {
		gt_meanings_describe(&listing->meanings, catalog, metric);
		*entry = (struct entry){.metric = metric,
					.unsupported = gt_strdup(why),
					.score = is_wanted(listing->settings, metric)
							 ? gt_search_score(&listing->search, metric)
							 : 0,
					.position = position};
	}
	if (!why) {
		gt_set_text(&entry->unsupported, NULL);
		if (entry->score && catalog->chip)
			gt_strings_add(&entry->chips, catalog->chip);
	}
}

static int compare(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;

	if (a->score != b->score)
		return b->score - a->score;
	return a->metric->kind == GT_METRIC_PORTABLE ? (int)a->position - (int)b->position
						     : strcasecmp(a->metric->name, b->metric->name);
}

static int gather(struct listing *listing)
{
	GT_EACH(entry, listing->settings->choice.catalogs.chips) {
		struct gt_catalog *catalog = entry->catalog;

		/* By position, since examining a formula can add implied names. */
		for (size_t i = 0; i < catalog->metrics.count; i++)
			if (!catalog->metrics.items[i]->implied &&
			    gt_metric_kind_name(catalog->metrics.items[i]))
				consider(listing, catalog, catalog->metrics.items[i]);
	}
	GT_SORT(listing->entries, compare);
	GT_EACH(wanted, listing->settings->blocks) {
		bool exists = false;

		GT_EACH(block, listing->blocks)
			exists |= !strcasecmp(*block, *wanted);
		if (exists)
			continue;

		GT_AUTO_FREE char *names = gt_strings_join(&listing->blocks, ", ");

		gt_error_set("there is no block '%s'; there are: %s", *wanted, names);
		return -1;
	}
	return 0;
}

static void put_json(FILE *out, const struct listing *listing)
{
	struct gt_json json = {.out = out, .spread = 2};

	gt_json_open(&json, NULL, '{');
	gt_json_open(&json, "metrics", '[');
	GT_EACH(entry, listing->entries) {
		const struct gt_metric *metric = entry->metric;

		if (!entry->score)
			break;
		gt_json_open(&json, NULL, '{');
		gt_json_text(&json, "name", metric->name);
		gt_json_text(&json, "kind", gt_metric_kind_name(metric));
		gt_json_text(&json, "block", metric->block);
		gt_json_text(&json, "unit", gt_or(metric->unit, "count"));
		gt_json_text(&json, "description", metric->description);
		gt_json_integer(&json, "instances",
				metric->event ? (int64_t)gt_shape_size(metric->dimensions)
					      : GT_UNKNOWN);
		gt_json_strings(&json, "chips", &entry->chips);
		gt_json_text(&json, "unsupported", entry->unsupported);
		gt_json_close(&json, '}');
	}
	gt_json_close(&json, ']');
	gt_json_close(&json, '}');
}

static void put_entry(struct gt_table *table, const struct entry *entry)
{
	const struct gt_metric *metric = entry->metric;
	GT_AUTO_FREE char *text = entry->unsupported
					  ? gt_format("Unsupported: %s.", entry->unsupported)
					  : gt_strdup(gt_or(metric->description, ""));

	gt_table_cell(table, entry->unsupported ? GT_DIM : GT_BOLD, metric->name);
	gt_table_cell(table, GT_DIM, gt_metric_kind_name(metric));
	gt_table_cell(table, GT_DIM, gt_or(metric->block, ""));
	gt_table_cell(table, GT_DIM, gt_or(metric->unit, "count"));
	gt_table_end_row(table, GT_PLAIN, text);
}

static void put_table(FILE *out, const struct listing *listing)
{
	struct gt_style style = gt_style_for(out);
	struct gt_style rows = style;
	GT_AUTO(gt_table_free) struct gt_table table = gt_table_make(out, &rows, "");
	GT_AUTO_TEXT struct gt_text chips = {0};
	size_t count = 0, width = 0;

	for (; count < listing->entries.count && listing->entries.items[count].score; count++) {
		size_t length = strnlen(listing->entries.items[count].metric->name, WIDEST_NAME);

		width = length > width ? length : width;
	}
	/* A file or a pipe gets whole lines, for grep. */
	if (!isatty(fileno(out)))
		rows.width = SIZE_MAX;
	for (size_t i = 0; i < 4; i++)
		gt_table_add_column(&table, '<', (size_t[]){width, 8, 6, 10}[i]);
	for (size_t i = 0; i < count; i++)
		put_entry(&table, &listing->entries.items[i]);
	GT_EACH(entry, listing->settings->choice.catalogs.chips)
		if (entry->catalog->chip)
			gt_text_add(&chips, "%s%s", chips.length ? ", " : " on ",
				    entry->catalog->chip);

	GT_AUTO_FREE char *summary = gt_format(
		"%zu of %zu%s. %s", count, listing->entries.count, chips.length ? chips.data : "",
		count ? "`gputally explain NAME` tells more."
		      : "Try fewer words, or another chip with --arch.");

	fputs(count ? "\n" : "", out);
	gt_put_paragraph(out, &style, GT_DIM, "", summary);
}

static int list_chips(struct gt_chip_choice *choice)
{
	FILE *out = gt_output_start(&choice->output);
	struct gt_style style = gt_style_for(out);
	struct gt_json json = {.out = out, .spread = 1};
	GT_AUTO_STRINGS struct gt_strings chips = {0};

	gt_chips_list(&chips, NULL);
	if (choice->json)
		gt_json_open(&json, NULL, '{');
	GT_EACH(chip, chips) {
		GT_AUTO_STRINGS struct gt_strings products = gt_chip_products(*chip);
		GT_AUTO_FREE char *lead = gt_format("%-9s", *chip),
				  *text = gt_strings_join(&products, ", ");

		if (choice->json)
			gt_json_strings(&json, *chip, &products);
		else
			gt_put_paragraph(out, &style, GT_PLAIN, lead, text);
	}
	if (choice->json)
		gt_json_close(&json, '}');
	return gt_output_close(&choice->output);
}

static int list(struct settings *settings)
{
	struct gt_chip_choice *choice = &settings->choice;
	struct listing listing = {.settings = settings, .meanings = gt_meanings_open()};

	if (!choice->catalogs.chips.count)
		gt_catalog_set_add_samples(&choice->catalogs);

	int failed = gt_catalog_set_check_definitions(&choice->catalogs);

	if (!failed) {
		listing.search = gt_search_make(&listing.meanings, &settings->words);
		failed = gather(&listing);
	}
	if (!failed)
		(choice->json ? put_json : put_table)(gt_output_start(&choice->output), &listing);
	GT_EACH(entry, listing.entries) {
		gt_strings_free(&entry->chips);
		free(entry->unsupported);
	}
	free(listing.entries.items);
	gt_map_free(&listing.positions, NULL);
	gt_strings_free(&listing.blocks);
	gt_search_free(&listing.search);
	return failed ? -1 : gt_output_close(&choice->output);
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {0};
	bool failed = gt_command_parse(command, count, arguments, &settings, &settings.words) ||
		      gt_chip_choice_open(&settings.choice, &settings.definitions) ||
		      (settings.chips ? list_chips(&settings.choice) : list(&settings));

	gt_chip_choice_free(&settings.choice);
	gt_definitions_free(&settings.definitions);
	gt_strings_free(&settings.words);
	gt_strings_free(&settings.blocks);
	return failed ? -1 : 0;
}

const struct gt_command gt_command_list = {
	.name = "list",
	.order = 30,
	.summary = "find counters and metrics",
	.usage = "[options] [WORD...]",
	.description =
		"Lists the metrics that have all the words in their names, their descriptions "
		"or the glossary, best match first. They are those of this machine's GPUs, or "
		"of --arch, or on a machine with no GPU those of the common chips.",
	.examples = "  gputally list l2 miss\n"
		    "  gputally list --arch mi350 --block TCC --kind counter\n"
		    "  gputally list --arch h100 'dram__*' -f json\n",
	.options = options,
	.run = run,
};
