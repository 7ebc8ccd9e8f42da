#include "cli/command.h"

#include <getopt.h>
#include <string.h>

#include "base/nearest.h"
#include "base/terminal.h"

#define HELP_COLUMN 28
/* getopt gives this plus the option's position for a long option. */
#define FIRST_LONG_CODE 256

#define GT_COMMAND(name) extern const struct gt_command gt_command_##name;
#include "commands.inc"
#undef GT_COMMAND

const struct gt_command *const gt_commands[] = {
#define GT_COMMAND(name) &gt_command_##name,
#include "commands.inc" /* NOLINT(readability-duplicate-include) */
	NULL,
};

struct parser {
	const struct gt_command *command;
	GT_ARRAY(struct gt_option) options; /* with offsets into the settings */
	GT_ARRAY(struct option) long_forms;
	struct gt_text letters;
};

static void add_option(struct parser *parser, const struct gt_option *option, size_t offset)
{
	*GT_PUSH(parser->long_forms) =
		(struct option){option->name, option->argument ? required_argument : no_argument,
				NULL, FIRST_LONG_CODE + (int)parser->options.count};
	*GT_PUSH(parser->options) = *option;
	parser->options.items[parser->options.count - 1].offset += offset;
	if (option->letter)
		gt_text_add(&parser->letters, "%c%s", option->letter, option->argument ? ":" : "");
}

static void set_up(struct parser *parser)
{
	static const struct gt_option help = {.name = "help", .letter = 'h'};

	gt_text_add(&parser->letters, "%s:", parser->command->runs_program ? "+" : "");
	for (const struct gt_option_set *set = parser->command->options; set && set->options; set++)
		for (const struct gt_option *option = set->options; option->name; option++)
			add_option(parser, option, set->offset);
	add_option(parser, &help, 0);
	*GT_PUSH(parser->long_forms) = (struct option){0};
}

static const struct gt_option *find(const struct parser *parser, int code)
{
	GT_EACH(option, parser->options)
		if (code && (option->letter == code ||
			     code == FIRST_LONG_CODE + (option - parser->options.items)))
			return option;
	return NULL;
}

static int fail_unknown(const struct parser *parser, const char *word)
{
	const char *command = parser->command->name;

	if (find(parser, optopt))
		return gt_fail("--%s takes no value", find(parser, optopt)->name);
	if (optopt)
		return gt_fail("%s has no option -%c; see `gputally %s --help`", command, optopt,
			       command);

	GT_AUTO_FREE char *name = gt_strndup(word + 2, strcspn(word + 2, "="));
	struct gt_nearest nearest = {.wanted = name};

	GT_EACH(option, parser->options)
		gt_nearest_offer(&nearest, option->name);
	if (nearest.names[0])
		gt_error_set("%s has no option --%s; did you mean --%s?", command, name,
			     nearest.names[0]);
	else
		gt_error_set("%s has no option --%s; see `gputally %s --help`", command, name,
			     command);
	free(gt_nearest_take(&nearest));
	return -1;
}

static int read_options(const struct parser *parser, int count, char **arguments, void *settings)
{
	int code;

	optind = 0;
	while ((code = getopt_long(count, arguments, parser->letters.data, parser->long_forms.items,
				   NULL)) != -1) {
		const struct gt_option *option = find(parser, code == ':' ? optopt : code);

		if (!option)
			return fail_unknown(parser, arguments[optind - 1]);
		if (code == ':')
			return gt_fail("--%s needs a value: %s", option->name, option->argument);
		if (!option->read) {
			gt_command_help(stdout, parser->command);
			exit(0);
		}
		if (option->read((char *)settings + option->offset, optarg))
			return gt_fail("--%s: %s", option->name, gt_error());
	}
	return 0;
}

int gt_command_parse(const struct gt_command *command, int count, char **arguments, void *settings,
		     struct gt_strings *words)
{
	struct parser parser = {.command = command};

	set_up(&parser);

	int failed = read_options(&parser, count, arguments, settings);

	for (int i = optind; i < count && !failed; i++)
		gt_strings_add(words, arguments[i]);
	free(parser.options.items);
	free(parser.long_forms.items);
	free(parser.letters.data);
	return failed;
}

static void put_option(FILE *out, const struct gt_style *style, const struct gt_option *option)
{
	const char letter[] = {'-', option->letter, ',', '\0'};
	GT_AUTO_FREE char *form = gt_format("  %3s --%s %s", option->letter ? letter : "",
					    option->name, gt_or(option->argument, ""));
	bool fits = strlen(form) < HELP_COLUMN;
	GT_AUTO_FREE char *lead = gt_format("%-*s", HELP_COLUMN, fits ? form : "");

	if (!fits)
		fprintf(out, "%s\n", form);
	gt_put_paragraph(out, style, GT_PLAIN, lead, option->help);
}

void gt_command_help(FILE *out, const struct gt_command *command)
{
	struct gt_style style = gt_style_for(out);

	style.width = style.width < GT_DEFAULT_WIDTH ? style.width : GT_DEFAULT_WIDTH;
	fprintf(out, "Usage: gputally %s %s\n\n", command->name, command->usage);
	gt_put_paragraph(out, &style, GT_PLAIN, "", command->description);
	for (const struct gt_option_set *set = command->options; set && set->options; set++) {
		if (set->title)
			fprintf(out, "\n%s:\n", set->title);
		for (const struct gt_option *option = set->options; option->name; option++)
			put_option(out, &style, option);
	}
	fprintf(out, "\nExamples:\n%s", command->examples);
}

int gt_command_run(const struct gt_command *command, int count, char **arguments)
{
	int status = command->run(command, count, arguments);

	if (status >= 0)
		return status;
	gt_say("%s", gt_error());
	return command->runs_program ? GT_EXIT_OURS : GT_EXIT_WRONG;
}
