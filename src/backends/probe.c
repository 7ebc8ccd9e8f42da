/* Files the answer of a back end's probe with the machine. */
#include "backends/backend.h"

#define PROBE_LIMIT_NS (20 * GT_NS_PER_S)

static void file_rows(struct gt_machine *machine, const char *backend, char *answer)
{
	const char *row[GT_ROW_FIELDS];
	struct gt_device *device = NULL;

	while (gt_helper_next_row(&answer, row)) {
		if (gt_same(row[0], "device")) {
			device = gt_machine_add(machine,
						&(struct gt_device){.key = (char *)row[1],
								    .vendor = (char *)row[2],
								    .name = (char *)row[3],
								    .arch = (char *)row[4]});
			gt_machine_add_source(machine, device, backend, row[5]);
		} else if (gt_same(row[0], "property") && device) {
			gt_pairs_set(&device->properties, row[1], row[2]);
		} else if (gt_same(row[0], "fact")) {
			gt_pairs_set(&machine->facts, row[1], row[2]);
		} else if (gt_same(row[0], "finding")) {
			int level = gt_word_index(gt_level_names, GT_LEVEL_COUNT, row[1]);

			gt_machine_add_finding(machine,
					       level < 0 ? GT_WARNING : (enum gt_level)level,
					       backend, row[2], row[3], row[4]);
		}
	}
}

void gt_probe_in_helper(struct gt_machine *machine, const char *backend, gt_helper_job *job)
{
	char *what = gt_format("the %s probe", backend), *answer;

	if (gt_helper_run(what, job, machine, PROBE_LIMIT_NS, &answer))
		gt_machine_add_finding(machine, GT_WARNING, backend, "probe-failed", gt_error(),
				       "check that the vendor's own tools can list the device");
	file_rows(machine, backend, answer);
	free(answer);
	free(what);
}
