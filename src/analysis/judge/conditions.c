/* What is known of how the counters were read: the chip's faults, its clocks, and calibrations. */
#include "analysis/imported.h"
#include "analysis/judge/internal.h"

/* The catalog speaks of how we read a counter. Other tools may read it rightly. */
static void doubt_by_catalog(struct gt_judge *judge)
{
	GT_EACH(counter, judge->run->counters) {
		const struct gt_metric *metric =
			gt_catalog_find(judge->sources[counter->source].catalog, counter->name);

		if (metric && metric->suspect &&
		    !gt_same(judge->run->sources.items[counter->source].backend, GT_IMPORT_BACKEND))
			gt_suspect(judge->run, counter->source, GT_UNKNOWN, counter->name,
				   metric->suspect);
	}
}

static int doubt_zeros(struct gt_judge *judge, size_t source)
{
	struct gt_run *run = judge->run;
	const char *state = gt_pairs_get(&run->sources.items[source].facts, GT_SOURCE_GATED);
	GT_AUTO_FREE char *why =
		gt_format("it read 0 throughout, and with the clocks at '%s' this chip stops "
			  "the clock of some counters; use --clocks stable",
			  state);
	GT_AUTO_FREE bool *moved = gt_alloc(run->counters.count, sizeof(*moved));
	struct gt_launch launch;
	int result = gt_runfile_rewind(judge->file, GT_COUNTED_BY_PROCESS);

	while (result >= 0 && (result = gt_runfile_next(judge->file, &launch)) > 0)
		for (size_t i = 0; i < launch.reading_count; i++)
			moved[launch.readings[i].counter] |= launch.readings[i].value > 0;
	for (size_t i = 0; i < run->counters.count; i++)
		if (run->counters.items[i].source == source && !moved[i])
			gt_suspect(run, source, GT_UNKNOWN, run->counters.items[i].name, why);
	return result;
}

/* A counter that stood still gives no estimate at all, so a notice says it too. */
static void doubt_samples(struct gt_run *run, size_t source)
{
	const char *why =
		"at these clocks the chip stops the clock of some counters; use --clocks stable";

	gt_suspect(run, source, GT_UNKNOWN, NULL, why);
	gt_run_notice(run, GT_WARNING, "clocks-gated", "%s", why);
}

static void doubt_failed(struct gt_judge *judge, size_t source, const char *name,
			 const char *calibration)
{
	GT_AUTO_FREE char *why = gt_format(
		"it failed calibration %s, of which `gputally log --kind calibration` tells more",
		calibration);
	struct gt_bound_metric bound;

	if (gt_bind_metric(&bound, judge->run, source, judge->sources[source].catalog, name) ||
	    !gt_has_suspect_input(judge->run, &bound, GT_UNKNOWN))
		gt_suspect(judge->run, source, GT_UNKNOWN, name, why);
	gt_bound_metric_free(&bound);
}

int gt_judge_conditions(struct gt_judge *judge)
{
	doubt_by_catalog(judge);
	for (size_t source = 0; source < judge->run->sources.count; source++) {
		const struct gt_pairs *facts = &judge->run->sources.items[source].facts;
		bool gated = gt_pairs_get(facts, GT_SOURCE_GATED);

		if (gated && judge->run->mode == GT_MODE_SAMPLE)
			doubt_samples(judge->run, source);
		else if (gated && doubt_zeros(judge, source))
			return -1;
		GT_EACH(fact, *facts)
			if (gt_starts_with(fact->key, GT_SOURCE_FAILED))
				doubt_failed(judge, source, fact->key + strlen(GT_SOURCE_FAILED),
					     fact->value);
	}
	return 0;
}
