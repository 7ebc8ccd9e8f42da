/* Checks on a kernel's values: against its shape, against each other, and against the device. */
#include <math.h>
#include <string.h>

#include "analysis/trust_internal.h"

/* Formulas are costly, and so many launches of a kernel say enough. */
#define MOST_LAUNCHES 256
/* Preemption relaunches waves, and a driver may add a few of its own. */
#define WAVE_TOLERANCE 0.05L
#define STRAY_WAVES 4
/* Counters start before a launch's clock does, and stop after it. */
#define COUNTING_MARGIN_NS 10000
#define UNLIKE_FACTOR 3
#define UNLIKE_GAP_NS 100000

static const struct {
	const char *metric, *limit;
} rates[] = {
	{"dram_read_bytes", "most_bytes_per_second"},
	{"dram_write_bytes", "most_bytes_per_second"},
	{"flops_fp32", "most_flops_fp32"},
	{"flops_fp64", "most_flops_fp64"},
};

static void watch(struct gt_trust *trust, size_t source, const char *name, enum gt_doubt doubt,
		  gt_number limit)
{
	struct gt_source_evidence *evidence = &trust->sources[source];
	struct gt_watched watched = {.doubt = doubt, .limit = limit};
	const struct gt_gauge *gauge = &watched.gauge;

	GT_EACH(earlier, evidence->watched)
		if (earlier->doubt == doubt && gt_same(earlier->gauge.name, name))
			return;
	if (gt_catalog_find(evidence->catalog, name) &&
	    gt_gauge_init(&watched.gauge, trust->run, source, evidence->catalog, name) == 0 &&
	    !gauge->why_absent && !gauge->formula.unsupported &&
	    gauge->counter_count > (doubt == GT_PASSES_UNLIKE) && !isnan(limit))
		*GT_PUSH(evidence->watched) = watched;
	else
		gt_gauge_free(&watched.gauge);
}

/* `name` is a portable metric, or one of a vendor's that may stand for one. */
static void watch_by_meaning(struct gt_trust *trust, size_t source, const char *name)
{
	const struct gt_source_evidence *evidence = &trust->sources[source];
	const struct gt_metric *metric = gt_catalog_find(evidence->catalog, name);
	gt_number scale;
	const char *portable = gt_same_as(&evidence->facts, name, &scale);
	const char *meaning = portable ? portable : name;

	if (gt_same(meaning, "waves"))
		watch(trust, source, name, GT_WAVES_MISFIT, 0);
	if (gt_ends_with(meaning, "_hit_rate") ||
	    (metric && gt_same(metric->unit, "percent") && strcasestr(name, "hit")))
		watch(trust, source, name, GT_ABOVE_WHOLE, 0);
	for (size_t i = 0; i < GT_COUNT(rates); i++)
		if (gt_same(meaning, rates[i].metric))
			watch(trust, source, name, GT_ABOVE_PEAK,
			      gt_fact(&evidence->facts, rates[i].limit) / scale);
}

void gt_trust_choose_gauges(struct gt_trust *trust, size_t source)
{
	static const char *const always[] = {"waves", "l1_hit_rate", "l2_hit_rate"};
	struct gt_source_evidence *evidence = &trust->sources[source];
	const struct gt_run *run = trust->run;

	evidence->narrowest_wave = gt_fact(&evidence->facts, "narrowest_wave");
	evidence->widest_wave = gt_fact(&evidence->facts, "widest_wave");
	GT_EACH(name, run->metrics)
		if (run->pass_count > 1)
			watch(trust, source, *name, GT_PASSES_UNLIKE, 0);
	/* A sample's share is known to be rough, and says so itself. */
	if (gt_same(run->mode, "sample"))
		return;
	for (size_t i = 0; i < GT_COUNT(always); i++)
		watch_by_meaning(trust, source, always[i]);
	for (size_t i = 0; i < GT_COUNT(rates); i++)
		watch_by_meaning(trust, source, rates[i].metric);
	GT_EACH(name, run->metrics)
		watch_by_meaning(trust, source, *name);
	GT_EACH(counter, run->counters)
		if (counter->source == source)
			watch_by_meaning(trust, source, counter->name);
}

