#include "record/expected.h"

#include "analysis/bound_metric.h"
#include "run/writer.h"

#define PATH_IN_FOLDER "%s/expected"

static void add_plan(struct gt_run *run, size_t source, const struct gt_target *target)
{
	struct gt_pairs *facts = &run->sources.items[source].facts;
	int passes = 0, replays = 0;

	GT_EACH(metric, target->plan.unsupported)
		gt_run_caveat(run, source, GT_UNKNOWN, metric->key, GT_UNSUPPORTED, metric->value);
	GT_EACH(pass, target->plan.passes) {
		passes += pass->replays;
		replays = pass->replays > replays ? pass->replays : replays;
		GT_EACH(name, pass->counters)
			gt_add_counter(run, target->catalog,
				       (struct gt_counter){.name = *name, .source = source});
	}
	gt_pairs_set_number(facts, GT_SOURCE_PASSES, passes);
	gt_pairs_set_number(facts, GT_SOURCE_SETS, target->plan.passes.count);
	gt_pairs_set_number(facts, GT_SOURCE_REPLAYS, replays);
	if (target->failure)
		gt_pairs_set(facts, GT_SOURCE_NO_PLAN, target->failure);
	if (target->sampled)
		gt_pairs_set(facts, GT_SOURCE_SAMPLED, "yes");
}

int gt_expected_write(const struct gt_targets *targets, const char *folder)
{
	GT_AUTO_FREE char *path = gt_format(PATH_IN_FOLDER, folder);
	struct gt_writer writer;
	struct gt_run run;

	gt_run_init(&run);
	GT_EACH(device, targets->machine.devices)
		gt_run_device(&run, device);
	GT_EACH(source, targets->machine.sources) {
		size_t position =
			gt_run_source(&run, source->device, source->backend, source->chip);
		const struct gt_target *target = gt_target_of(targets, source);

		if (target)
			add_plan(&run, position, target);
	}

	bool failed = gt_writer_create(&writer, &run, path, false);

	gt_writer_checkpoint(&writer);
	gt_writer_close(&writer);
	failed |= writer.failure != NULL;
	free(writer.failure);
	gt_run_free(&run);
	return failed ? -1 : 0;
}

struct gt_runfile *gt_expected_open(const char *folder)
{
	GT_AUTO_FREE char *path = gt_format(PATH_IN_FOLDER, folder);

	return gt_runfile_open(path);
}

static const struct gt_source *find_source(const struct gt_run *expected, const char *key,
					   const char *backend)
{
	GT_EACH(source, expected->sources)
		if (gt_same(source->backend, backend) &&
		    gt_same(expected->devices.items[source->device].key, key))
			return source;
	return NULL;
}

size_t gt_expected_source(const struct gt_run *expected, struct gt_run *run,
			  const struct gt_device *device, const struct gt_backend *backend,
			  const char *chip)
{
	const struct gt_source *known = find_source(expected, device->key, backend->name);

	GT_EACH(probed, expected->devices)
		if (gt_same(probed->key, device->key))
			gt_run_device(run, probed);

	size_t source = gt_run_source(run, gt_run_device(run, device), backend->name,
				      chip || !known ? chip : known->chip);
	struct gt_pairs *facts = &run->sources.items[source].facts;

	if (backend->runs_on)
		gt_pairs_set(facts, GT_SOURCE_RUNS_ON, backend->runs_on);
	if (backend->counts_whole_device)
		gt_pairs_set(facts, GT_SOURCE_WHOLE_DEVICE, "yes");
	if (!known)
		return source;
	gt_pairs_merge(facts, &known->facts, true);
	GT_EACH(caveat, expected->caveats)
		if (&expected->sources.items[caveat->source] == known)
			gt_run_caveat(run, source, GT_UNKNOWN, caveat->name, caveat->state,
				      caveat->why);
	return source;
}

size_t gt_expected_counter(const struct gt_run *expected, struct gt_run *run,
			   struct gt_counter counter)
{
	const struct gt_source *known =
		find_source(expected, gt_source_device(run, counter.source)->key,
			    run->sources.items[counter.source].backend);
	ptrdiff_t planned =
		known ? gt_run_find_counter(expected, (size_t)(known - expected->sources.items),
					    counter.name)
		      : -1;

	/* One that was not planned has its unit from the catalog, on reading. */
	if (planned >= 0) {
		counter.unit = expected->counters.items[planned].unit;
		counter.ratio = expected->counters.items[planned].ratio;
	}
	return gt_run_counter(run, &counter);
}
