#include <string.h>

#include "base/json_writer.h"
#include "base/terminal.h"
#include "cli/chip_choice.h"
#include "cli/command.h"
#include "cli/metric_options.h"
#include "metrics/definitions.h"
#include "record/request.h"

struct settings {
	struct gt_chip_choice choice;
	struct gt_request request;
};

static const struct gt_option plan_options[] = {
	{"metrics", 'e', "A,B", gt_read_list, offsetof(struct gt_request, counting.metrics),
	 "portable metrics, groups or the vendor's own names; may be repeated"},
	{0},
};

static const struct gt_option_set options[] = {
	{"Options", plan_options, offsetof(struct settings, request)},
	{NULL, gt_metric_options, offsetof(struct settings, request)},
	{NULL, gt_chip_options, offsetof(struct settings, choice)},
	{NULL, gt_table_or_json_options, offsetof(struct settings, choice.output)},
	{0},
};

static struct gt_strings split_metrics(const struct gt_plan *plan)
{
	struct gt_strings names = {0};

	GT_EACH(need, plan->needs)
		if (gt_plan_splits(plan, need))
			gt_strings_add(&names, need->metric);
	return names;
}

static void put_pass_json(struct gt_json *json, const struct gt_plan *plan,
			  struct gt_catalog *catalog, const struct gt_pass *pass)
{
	GT_AUTO_STRINGS struct gt_strings blocks = {0}, metrics = {0};
	GT_AUTO_FREE char *why =
		gt_plan_why_pass(plan, catalog, (size_t)(pass - plan->passes.items), &blocks);

	GT_EACH(need, plan->needs)
		if (gt_pass_holds(pass, need))
			gt_strings_add(&metrics, need->metric);
	gt_json_open(json, NULL, '{');
	gt_json_strings(json, "counters", &pass->counters);
	gt_json_strings(json, "metrics", &metrics);
	gt_json_integer(json, "replays", pass->replays);
	gt_json_strings(json, "forced_by", &blocks);
	gt_json_text(json, "why", why);
	gt_json_close(json, '}');
}

static void put_json(FILE *out, const struct gt_plan *plan, struct gt_catalog *catalog)
{
	struct gt_json json = {.out = out, .spread = 3};
	GT_AUTO_STRINGS struct gt_strings split = split_metrics(plan);

	gt_json_open(&json, NULL, '{');
	gt_json_text(&json, "arch", catalog->chip);
	gt_json_open(&json, "passes", '[');
	GT_EACH(pass, plan->passes)
		put_pass_json(&json, plan, catalog, pass);
	gt_json_close(&json, ']');
	gt_json_integer(&json, "lower_bound", (int64_t)plan->lower_bound);
	gt_json_boolean(&json, "fewest_proven", !plan->unproven);
	gt_json_strings(&json, "split_metrics", &split);
	gt_json_pairs(&json, "unsupported", &plan->unsupported);
	gt_json_close(&json, '}');
}

static void put_counters(FILE *out, const struct gt_style *style, struct gt_catalog *catalog,
			 const struct gt_pass *pass)
{
	GT_AUTO_STRINGS struct gt_strings blocks = {0};

	GT_EACH(counter, pass->counters) {
		const char *block = gt_catalog_find(catalog, *counter)->block;

		gt_strings_intern(&blocks, gt_or(block, ""));
	}
	GT_EACH(name, blocks) {
		const struct gt_block *block = gt_catalog_block(catalog, *name);
		GT_AUTO_TEXT struct gt_text names = {0};
		GT_AUTO_FREE char *lead =
			block ? gt_format("  %-5s %d/%d  ", *name,
					  gt_plan_slots_taken(catalog, &pass->counters, block),
					  block->slots)
			      : gt_format("  %-10s ", *name);

		GT_EACH(counter, pass->counters) {
			const char *its = gt_catalog_find(catalog, *counter)->block;

			if (gt_same(gt_or(its, ""), *name))
				gt_text_add(&names, "%s%s", names.length ? " " : "", *counter);
		}
		gt_put_paragraph(out, style, GT_PLAIN, lead, names.data);
	}
}

static void put_headline(FILE *out, const struct gt_style *style, const struct gt_plan *plan,
			 const char *title)
{
	GT_AUTO_TEXT struct gt_text text = {0};
	size_t count = plan->passes.count;

	if (count)
		gt_text_add(&text, "%s: %zu pass%s", title, count, count == 1 ? "" : "es");
	else
		gt_text_add(&text, "%s: nothing to count", title);
	if (gt_plan_runs(plan) > count)
		gt_text_add(&text, ", for which a launch runs %zu times", gt_plan_runs(plan));
	else if (count > 1 && count == plan->lower_bound)
		gt_text_add(&text, ", the fewest that the chip allows");
	else if (count > 1)
		gt_text_add(&text, "; its limits alone need %zu%s", plan->lower_bound,
			    plan->fewest ? "" : ", and --passes-for fewest may get there");
	gt_put_paragraph(out, style, GT_BOLD, "", text.data);
}

