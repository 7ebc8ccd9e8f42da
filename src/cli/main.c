#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "backends/backend.h"
#include "cli/command.h"
#include "cli/delivery.h"
#include "record/recovery.h"
#include "version.h"

static void put_overview(FILE *out)
{
	fputs("gputally: per-kernel time, cache hits, memory traffic and hardware counters for\n"
	      "unmodified GPU programs.\n\nUsage: gputally COMMAND [options]\n\nCommands:\n",
	      out);
	for (int order = 0; order <= GT_LAST_COMMAND_ORDER; order++)
		for (const struct gt_command *const *command = gt_commands; *command; command++)
			if ((*command)->order == order)
				fprintf(out, "  %-12s%s\n", (*command)->name, (*command)->summary);
	fputs("\nExamples:\n"
	      "  gputally stat -- python train.py\n"
	      "  gputally stat -e cache,memory -k gemm -- ./app\n"
	      "  gputally report last --by kernel -f csv\n\n"
	      "`gputally COMMAND --help` tells more.\n",
	      out);
}

static void put_version(void)
{
	GT_AUTO_FREE char *names = gt_backend_names();

	printf("gputally %s\nback ends: %s\n", GT_VERSION, *names ? names : "none");
	for (const struct gt_left_out *left = gt_backends_left_out; left->name; left++)
		printf("left out: %s (%s)\n", left->name, left->why);
}

static const struct gt_command *find_command(const char *name)
{
	for (const struct gt_command *const *command = gt_commands; *command; command++)
		if (gt_same((*command)->name, name))
			return *command;
	return NULL;
}

static int fail_unknown(const char *name)
{
	struct gt_nearest nearest = {.wanted = name};

	for (const struct gt_command *const *command = gt_commands; *command; command++)
		gt_nearest_offer(&nearest, (*command)->name);

	GT_AUTO_FREE char *names = gt_nearest_take(&nearest);

	if (names)
		gt_say("there is no command '%s'; did you mean %s?", name, names);
	else
		gt_say("there is no command '%s'; see `gputally --help`", name);
	return GT_EXIT_WRONG;
}

/* A file of ours must not take a stream's number. The program still finds the stream closed. */
static void fill_closed_streams(void)
{
	int descriptor;

	while ((descriptor = open("/dev/null", O_RDWR | O_CLOEXEC)) >= 0 &&
	       descriptor <= STDERR_FILENO)
		;
	if (descriptor >= 0)
		close(descriptor);
}

int main(int count, char **arguments)
{
	const struct gt_command *command = count ? find_command(basename(arguments[0])) : NULL;

	fill_closed_streams();
	if (command && command->is_alias)
		return gt_command_run(command, count, arguments);
	if (count < 2) {
		put_overview(stderr);
		return GT_EXIT_WRONG;
	}

	const char *word = arguments[1];
	bool wants_help = gt_same(word, "help") || gt_same(word, "--help") || gt_same(word, "-h");

	if (gt_same(word, "--version") || gt_same(word, "-V")) {
		put_version();
		return 0;
	}
	if (wants_help && count == 2) {
		put_overview(stdout);
		return 0;
	}
	command = find_command(arguments[1 + wants_help]);
	if (!command)
		return fail_unknown(arguments[1 + wants_help]);
	if (wants_help) {
		gt_command_help(stdout, command);
		return 0;
	}
	/* The others do this once they know whether they must keep away from the ledger. */
	if (!command->runs_program)
		gt_recover_runs(true, gt_deliver_recovered);
	return gt_command_run(command, count - 1, arguments + 1);
}
