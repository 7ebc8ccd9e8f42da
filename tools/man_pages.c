/* Writes the man pages into the current folder, from the tables that --help is made of. */
#include <string.h>

#include "cli/command.h"
#include "version.h"

static const char overview[] =
	"gputally tells what each GPU kernel of an unmodified program did: its time, cache hits, "
	"memory traffic and any hardware counter, for CUDA, HIP, OpenCL and Vulkan. Every value "
	"says "
	"how it was obtained, and every run goes into a ledger.";

static const struct {
	const char *name, *meaning;
} variables[] = {
	{"GPUTALLY_HOME", "The ledger's folder; by default $XDG_DATA_HOME/gputally."},
	{"GPUTALLY_CUPTI", "The path of the libcupti.so to use."},
	{"TMPDIR", "Where a run is recorded until it ends."},
	{"NO_COLOR", "Turns colour off."},
};

/* A line of text, whatever it starts with. */
static void put_text(FILE *out, const char *text)
{
	for (bool at_start = true; *text; at_start = *text++ == '\n') {
		if (at_start)
			fputs("\\&", out);
		if (*text == '\\' || *text == '-')
			fputs(*text == '-' ? "\\-" : "\\e", out);
		else if (*text == '\'' || *text == '`')
			fputs(*text == '`' ? "\\(ga" : "\\(aq", out);
		else if (*text != '\n' || text[1])
			fputc(*text, out);
	}
	fputc('\n', out);
}

static void put_item(FILE *out, const char *term, const char *meaning)
{
	fputs(".TP\n.B\n", out);
	put_text(out, term);
	put_text(out, meaning);
}

static FILE *begin_page(const char *name, const char *summary)
{
	char *path = gt_format("%s.1", name), *line = gt_format("%s - %s", name, summary);
	FILE *out = fopen(path, "w");

	if (!out) {
		perror(path);
		exit(1);
	}
	fprintf(out, ".TH %s 1 \"\" \"gputally " GT_VERSION "\"\n.nh\n.ad l\n.SH NAME\n", name);
	put_text(out, line);
	free(line);
	free(path);
	return out;
}

static void put_options(FILE *out, const struct gt_option_set *set)
{
	if (set->title && !gt_same(set->title, "Options"))
		fprintf(out, ".SS %s\n", set->title);
	for (const struct gt_option *option = set->options; option->name; option++) {
		const char letter[] = {'-', option->letter, ',', ' ', '\0'};
		char *term = gt_format("%s--%s %s", option->letter ? letter : "", option->name,
				       option->argument ? option->argument : "");

		put_item(out, term, option->help ? option->help : "");
		free(term);
	}
}

static int write_command(const struct gt_command *command)
{
	char *name = gt_format("gputally-%s", command->name);
	FILE *out = begin_page(name, command->summary);

	fprintf(out, ".SH SYNOPSIS\n.B gputally %s\n", command->name);
	put_text(out, command->usage);
	fputs(".SH DESCRIPTION\n", out);
	put_text(out, command->description);
	if (command->options)
		fputs(".SH OPTIONS\n", out);
	for (const struct gt_option_set *set = command->options; set && set->options; set++)
		put_options(out, set);
	fputs(".SH EXAMPLES\n.nf\n", out);
	put_text(out, command->examples);
	fputs(".fi\n.SH SEE ALSO\n.BR gputally (1)\n", out);
	free(name);
	return fclose(out);
}

int main(void)
{
	FILE *out = begin_page("gputally", "perf stat for GPUs");
	int failed = 0;

	fputs(".SH SYNOPSIS\n.B gputally\nCOMMAND [options]\n.SH DESCRIPTION\n", out);
	put_text(out, overview);
	fputs(".SH COMMANDS\n", out);
	for (int order = 0; order <= GT_LAST_COMMAND_ORDER; order++) {
		for (const struct gt_command *const *command = gt_commands; *command; command++) {
			if ((*command)->order != order)
				continue;
			fprintf(out, ".TP\n.BR gputally\\-%s (1)\n", (*command)->name);
			put_text(out, (*command)->summary);
			failed |= write_command(*command);
		}
	}
	fputs(".SH ENVIRONMENT\n", out);
	for (size_t i = 0; i < GT_COUNT(variables); i++)
		put_item(out, variables[i].name, variables[i].meaning);
	fputs(".SH SEE ALSO\nThe manual, in share/doc/gputally of the install.\n", out);
	return fclose(out) || failed;
}