static void note_pass(struct gt_kernel_evidence *evidence, int64_t pass, int64_t duration_ns)
{
	GT_EACH(known, evidence->passes) {
		if (known->pass != pass)
			continue;
		known->shortest_ns =
			duration_ns < known->shortest_ns ? duration_ns : known->shortest_ns;
		known->longest_ns =
			duration_ns > known->longest_ns ? duration_ns : known->longest_ns;
		return;
	}
	*GT_PUSH(evidence->passes) = (struct gt_pass_evidence){pass, duration_ns, duration_ns};
}

static void note_passes(struct gt_kernel_evidence *evidence, const struct gt_launch *launch,
			size_t time_counter)
{
	int64_t duration_ns = launch->duration_ns;

	for (size_t i = 0; i < launch->reading_count; i++) {
		const struct gt_reading *reading = &launch->readings[i];

		if (reading->counter == time_counter && reading->value >= 0 &&
		    reading->value < (gt_number)INT64_MAX / UNLIKE_FACTOR)
			duration_ns = (int64_t)reading->value;
		if (i + 1 < launch->reading_count && reading[1].pass == reading->pass)
			continue;
		if (duration_ns != GT_UNKNOWN)
			note_pass(evidence, reading->pass, duration_ns);
		duration_ns = launch->duration_ns;
	}
}

void gt_trust_tally(struct gt_trust *trust, const struct gt_launch *launch)
{
	const struct gt_kernel *kernel = &trust->run->kernels.items[launch->kernel];
	const struct gt_source_evidence *source = &trust->sources[kernel->source];
	struct gt_kernel_evidence *evidence = &trust->kernels[launch->kernel];

	evidence->unmatched |= (launch->flags & GT_LAUNCH_REPEAT) != 0;
	if (!source->watched.count)
		return;
	note_passes(evidence, launch, source->watched.items[0].gauge.time_counter);
	if (!evidence->tallies)
		evidence->tallies = gt_alloc(source->watched.count, sizeof(*evidence->tallies));
	if (evidence->launches++ >= MOST_LAUNCHES * (int64_t)(evidence->passes.count + 1))
		return;
	for (size_t i = 0; i < source->watched.count; i++)
		gt_tally_add(&evidence->tallies[i], &source->watched.items[i].gauge, kernel,
			     launch);
}

/* What one gauge says of one kernel. */
struct sighting {
	const struct gt_trust *trust;
	const struct gt_source_evidence *source;
	const struct gt_kernel *kernel;
	const struct gt_kernel_evidence *evidence;
	const struct gt_watched *watched;
	struct gt_value value;
};

/* Each of these gives its reason for doubt, which the caller frees, or NULL. */

static char *check_waves(const struct sighting *sighting)
{
	const struct gt_kernel *kernel = sighting->kernel;
	gt_number waves = sighting->value.value, items = 1, group = 1, groups = 1;

	if (kernel->kind != GT_KERNEL || !kernel->work_items[0] || !kernel->group_size[0])
		return NULL;
	for (size_t i = 0; i < 3; i++) {
		gt_number across = fmaxl(1, (gt_number)kernel->work_items[i]);
		gt_number in_group = fmaxl(1, (gt_number)kernel->group_size[i]);

		items *= across;
		group *= in_group;
		groups *= ceill(across / in_group);
	}

	int narrowest = (int)fminl(sighting->source->narrowest_wave, 1024);

	for (int width = narrowest;
	     width > 0 && width <= fminl(sighting->source->widest_wave, 1024); width *= 2)
		if (waves >= ceill(items / width) * (1 - WAVE_TOLERANCE) &&
		    waves <= groups * ceill(group / width) * (1 + WAVE_TOLERANCE) + STRAY_WAVES)
			return NULL;
	return gt_format("%s waves do not fit a launch of %s work items",
			 gt_scaled(waves, "count").text, gt_scaled(items, "count").text);
}

static char *check_share(const struct sighting *sighting)
{
	if (!(sighting->value.value > GT_MOST_PERCENT))
		return NULL;
	return gt_format("there are more hits than requests (%s is %s)",
			 sighting->watched->gauge.name,
			 gt_scaled(sighting->value.value, "percent").text);
}

