/* Runs back ends' probes, and files their answers with the machine. */

#include "backends/backend.h"
#include "base/shared/clock.h"

#define PROBE_LIMIT_NS (20 * GT_NS_PER_S)
/* For a probe to report that its own helper ran out of time. */
#define REPORTING_NS (150 * GT_NS_PER_MS)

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

static void finish(const struct gt_helper *helper, int64_t limit_ns, struct gt_machine *machine,
		   const char *backend)
{
	char *answer;

	if (gt_helper_finish(helper, limit_ns, &answer))
		gt_machine_add_finding(
			machine, GT_WARNING, backend, "probe-failed", gt_error(),
			"check that the vendor's own tools can list the device, and give a "
			"slow driver longer: gputally doctor --timeout 30s");
	file_rows(machine, backend, answer);
	free(answer);
}

static struct gt_helper start(const char *backend, gt_helper_job *job, void *context)
{
	char what[64];

	snprintf(what, sizeof(what), "the %s probe", backend);
	return gt_helper_start(what, job, context);
}

void gt_probe_in_helper(struct gt_machine *machine, const char *backend, gt_helper_job *job)
{
	struct gt_helper helper = start(backend, job, machine);

	finish(&helper, machine->probe_limit_ns ? machine->probe_limit_ns : PROBE_LIMIT_NS, machine,
	       backend);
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
}

/* A back end's whole probe, which may read files that hang as well as start a helper. */
struct probe {
	const struct gt_backend *backend;
	struct gt_machine *machine;
	struct gt_helper helper;
};

static int run_probe(void *context, FILE *answer)
{
	const struct probe *probe = context;

	probe->machine->sources.count = probe->machine->findings.count = 0;
	probe->backend->probe(probe->machine);
	write_rows(answer, probe->machine);
	return 0;
}

void gt_backends_probe_together(struct gt_machine *machine, int64_t limit_ns)
{
	GT_AUTO_FREE GT_ARRAY(struct probe) probes = {0};

	machine->probe_limit_ns = limit_ns;
	GT_EACH_BACKEND(backend)
		if (!(*backend)->only_when_named &&
		    gt_strings_find(&machine->probed, (*backend)->name) < 0)
			*GT_PUSH(probes) = (struct probe){.backend = *backend, .machine = machine};
	GT_EACH(probe, probes)
		probe->helper = start(probe->backend->name, run_probe, probe);
	GT_EACH(probe, probes) {
		finish(&probe->helper, limit_ns + REPORTING_NS, machine, probe->backend->name);
		gt_strings_add(&machine->probed, probe->backend->name);
	}
}
