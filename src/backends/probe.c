/* Runs back ends' probes, and files their answers with the machine. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backends/backend.h"
#include "base/shared/clock.h"

#define PROBE_LIMIT_NS (20 * GT_NS_PER_S)
/* For a probe to report that its own helper ran out of time. */
#define REPORTING_NS (150 * GT_NS_PER_MS)
#define LAST_ROW "done"

static void file_finding(struct gt_machine *machine, const char *backend, const char *const *row)
{
	int level = gt_word_index(gt_level_names, GT_LEVEL_COUNT, row[1]);

	gt_machine_report(
		machine,
		(struct gt_finding){.level = level < 0 ? GT_WARNING : (enum gt_level)level,
				    .backend = (char *)backend,
				    .code = (char *)row[2],
				    .remedy = (char *)row[4],
				    .device = *row[5] ? (char *)row[5] : NULL},
		"%s", row[3]);
}

/* A "seen" row is a device that the back end knows of, and does not reach. */
static void file_rows(struct gt_machine *machine, const char *backend, char *answer)
{
	const char *row[GT_ROW_FIELDS];
	struct gt_device *device = NULL;

	while (gt_helper_next_row(&answer, row)) {
		if (gt_same(row[0], "device") || gt_same(row[0], "seen"))
			device = gt_machine_add(machine,
						&(struct gt_device){.key = (char *)row[1],
								    .vendor = (char *)row[2],
								    .name = (char *)row[3],
								    .arch = (char *)row[4]});
		if (gt_same(row[0], "device"))
			gt_machine_add_source(machine, device, backend, row[5]);
		else if (gt_same(row[0], "property") && device)
			gt_pairs_set(&device->properties, row[1], row[2]);
		else if (gt_same(row[0], "fact"))
			gt_pairs_set(&machine->facts, row[1], row[2]);
		else if (gt_same(row[0], "finding"))
			file_finding(machine, backend, row);
	}
}

static void report_failure(struct gt_machine *machine, const char *backend)
{
	gt_machine_add_finding(machine, GT_WARNING, backend, "probe-failed", gt_error(),
			       "check that the vendor's own tools can list the device, and give a "
			       "slow driver longer: gputally doctor --timeout 30s");
}

void gt_probe_in_helper(struct gt_machine *machine, const char *backend, gt_helper_job *job)
{
	char *what = gt_format("the %s probe", backend), *answer;
	int64_t limit_ns = machine->probe_limit_ns ? machine->probe_limit_ns : PROBE_LIMIT_NS;

	if (gt_helper_run(what, job, machine, limit_ns, &answer))
		report_failure(machine, backend);
	file_rows(machine, backend, answer);
	free(answer);
	free(what);
}

static void write_rows(FILE *answer, const struct gt_machine *machine)
{
	GT_EACH(device, machine->devices) {
		const struct gt_source *own = NULL;

		GT_EACH(source, machine->sources)
			own = source->device == (size_t)device->index ? source : own;
		GT_HELPER_ROW(answer, own ? "device" : "seen", device->key, device->vendor,
			      device->name, device->arch, own ? own->chip : NULL);
		GT_EACH(property, device->properties)
			GT_HELPER_ROW(answer, "property", property->key, property->value);
	}
	GT_EACH(fact, machine->facts)
		GT_HELPER_ROW(answer, "fact", fact->key, fact->value);
	GT_EACH(finding, machine->findings)
		GT_HELPER_ROW(answer, "finding", gt_level_names[finding->level], finding->code,
			      finding->text, finding->remedy, finding->device);
	GT_HELPER_ROW(answer, LAST_ROW);
}

/* A probe in a process of its own, which leaves its rows in a file. */
struct runner {
	const struct gt_backend *backend;
	FILE *answer;
	pid_t pid;
};

static void start_runner(struct runner *runner, struct gt_machine *machine)
{
	runner->answer = fdopen(memfd_create("probe", MFD_CLOEXEC), "w+");
	runner->pid = runner->answer ? fork() : -1;
	if (runner->pid)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* One that is stuck in a driver must not keep our caller's pipes open. */
	for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
		dup2(STDIN_FILENO, stream);
	machine->sources.count = machine->findings.count = 0;
	runner->backend->probe(machine);
	write_rows(runner->answer, machine);
	_exit(fflush(runner->answer) != 0);
}

static void finish_runner(struct runner *runner, struct gt_machine *machine, int64_t deadline)
{
	const char *name = runner->backend->name;
	char *rows = NULL;
	size_t capacity = 0;
	bool runs = runner->pid > 0;

	while (runs && (runs = !waitpid(runner->pid, NULL, WNOHANG)) && gt_now_ns() < deadline)
		usleep(2000);
	if (runs)
		kill(runner->pid, SIGKILL);
	if (runner->answer && !fseek(runner->answer, 0, SEEK_SET) &&
	    getdelim(&rows, &capacity, '\0', runner->answer) > 0 &&
	    gt_ends_with(rows, LAST_ROW "\n")) {
		file_rows(machine, name, rows);
	} else {
		gt_error_set("the %s probe gave no answer in %s", name,
			     gt_scaled(machine->probe_limit_ns, "ns").text);
		report_failure(machine, name);
	}
	gt_strings_add(&machine->probed, name);
	if (runner->answer)
		fclose(runner->answer);
	free(rows);
}

void gt_backends_probe_together(struct gt_machine *machine, int64_t limit_ns)
{
	int64_t deadline = gt_now_ns() + limit_ns + REPORTING_NS;
	GT_ARRAY(struct runner) runners = {0};

	machine->probe_limit_ns = limit_ns;
	fflush(NULL);
	GT_EACH_BACKEND(backend)
		if (!(*backend)->only_when_named &&
		    gt_strings_find(&machine->probed, (*backend)->name) < 0)
			GT_PUSH(runners)->backend = *backend;
	GT_EACH(runner, runners)
		start_runner(runner, machine);
	GT_EACH(runner, runners)
		finish_runner(runner, machine, deadline);
	free(runners.items);
}
