#include "record/conclusion.h"

#include "analysis/judge/judge.h"
#include "record/expected.h"

static void number_devices(struct gt_run *run, struct gt_machine *machine)
{
	GT_EACH(device, run->devices) {
		if (device->index != GT_UNKNOWN)
			continue;
		gt_backends_probe_until(machine, device->key);

		const struct gt_device *known = gt_machine_add(machine, device);

		device->index = known->index;
		gt_device_merge(device, known);
	}
}

static void explain_passes(struct gt_run *run, const struct gt_source *source)
{
	gt_number passes = gt_pairs_number(&source->facts, GT_SOURCE_PASSES),
		  replays = gt_pairs_number(&source->facts, GT_SOURCE_REPLAYS);

	if (passes > run->pass_count)
		run->pass_count = (int64_t)passes;
	if (replays > 1 && run->counters.count)
		gt_run_notice(run, GT_INFO, "replayed",
			      "%s took %d passes over one launch, with its memory restored between "
			      "them. Later passes find the caches warm",
			      gt_pairs_number(&source->facts, GT_SOURCE_SETS) > 1
				      ? "some of the counters"
				      : "the counters",
			      (int)replays);
}

/* What a collector or a sampler has said of the source is nearer to the cause, and stands. */
static void explain_source(struct gt_run *run, size_t position)
{
	const struct gt_source *source = &run->sources.items[position];
	const struct gt_backend *backend = gt_backend_find(source->backend);
	const char *why = gt_pairs_get(&source->facts, GT_SOURCE_NO_PLAN);

	if (why)
		gt_run_notice(run, GT_WARNING, "no-plan", "%s is timed but not counted: %s",
			      source->chip, why);
	if (gt_run_find_caveat(run, position, GT_UNKNOWN, NULL, true) ||
	    gt_run_find_caveat(run, position, GT_UNKNOWN, NULL, false))
		return;
	if (!gt_pairs_get(&source->facts, GT_SOURCE_PASSES))
		why = backend ? backend->why_no_counters : NULL;
	else if (!why && gt_pairs_get(&source->facts, GT_SOURCE_SAMPLED))
		why = "gputally was killed before it had shared out the samples";
	else if (!why && gt_same(gt_pairs_get(&run->settings, "per_kernel"), "0"))
		why = "--per-kernel 0 counts no launch";
	if (why)
		gt_run_caveat(run, position, GT_UNKNOWN, NULL,
			      source->chip ? GT_NOT_COLLECTED : GT_UNSUPPORTED, why);
}

static void explain_losses(struct gt_run *run, const struct gt_intake *intake)
{
	int64_t lost = intake->losses[GT_LOST_LAUNCHES],
		damaged = intake->losses[GT_DAMAGED_RECORDS];

	if (lost)
		gt_run_notice(run, GT_WARNING, "launches-lost",
			      "%s launch%s still in flight or not yet reported when the program "
			      "ended, and %s left out",
			      gt_grouped((uint64_t)lost).text, lost == 1 ? " was" : "es were",
			      lost == 1 ? "is" : "are");
	if (intake->losses[GT_FULL_SPOOLS])
		gt_run_notice(run, GT_ERROR, "spool-full",
			      "launches are missing, because there was no room for them in %s; set "
			      "TMPDIR to a folder with more space, and check `ulimit -f`",
			      intake->recorder->folder);
	if (damaged)
		gt_run_notice(run, GT_WARNING, "spool-damaged",
			      "%s torn or overwritten record%s dropped; unless the program was "
			      "killed, it wrote to memory that is not its own",
			      gt_grouped((uint64_t)damaged).text, damaged == 1 ? " was" : "s were");
}

void gt_conclude(struct gt_intake *intake, struct gt_machine *machine)
{
	struct gt_run *run = &intake->recorder->run;

	number_devices(run, machine);
	for (size_t source = 0; source < run->sources.count; source++) {
		explain_passes(run, &run->sources.items[source]);
		explain_source(run, source);
	}
	explain_losses(run, intake);
	/* A calibration judges for itself, and must not be swayed by the last. */
	if (run->sources.count && !gt_pairs_get(&run->settings, GT_SETTING_TRIAL))
		gt_add_calibrations(intake->recorder);
}
