#include "cli/suggest.h"

#include <string.h>

#include "analysis/summary.h"
#include "backends/backend.h"
#include "cli/command.h"
#include "metrics/definitions.h"

/* A vendor has thousands of names, which are not worth a probe before the user has begun one. */
#define SHORTEST_VENDOR_PREFIX 2

struct typing {
	struct gt_strings *found;
	const char *word;
	size_t kept; /* of the word: the finished items of a list */
};

static void offer(const struct typing *typing, const char *lead, const char *name)
{
	GT_AUTO_FREE char *whole =
		gt_format("%.*s%s%s", (int)typing->kept, typing->word, lead, name);

	if (gt_starts_with(whole, typing->word))
		gt_strings_add(typing->found, whole);
}

static void offer_all(const struct typing *typing, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		offer(typing, "", names[i]);
}

static void offer_catalog(const struct typing *typing, struct gt_catalog *catalog)
{
	if (catalog)
		GT_EACH(metric, catalog->metrics)
			if ((*metric)->kind <= GT_METRIC_PORTABLE)
				offer(typing, "", (*metric)->name);
	gt_catalog_close(catalog);
}

/* Those of this machine's chips, or if it has none, of a chip of each vendor. */
static void offer_vendors_names(const struct typing *typing)
{
	struct gt_machine machine;
	bool has_chip = false;

	gt_machine_scan(&machine, NULL, NULL);
	GT_EACH_BACKEND(backend)
		if ((*backend)->sample_chips && machine.devices.count)
			gt_backend_probe(*backend, &machine);
	GT_EACH(source, machine.sources) {
		has_chip |= source->chip != NULL;
		offer_catalog(typing, gt_backend_catalog(gt_backend_find(source->backend),
							 source->chip, &machine));
	}
	for (const struct gt_backend *const *backend = gt_backends; *backend && !has_chip;
	     backend++)
		if ((*backend)->sample_chips)
			offer_catalog(typing,
				      gt_backend_catalog(*backend, (*backend)->sample_chips[0],
							 &machine));
	gt_machine_free(&machine);
}

static void offer_metrics(struct typing *typing)
{
	const char *comma = strrchr(typing->word, ',');
	GT_AUTO_STRINGS struct gt_strings groups = {0};

	typing->kept = comma ? (size_t)(comma + 1 - typing->word) : 0;
	gt_groups_list(&groups);
	offer_all(typing, (const char *const *)groups.items, groups.count);
	offer_catalog(typing, gt_catalog_open(NULL));
	if (strlen(typing->word + typing->kept) >= SHORTEST_VENDOR_PREFIX)
		offer_vendors_names(typing);
}

/* The help of an option such as --format starts with its choices: "table, csv or json; ...". */
static void offer_listed(const struct typing *typing, const char *help)
{
	GT_AUTO_FREE char *list = gt_strndup(help, strcspn(help, ";:"));
	GT_AUTO_STRINGS struct gt_strings words = {0};

	for (char *open; (open = strchr(list, '('));)
		memset(open, ' ', strcspn(open, ")") + (strchr(open, ')') != NULL));
	gt_strings_split(&words, list, ", ");
	GT_EACH(word, words)
		if (!gt_same(*word, "or"))
			offer(typing, "", *word);
}

static void offer_values(struct typing *typing, const struct gt_option *option)
{
	if (gt_same(option->name, "metrics"))
		offer_metrics(typing);
	else if (gt_same(option->name, "by"))
		offer_all(typing, gt_grouping_names, GT_BY_COUNT);
	else if (gt_same(option->name, "passes"))
		offer_all(typing, gt_passes_names, GT_PASSES_COUNT);
	else if (gt_same(option->name, "mode"))
		offer_all(typing, gt_mode_names + GT_MODE_EXACT, 2);
	else if (gt_same(option->name, "format"))
		offer_listed(typing, option->help);
	else if (gt_ends_with(option->argument, "|all"))
		offer(typing, "", "all");
	else if (gt_same(option->name, "backend"))
		GT_EACH_BACKEND(backend)
			offer(typing, "", (*backend)->name);
}

static const struct gt_option *option_awaiting(const struct gt_command *command, const char *word)
{
	for (const struct gt_option_set *set = command->options; set && set->options; set++)
		for (const struct gt_option *option = set->options; option->name; option++)
			if (option->argument && word[0] == '-' &&
			    (word[1] == '-' ? gt_same(word + 2, option->name)
					    : word[1] && word[1] == option->letter && !word[2]))
				return option;
	return NULL;
}

static void offer_for_command(struct typing *typing, const struct gt_command *command,
			      const char *before)
{
	const struct gt_option *awaiting = option_awaiting(command, before);

	if (awaiting) {
		offer_values(typing, awaiting);
	} else if (typing->word[0] == '-') {
		for (const struct gt_option_set *set = command->options; set && set->options; set++)
			for (const struct gt_option *option = set->options; option->name; option++)
				offer(typing, "--", option->name);
		offer(typing, "--", "help");
	} else if (gt_same(command->name, "explain")) {
		offer_metrics(typing);
	} else if (strstr(command->usage, "RUN") && gt_starts_with(typing->word, "la")) {
		offer_all(typing, (const char *const[]){"last", "last~1", "last~2"}, 3);
	}
}

static void sort_uniquely(struct gt_strings *list)
{
	size_t kept = 0;

	gt_strings_sort(list);
	GT_EACH(text, *list) {
		if (kept && gt_same(*text, list->items[kept - 1]))
			free(*text);
		else
			list->items[kept++] = *text;
	}
	list->count = kept;
}

void gt_suggest(struct gt_strings *found, const struct gt_strings *words)
{
	struct typing typing = {found, words->count ? words->items[words->count - 1] : "", 0};
	ptrdiff_t dashes = gt_strings_find(words, "--");

	if (dashes >= 0 && (size_t)dashes + 1 < words->count)
		return;
	for (const struct gt_command *const *command = gt_commands; *command; command++) {
		if (words->count <= 1 || gt_same(words->items[0], "help"))
			offer(&typing, "", (*command)->name);
		else if (gt_same(words->items[0], (*command)->name))
			offer_for_command(&typing, *command, words->items[words->count - 2]);
	}
	sort_uniquely(found);
}