static void put_table(FILE *out, const struct gt_plan *plan, struct gt_catalog *catalog,
		      const char *asked)
{
	GT_AUTO_FREE char *title = gt_chip_title(catalog->chip, asked);
	struct gt_style style = gt_style_for(out);
	GT_AUTO_STRINGS struct gt_strings split = split_metrics(plan);

	put_headline(out, &style, plan, title);
	for (size_t i = 0; i < plan->passes.count; i++) {
		GT_AUTO_STRINGS struct gt_strings blocks = {0};
		GT_AUTO_FREE char *why = gt_plan_why_pass(plan, catalog, i, &blocks);
		GT_AUTO_FREE char *line =
			gt_format("Pass %zu%s%s", i + 1, why ? ": " : "", gt_or(why, ""));

		fputc('\n', out);
		gt_put_paragraph(out, &style, GT_PLAIN, "", line);
		put_counters(out, &style, catalog, &plan->passes.items[i]);
	}
	fputs(split.count || plan->unsupported.count ? "\n" : "", out);
	if (split.count) {
		GT_AUTO_FREE char *names = gt_strings_join(&split, ", ");

		gt_put_paragraph(out, &style, GT_YELLOW,
				 "Split over passes, so estimated: ", names);
	}
	GT_EACH(unsupported, plan->unsupported) {
		GT_AUTO_FREE char *line = gt_format("%s: %s", unsupported->key, unsupported->value);

		gt_put_paragraph(out, &style, GT_DIM, "Unsupported: ", line);
	}
}

static int plan_chip(struct settings *settings, const struct gt_chip_catalog *chip,
		     const struct gt_strings *metrics, bool is_first)
{
	struct gt_chip_choice *choice = &settings->choice;
	GT_AUTO(gt_plan_free)
	struct gt_plan plan = {.fewest = settings->request.counting.fewest_passes,
			       .sets = &settings->request.counting.sets};
	int failed = gt_catalog_set_plan(&choice->catalogs, chip, metrics, &plan);

	if (!failed) {
		FILE *out = is_first ? gt_output_start(&choice->output) : choice->output.stream;

		fputs(is_first ? "" : "\n", out);
		if (choice->json)
			put_json(out, &plan, chip->catalog);
		else
			put_table(out, &plan, chip->catalog, choice->arch);
	}
	return failed;
}

static int plan_chips(struct settings *settings, struct gt_strings *metrics)
{
	struct gt_request *request = &settings->request;
	struct gt_catalog_set *catalogs = &settings->choice.catalogs;
	size_t chip_count = catalogs->chips.count;

	if (!chip_count)
		return gt_fail(
			"this machine has no GPU with counters; name one, as in --arch mi300x");
	if (chip_count > 1 && settings->choice.json)
		return gt_fail("this machine has %zu kinds of GPU; choose one with -d or --arch",
			       chip_count);
	if (!request->counting.metrics.count) {
		gt_strings_add(&request->counting.metrics, "default");
		gt_definitions_name(&request->counting.definitions, &request->counting.metrics);
	}
	if (gt_catalog_set_check_definitions(catalogs) ||
	    gt_groups_expand(&request->counting.metrics, metrics))
		return -1;
	GT_EACH(name, *metrics)
		if (gt_catalog_set_find(catalogs, *name) < 0)
			return -1;
	for (size_t i = 0; i < chip_count; i++)
		if (plan_chip(settings, &catalogs->chips.items[i], metrics, !i))
			return -1;
	return gt_output_close(&settings->choice.output);
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {.request = gt_request_default()};
	GT_AUTO_STRINGS struct gt_strings metrics = {0};
	bool failed =
		gt_command_parse(command, count, arguments, &settings,
				 &settings.request.counting.metrics) ||
		gt_chip_choice_open(&settings.choice, &settings.request.counting.definitions) ||
		plan_chips(&settings, &metrics);

	gt_chip_choice_free(&settings.choice);
	gt_request_free(&settings.request);
	return failed ? -1 : 0;
}

const struct gt_command gt_command_plan = {
	.name = "plan",
	.order = 34,
	.summary = "show the passes that some metrics need",
	.usage = "[options] [METRIC...]",
	.description = "Shows how `stat` would share the counters out over passes, and which block "
		       "forces each pass. Nothing is run, and with --arch no GPU is needed.",
	.examples = "  gputally plan --arch \"RX 7900 XTX\" -e FETCH_SIZE,WRITE_SIZE\n"
		    "  gputally plan --arch mi300x -i counters.txt --passes-for fewest\n"
		    "  gputally plan --arch h100 -e full -f json\n",
	.options = options,
	.run = run,
};
