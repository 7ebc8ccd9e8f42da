#include "base/data.h"
#include "cli/command.h"
#include "cli/suggest.h"

static const struct gt_option completion_options[] = {
	{"after", 0, NULL, gt_read_flag, 0,
	 "list what can complete the last of the words that follow; the scripts use this"},
	{0},
};

static const struct gt_option_set options[] = {{"Options", completion_options, 0}, {0}};

static int put_script(const struct gt_strings *words)
{
	GT_AUTO_FREE char *path =
		gt_format("completion/%s", words->count == 1 ? words->items[0] : "");
	const struct gt_data_file *script = gt_data_find(path);

	if (!script)
		return gt_fail("name one shell: bash, zsh or fish");
	fputs(script->text, stdout);
	return 0;
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	GT_AUTO_STRINGS struct gt_strings words = {0}, found = {0};
	bool after = false;
	bool failed = gt_command_parse(command, count, arguments, &after, &words) ||
		      (!after && put_script(&words));

	if (!failed && after)
		gt_suggest(&found, &words);
	GT_EACH(word, found)
		puts(*word);
	return failed ? -1 : 0;
}

const struct gt_command gt_command_completion = {
	.name = "completion",
	.order = 99,
	.summary = "print the completion script for a shell",
	.usage = "bash|zsh|fish",
	.description =
		"Prints a script that completes commands, options and metric names. An install "
		"puts these where the shells look, so this is for a build or a tarball.",
	.examples = "  source <(gputally completion bash)\n"
		    "  gputally completion fish | source\n",
	.options = options,
	.run = run,
};
