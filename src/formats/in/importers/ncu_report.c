/* Nsight Compute's own report file, whose format only it reads: `ncu -i` prints it as a table. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/files.h"
#include "base/shared/clock.h"
#include "formats/in/importer.h"

#define DEADLINE_S 900

static bool has_magic(const char *start, size_t length)
{
	return length >= 4 && !memcmp(start, "NVR", 4);
}

static char *find_ncu(void)
{
	char *path = gt_program_path("ncu");

	return path ? path : gt_program_path("/usr/local/cuda/bin/ncu");
}

static int print_table(const struct gt_sink *sink, char *ncu, char *report, const char *table)
{
	char *arguments[] = {ncu,    "-i", report, "--csv", "--page", "raw", "--print-units",
			     "base", NULL};
	int errors = dup(STDERR_FILENO); /* what ncu says there is for the user */
	pid_t child = gt_child_fork(ncu, SIGKILL);
	int status;

	if (child == 0) {
		if (freopen("/dev/null", "r", stdin) && freopen(table, "w", stdout) &&
		    dup2(errors, STDERR_FILENO) >= 0)
			execv(ncu, arguments);
		_exit(127);
	}
	close(errors);
	if (child < 0)
		return -1;

	bool ended = gt_child_wait(child, gt_now_ns() + DEADLINE_S * GT_NS_PER_S, &status);

	if (!ended)
		gt_child_reap(child);
	else if (!status)
		return 0;

	GT_AUTO_FREE char *said = gt_file_line(sink->recorder.folder, "ncu.csv");

	gt_error_set("%s: `ncu -i` %s (%.200s); the report may need a newer Nsight Compute",
		     sink->file.lines.name, ended ? "failed" : "did not end",
		     said ? said : "it said nothing");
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
	GT_AUTO_FREE char *ncu = find_ncu();

	if (!ncu)
		return gt_fail(
			"%s is a report that only Nsight Compute reads, and ncu is not in PATH; "
			"where it is, run `ncu -i FILE --csv --page raw >FILE.csv` and import that",
			sink->file.lines.name);

	/* ncu goes by the file's extension. */
	GT_AUTO_FREE char *report = gt_format("%s/report.ncu-rep", sink->recorder.folder);
	GT_AUTO_FREE char *table = gt_format("%s/ncu.csv", sink->recorder.folder),
			  *real = realpath(sink->file.path, NULL);
	int failed = !real || symlink(real, report)
			     ? gt_fail("cannot read %s: %s", sink->file.lines.name, strerror(errno))
			     : print_table(sink, ncu, report, table) || read_table(sink, table);

	unlink(report);
	unlink(table);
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
