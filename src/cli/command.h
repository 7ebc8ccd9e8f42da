/* The commands. Each is one file of commands/, NAME.c, which defines gt_command_NAME. */
#ifndef GT_CLI_COMMAND_H
#define GT_CLI_COMMAND_H

#include "base/text.h"
#include "cli/options.h"

#define GT_EXIT_NEGATIVE 1
#define GT_EXIT_WRONG 2
#define GT_LAST_COMMAND_ORDER 100

struct gt_command {
	const char *name;
	int order; /* in the list that --help prints */
	const char *summary;
	const char *usage; /* after the name */
	const char *description, *examples;
	const struct gt_option_set *options; /* ends with an empty set */
	/* Its options end at the first other word, and its own failures exit with 125. */
	bool runs_program;
	/* It is also what the binary does when it is called by this name. */
	bool is_alias;
	/* `arguments[0]` is the command's name. Gives the exit status, or -1 with gt_error() set.
	 */
	int (*run)(const struct gt_command *command, int count, char **arguments);
};

/* Ends with NULL. */
extern const struct gt_command *const gt_commands[];

/* Fills `settings` from the options and `words` with the rest. Prints --help and exits. */
int gt_command_parse(const struct gt_command *command, int count, char **arguments, void *settings,
		     struct gt_strings *words);
void gt_command_help(FILE *out, const struct gt_command *command);
/* Runs it, prints the error of one that fails, and gives the exit status. */
int gt_command_run(const struct gt_command *command, int count, char **arguments);

#endif
