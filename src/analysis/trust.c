#include "analysis/trust_internal.h"
#include "core/names.h"

static const struct {
	const char *code, *remedy;
} doubts[GT_DOUBT_COUNT] = {
	{"block-at-zero", "Its clock is probably gated; `gputally doctor` looks for the cause, and "
			  "`gputally calibrate` tests it"},
	{"counter-wrapped", "Count a shorter launch"},
	{"waves-misfit", "Other work on the device may have been counted, or a part of the chip "
			 "missed; `gputally calibrate` tests the counter"},
	{"hits-above-requests", "`gputally calibrate` tests the counters"},
	{"part-above-whole", "`gputally calibrate` tests the counters"},
	{"above-peak", "`gputally calibrate` tests the counters"},
	{"passes-unlike",
	 "Ask for fewer metrics, so that they fit one pass, or use --passes replay"},
};

void gt_run_suspect(struct gt_run *run, size_t source, int64_t kernel, const char *name,
		    const char *why)
{
	const struct gt_caveat *same = gt_run_find_caveat(run, source, kernel, name);
	size_t first = kernel == GT_UNKNOWN ? 0
		       : same               ? (size_t)(same - run->caveats.items)
					    : SIZE_MAX;

	for (size_t i = first; i < run->caveats.count && (kernel == GT_UNKNOWN || i == first);
	     i++) {
		struct gt_caveat *caveat = &run->caveats.items[i];

		if (caveat->source != source || caveat->state >= GT_SUSPECT ||
		    !gt_same(caveat->name, name))
			continue;
		free(caveat->why);
		caveat->why = gt_strdup(why);
		caveat->state = GT_SUSPECT;
	}
	gt_run_caveat(run, source, kernel, name, GT_SUSPECT, why);
}

void gt_trust_doubt(struct gt_trust *trust, enum gt_doubt doubt, int64_t kernel, const char *why)
{
	if (trust->doubts[doubt].first) {
		trust->doubts[doubt].count +=
			kernel == GT_UNKNOWN || kernel != trust->doubts[doubt].last_kernel;
		trust->doubts[doubt].last_kernel = kernel;
		return;
	}

	char *name = gt_name_demangle(kernel < 0 ? "" : trust->run->kernels.items[kernel].symbol);
	char *brief = gt_name_shorten(name, 40);

	trust->doubts[doubt].first =
		kernel < 0 ? gt_strdup(why) : gt_format("in %s, %s", brief, why);
	trust->doubts[doubt].count = 1;
	trust->doubts[doubt].last_kernel = kernel;
	free(brief);
	free(name);
}

static void give_notices(struct gt_trust *trust)
{
	for (size_t i = 0; i < GT_DOUBT_COUNT; i++) {
		const char *first = trust->doubts[i].first;

		if (first)
			gt_run_notice(trust->run, GT_WARNING, doubts[i].code,
				      "%s%s, so those values are suspect. %s", first,
				      trust->doubts[i].count > 1 ? ", and the like elsewhere" : "",
				      doubts[i].remedy);
	}
}

static int prepare(struct gt_trust *trust)
{
	const struct gt_run *run = trust->run;

	for (size_t i = 0; i < run->sources.count; i++) {
		struct gt_source_evidence *evidence = &trust->sources[i];
		const struct gt_source *source = &run->sources.items[i];

		if (gt_facts_init(&evidence->facts, &run->devices.items[source->device], source) ||
		    !(evidence->catalog = gt_source_catalog(run, i)))
			return -1;
		gt_trust_choose_gauges(trust, i);
	}
	gt_trust_learn_counters(trust);
	return 0;
}

static int gather(struct gt_trust *trust, struct gt_runfile *file)
{
	struct gt_launch launch;
	int result = gt_runfile_rewind(file, GT_DIGESTED);

	while (result >= 0 && (result = gt_runfile_next(file, &launch)) > 0) {
		if (!launch.reading_count)
			continue;
		gt_trust_read(trust, &launch);
		gt_trust_tally(trust, &launch);
	}
	return result;
}

static void release(struct gt_trust *trust)
{
	const struct gt_run *run = trust->run;

	for (size_t i = 0; i < run->kernels.count; i++) {
		struct gt_kernel_evidence *kernel = &trust->kernels[i];
		size_t count = trust->sources[run->kernels.items[i].source].watched.count;

		for (size_t gauge = 0; kernel->tallies && gauge < count; gauge++)
			gt_tally_free(kernel->tallies[gauge]);
		free(kernel->tallies);
		free(kernel->passes.items);
	}
	for (size_t i = 0; i < run->sources.count; i++) {
		GT_EACH(watched, trust->sources[i].watched)
			gt_gauge_free(&watched->gauge);
		free(trust->sources[i].watched.items);
		gt_catalog_close(trust->sources[i].catalog);
		gt_facts_free(&trust->sources[i].facts);
	}
	for (size_t i = 0; i < GT_DOUBT_COUNT; i++)
		free(trust->doubts[i].first);
	free(trust->sources);
	free(trust->counters);
	free(trust->kernels);
}

static bool has_counters(const struct gt_run *run)
{
	GT_EACH(counter, run->counters)
		if (!gt_same(counter->name, GT_TIME_COUNTER))
			return true;
	return false;
}

int gt_trust_check(struct gt_runfile *file, struct gt_run *run)
{
	if (!has_counters(run))
		return 0;

	struct gt_trust trust = {
		.run = run,
		.sources = gt_alloc(run->sources.count, sizeof(*trust.sources)),
		.counters = gt_alloc(run->counters.count, sizeof(*trust.counters)),
		.kernels = gt_alloc(run->kernels.count, sizeof(*trust.kernels)),
	};
	/* A sampled run has estimates and no readings, and may have millions of launches. */
	int failed = prepare(&trust) || (!gt_same(run->mode, "sample") && gather(&trust, file));

	for (size_t i = 0; !failed && i < run->sources.count; i++)
		gt_trust_check_blocks(&trust, i);
	if (!failed)
		gt_trust_check_wholes(&trust);
	for (size_t i = 0; !failed && i < run->kernels.count; i++)
		gt_trust_check_kernel(&trust, i);
	give_notices(&trust);
	release(&trust);
	return failed ? -1 : 0;
}
