#include "cli/bisect.h"

#include "base/json_writer.h"
#include "base/secrets.h"
#include "base/terminal.h"
#include "cli/metric_options.h"
#include "cli/output.h"
#include "cli/request_options.h"
#include "doctor/bisect.h"
#include "run/ledger/ledger.h"

struct settings {
	struct gt_request request;
	struct gt_output output;
	bool bisect;
};

static const struct gt_option own_options[] = {
	{"bisect", 0, NULL, gt_read_flag, offsetof(struct settings, bisect),
	 "find the smallest recipe with which the program fails"},
	{0},
};

static const struct gt_option_set options[] = {
	{"Options", own_options, 0},
	{NULL, gt_table_or_json_options, offsetof(struct settings, output)},
	{"The recipe to start from", gt_counting_options, offsetof(struct settings, request)},
	{NULL, gt_metric_options, offsetof(struct settings, request)},
	{NULL, gt_filter_options, offsetof(struct settings, request)},
	{NULL, gt_supervision_options, offsetof(struct settings, request)},
	{0},
};

bool gt_asks_to_bisect(int count, char **arguments)
{
	for (int i = 1; i < count && !gt_same(arguments[i], "--"); i++)
		if (gt_same(arguments[i], "--bisect"))
			return true;
	return false;
}

static void put_step(void *out, const struct gt_step *step)
{
	const struct gt_style style = gt_style_for(out);
	GT_AUTO_FREE char *text =
		gt_format("%s%s%s%s", step->of_known_kernel ? "the known kernel, with " : "",
			  step->recipe ? step->recipe : "no profiler", step->failed ? ": " : "",
			  step->failed ? step->outcome : "");

	gt_put_paragraph(out, &style, step->failed ? GT_RED : GT_GREEN,
			 step->failed ? "fails  " : "ok     ", text);
	fflush(out);
}

static void put_json(FILE *out, const struct gt_bisection *bisection, bool negative)
{
	struct gt_json json = {.out = out, .spread = 2};

	gt_json_open(&json, NULL, '{');
	gt_json_open(&json, "steps", '[');
	GT_EACH(step, bisection->steps) {
		gt_json_open(&json, NULL, '{');
		gt_json_text(&json, "recipe", step->recipe);
		gt_json_boolean(&json, "known_kernel", step->of_known_kernel);
		gt_json_boolean(&json, "failed", step->failed);
		gt_json_text(&json, "outcome", step->outcome);
		gt_json_close(&json, '}');
	}
	gt_json_close(&json, ']');
	gt_json_text(&json, "smallest", bisection->smallest);
	gt_json_open(&json, "devices", '[');
	gt_json_close(&json, ']');
	gt_json_open(&json, "findings", '[');
	gt_json_open(&json, NULL, '{');
	gt_json_text(&json, "code", bisection->code);
	gt_json_text(&json, "level", gt_level_names[negative ? GT_ERROR : GT_INFO]);
	gt_json_text(&json, "text", bisection->conclusion);
	gt_json_text(&json, "remedy",
		     bisection->smallest ? "leave that out of the recipe, and report it"
		     : negative          ? "debug the program without gputally"
					 : "none is needed");
	gt_json_close(&json, '}');
	gt_json_close(&json, ']');
	gt_json_close(&json, '}');
}

/* So that nobody has to find it out a second time. */
static void remember(const struct gt_request *request, const struct gt_bisection *bisection)
{
	GT_AUTO_FREE char *command = gt_redacted_line(&request->command);
	GT_AUTO_FREE char *text =
		gt_format("doctor --bisect of %s: %s", command, bisection->conclusion);
	GT_AUTO_LEDGER struct gt_ledger *ledger = gt_ledger_open(true);
	struct gt_note note = {.text = text};

	if (ledger)
		note.run = gt_ledger_last_failure(ledger, command);
	if (!ledger || gt_ledger_add_note(ledger, &note, &request->keeping.tags) < 0)
		gt_say("warning: the result is not in the ledger: %s", gt_error());
}

/* Gives the exit status, or -1. */
static int bisect(struct settings *settings, struct gt_bisection *bisection)
{
	int as_json = gt_output_wants_json(&settings->output);

	if (!settings->request.command.count)
		return gt_fail(
			"there is no program to run; try `gputally doctor --bisect -- ./app`");
	if (as_json < 0 || gt_output_open(&settings->output, stdout))
		return -1;
	if (!as_json)
		*bisection = (struct gt_bisection){.show = put_step,
						   .context = gt_output_start(&settings->output)};
	if (gt_bisect(bisection, &settings->request))
		return -1;

	bool negative = !gt_same(bisection->code, "no-failure");

	if (bisection->smallest && !settings->request.keeping.no_ledger)
		remember(&settings->request, bisection);
	if (as_json) {
		put_json(gt_output_start(&settings->output), bisection, negative);
	} else {
		const struct gt_style style = gt_style_for(bisection->context);

		fputc('\n', bisection->context);
		gt_put_paragraph(bisection->context, &style, GT_BOLD,
				 "result: ", bisection->conclusion);
	}
	return gt_output_close(&settings->output) ? -1 : negative;
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {.request = gt_request_default()};
	GT_AUTO(gt_bisection_free) struct gt_bisection bisection = {0};
	int status =
		gt_command_parse(command, count, arguments, &settings, &settings.request.command)
			? -1
			: bisect(&settings, &bisection);

	gt_output_discard(&settings.output);
	gt_request_free(&settings.request);
	return status;
}

const struct gt_command gt_bisect_command = {
	.name = "doctor --bisect",
	.usage = "[options] -- PROGRAM [ARGUMENT...]",
	.description = "Runs the program many times, with its output hidden, and changes one thing "
		       "at a time: no profiler, times alone, each device, each metric, each "
		       "counter. It names the smallest recipe that fails, and leaves a note of it "
		       "in the ledger. The exit status is 1 when one does.",
	.examples = "  gputally doctor --bisect -e cache --stall 10s -- ./app\n",
	.options = options,
	.run = run,
};