static char *check_peak(const struct sighting *sighting)
{
	const struct gt_gauge *gauge = &sighting->watched->gauge;
	gt_number longest_ns = -1;

	GT_EACH(pass, sighting->evidence->passes)
		longest_ns = fmaxl(longest_ns, (gt_number)pass->longest_ns);
	if (longest_ns < 0 || sighting->value.value <= sighting->watched->limit *
							       (longest_ns + COUNTING_MARGIN_NS) /
							       1e9L)
		return NULL;
	return gt_format("%s of %s in %s is above the device's peak", gauge->name,
			 gt_scaled(sighting->value.value, gauge->unit).text,
			 gt_scaled(longest_ns, "ns").text);
}

static bool feeds_from(const struct sighting *sighting, int64_t pass)
{
	const struct gt_gauge *gauge = &sighting->watched->gauge;

	for (size_t i = 0; i < gauge->formula.inputs.count; i++)
		if (gauge->feeds[i].kind == GT_FEED_COUNTER &&
		    sighting->trust->counters[gauge->feeds[i].counter].pass == pass)
			return true;
	return false;
}

static char *check_passes(const struct sighting *sighting)
{
	gt_number fast_ns = INFINITY, slow_ns = 0;

	/* Any other state means that one pass had all its counters. */
	if (sighting->value.state != GT_ESTIMATED)
		return NULL;
	if (sighting->evidence->unmatched)
		return gt_format("%s joins passes that launched different work",
				 sighting->watched->gauge.name);
	GT_EACH(pass, sighting->evidence->passes) {
		if (!feeds_from(sighting, pass->pass))
			continue;
		fast_ns = fminl(fast_ns, (gt_number)pass->longest_ns);
		slow_ns = fmaxl(slow_ns, (gt_number)pass->shortest_ns);
	}
	if (slow_ns < UNLIKE_FACTOR * fast_ns || slow_ns - fast_ns < UNLIKE_GAP_NS)
		return NULL;
	return gt_format("%s joins passes whose launches differ (%s in one, %s in another)",
			 sighting->watched->gauge.name, gt_scaled(fast_ns, "ns").text,
			 gt_scaled(slow_ns, "ns").text);
}

static char *(*const checks[GT_DOUBT_COUNT])(const struct sighting *sighting) = {
	[GT_WAVES_MISFIT] = check_waves,
	[GT_ABOVE_WHOLE] = check_share,
	[GT_ABOVE_PEAK] = check_peak,
	[GT_PASSES_UNLIKE] = check_passes,
};

bool gt_has_suspect_input(const struct gt_run *run, const struct gt_gauge *gauge, int64_t kernel)
{
	GT_EACH(input, gauge->formula.inputs) {
		const struct gt_caveat *own =
			gt_run_find_caveat(run, gauge->source, kernel, input->name);
		const struct gt_caveat *all =
			gt_run_find_caveat(run, gauge->source, GT_UNKNOWN, input->name);

		if ((own && own->state == GT_SUSPECT) || (all && all->state == GT_SUSPECT))
			return true;
	}
	return false;
}

/* Counts from different passes may each be right, and only their joining wrong. */
static void blame(struct gt_run *run, const struct sighting *sighting, int64_t kernel,
		  const char *why)
{
	const struct gt_gauge *gauge = &sighting->watched->gauge;

	gt_run_suspect(run, gauge->source, kernel, gauge->name, why);
	GT_EACH(input, gauge->formula.inputs)
		if (sighting->value.state == GT_MEASURED && gt_input_is_counter(input))
			gt_run_suspect(run, gauge->source, kernel, input->name, why);
}

void gt_trust_check_kernel(struct gt_trust *trust, size_t kernel)
{
	struct sighting sighting = {.trust = trust,
				    .kernel = &trust->run->kernels.items[kernel],
				    .evidence = &trust->kernels[kernel]};

	sighting.source = &trust->sources[sighting.kernel->source];
	for (size_t i = 0; sighting.evidence->tallies && i < sighting.source->watched.count; i++) {
		const struct gt_watched *watched = &sighting.source->watched.items[i];

		sighting.watched = watched;
		sighting.value = (struct gt_value){.value = NAN};
		if (!gt_tally_value(sighting.evidence->tallies[i], &watched->gauge,
				    &sighting.value) ||
		    isnan(sighting.value.value) ||
		    gt_has_suspect_input(trust->run, &watched->gauge, (int64_t)kernel))
			continue;

		char *why = checks[watched->doubt](&sighting);

		if (why) {
			blame(trust->run, &sighting, (int64_t)kernel, why);
			gt_trust_doubt(trust, watched->doubt, (int64_t)kernel, why);
		}
		free(why);
	}
}
