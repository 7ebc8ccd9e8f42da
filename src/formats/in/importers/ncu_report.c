/* Nsight Compute's own report file, whose format only it reads: `ncu -i` prints it as a table. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/shared/clock.h"
#include "formats/in/importer.h"

#define DEADLINE_S 900
#define POLL_US 20000

static bool has_magic(const char *start, size_t length)
{
	return length >= 4 && !memcmp(start, "NVR", 4);
}

static char *find_ncu(void)
{
	char *path = gt_program_path("ncu");

	return path ? path : gt_program_path("/usr/local/cuda/bin/ncu");
}

/* Gives its status, or -1 once it has been stopped. */
static int wait_for(pid_t child)
{
	int64_t deadline = gt_now_ns() + DEADLINE_S * GT_NS_PER_S;
	int status = 0;

	while (waitpid(child, &status, WNOHANG) == 0) {
		if (gt_now_ns() > deadline) {
			kill(child, SIGKILL);
			waitpid(child, NULL, 0);
			return -1;
		}
		usleep(POLL_US);
	}
	return status;
}

static int print_table(const struct gt_sink *sink, char *ncu, char *report, const char *table)
{
	char *arguments[] = {ncu,    "-i", report, "--csv", "--page", "raw", "--print-units",
			     "base", NULL};
	posix_spawn_file_actions_t actions;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, table,
					 O_WRONLY | O_CREAT | O_TRUNC, 0600);

	int error = posix_spawn(&child, ncu, &actions, NULL, arguments, environ);

	posix_spawn_file_actions_destroy(&actions);
	if (error)
		return gt_fail("cannot start %s: %s", ncu, strerror(error));

	int status = wait_for(child);

	if (!status)
		return 0;

	char *said = gt_file_line(sink->recorder.folder, "ncu.csv");

	gt_error_set("%s: `ncu -i` %s (%.200s); the report may need a newer Nsight Compute",
		     sink->file.lines.name, status < 0 ? "did not end" : "failed",
		     said ? said : "it said nothing");
	free(said);
	return -1;
}

static int read_table(struct gt_sink *sink, const char *table)
{
	const char *name = sink->file.lines.name;
	struct gt_lines lines;
	bool is_report = !gt_lines_open(&lines, table, name) && has_magic(lines.buffer, lines.end);

	gt_lines_close(&lines);
	gt_lines_close(&sink->file.lines);
	sink->file.path = table;
	return is_report ? gt_fail("%s: `ncu -i` printed no table", name)
			 : gt_read_file(sink, name);
}

static int read_file(struct gt_sink *sink)
{
	char *ncu = find_ncu();

	if (!ncu)
		return gt_fail(
			"%s is a report that only Nsight Compute reads, and ncu is not in PATH; "
			"where it is, run `ncu -i FILE --csv --page raw >FILE.csv` and import that",
			sink->file.lines.name);

	/* ncu goes by the file's extension. */
	char *report = gt_format("%s/report.ncu-rep", sink->recorder.folder);
	char *table = gt_format("%s/ncu.csv", sink->recorder.folder),
	     *real = realpath(sink->file.path, NULL);
	int failed = !real || symlink(real, report)
			     ? gt_fail("cannot read %s: %s", sink->file.lines.name, strerror(errno))
			     : print_table(sink, ncu, report, table) || read_table(sink, table);

	unlink(report);
	unlink(table);
	free(real);
	free(table);
	free(report);
	free(ncu);
	return failed ? -1 : 0;
}

const struct gt_importer gt_importer_ncu_report = {
	.tool = "ncu",
	.vendor = "nvidia",
	.content = GT_HOLDS_LAUNCHES,
	.groups_digits = true,
	.has_magic = has_magic,
	.read = read_file,
};
