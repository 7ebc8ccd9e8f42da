/* Checks on a kernel's values: against its shape, against each other, and against the device. */
#include <math.h>
#include <string.h>

#include "analysis/judge/internal.h"
#include "analysis/tally.h"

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

static void watch(struct gt_judge *judge, size_t source, const char *name, enum gt_doubt doubt,
		  gt_number limit)
{
	struct gt_source_evidence *evidence = &judge->sources[source];
	struct gt_watched watched = {.doubt = doubt, .limit = limit};
	const struct gt_bound_metric *bound = &watched.bound;

	GT_EACH(earlier, evidence->watched)
		if (earlier->doubt == doubt && gt_same(earlier->bound.name, name))
			return;
	if (gt_catalog_find(evidence->catalog, name) &&
	    gt_bind_metric(&watched.bound, judge->run, source, evidence->catalog, name) == 0 &&
	    !bound->why_absent && !bound->formula.unsupported &&
	    bound->counter_count > (doubt == GT_PASSES_UNLIKE) && !isnan(limit))
		*GT_PUSH(evidence->watched) = watched;
	else
		gt_bound_metric_free(&watched.bound);
}

/* `name` is a portable metric, or one of a vendor's that may stand for one. */
static void watch_by_meaning(struct gt_judge *judge, size_t source, const char *name)
{
	const struct gt_source_evidence *evidence = &judge->sources[source];
	const struct gt_metric *metric = gt_catalog_find(evidence->catalog, name);
	gt_number scale;
	const char *portable = gt_same_as(&evidence->facts, name, &scale);
	const char *meaning = portable ? portable : name;

	if (gt_same(meaning, "waves"))
		watch(judge, source, name, GT_WAVES_MISFIT, 0);
	if (gt_ends_with(meaning, "_hit_rate") ||
	    (metric && gt_same(metric->unit, "percent") && strcasestr(name, "hit")))
		watch(judge, source, name, GT_ABOVE_WHOLE, 0);
	for (size_t i = 0; i < GT_COUNT(rates); i++)
		if (gt_same(meaning, rates[i].metric))
			watch(judge, source, name, GT_ABOVE_PEAK,
			      gt_fact(&evidence->facts, rates[i].limit) / scale);
}

void gt_judge_choose_metrics(struct gt_judge *judge, size_t source)
{
	static const char *const always[] = {"waves", "l1_hit_rate", "l2_hit_rate"};
	struct gt_source_evidence *evidence = &judge->sources[source];
	const struct gt_run *run = judge->run;

	evidence->narrowest_wave = gt_fact(&evidence->facts, "narrowest_wave");
	evidence->widest_wave = gt_fact(&evidence->facts, "widest_wave");
	GT_EACH(name, run->metrics)
		if (run->pass_count > 1 || run->processes.count > 1)
			watch(judge, source, *name, GT_PASSES_UNLIKE, 0);
	for (size_t i = 0; i < GT_COUNT(always); i++)
		watch_by_meaning(judge, source, always[i]);
	for (size_t i = 0; i < GT_COUNT(rates); i++)
		watch_by_meaning(judge, source, rates[i].metric);
	GT_EACH(name, gt_invariants_of("never_negative")->children)
		watch(judge, source, name->text, GT_IMPOSSIBLE, 0);
	GT_EACH(name, run->metrics)
		watch_by_meaning(judge, source, *name);
	GT_EACH(counter, run->counters)
		if (counter->source == source)
			watch_by_meaning(judge, source, counter->name);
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

static void add_evidence(const struct gt_judge *judge, struct gt_scope *scope,
			 const struct gt_launch *launch, bool tallies)
{
	const struct gt_kernel *kernel = &judge->run->kernels.items[launch->kernel];
	const struct gt_source_evidence *source = &judge->sources[kernel->key.source];
	struct gt_kernel_evidence *evidence = &scope->kernels[launch->kernel];

	if (!evidence->launches++) {
		evidence->tallies = gt_alloc(source->watched.count, sizeof(*evidence->tallies));
		*GT_PUSH(scope->seen) = launch->kernel;
	}
	evidence->unmatched |= (launch->flags & GT_LAUNCH_REPEAT) != 0;
	note_passes(evidence, launch, source->watched.items[0].bound.time_counter);
	for (size_t i = 0; tallies && i < source->watched.count; i++)
		gt_tally_add(&evidence->tallies[i], &source->watched.items[i].bound, kernel,
			     launch);
}

void gt_judge_tally(struct gt_judge *judge, const struct gt_launch *launch)
{
	const struct gt_kernel_evidence *own = &judge->process.kernels[launch->kernel];
	bool tallies = own->launches < MOST_LAUNCHES * (int64_t)(own->passes.count + 1);

	if (!judge->sources[judge->run->kernels.items[launch->kernel].key.source].watched.count)
		return;
	add_evidence(judge, &judge->process, launch, tallies);
	if (judge->run->processes.count > 1)
		add_evidence(judge, &judge->all, launch, tallies);
}

/* What one metric says of one kernel. */
struct check {
	const struct gt_judge *judge;
	const struct gt_source_evidence *source;
	const struct gt_kernel *kernel;
	const struct gt_kernel_evidence *evidence;
	const struct gt_watched *watched;
	struct gt_value value;
};

/* Each of these gives its reason for doubt, which the caller frees, or NULL. */

static char *check_waves(const struct check *check)
{
	const struct gt_kernel *kernel = check->kernel;
	gt_number waves = check->value.value, items = 1, group = 1, groups = 1;

	if (kernel->key.kind != GT_KERNEL || !kernel->key.work_items[0] ||
	    !kernel->key.group_size[0])
		return NULL;
	for (size_t i = 0; i < 3; i++) {
		gt_number across = fmaxl(1, (gt_number)kernel->key.work_items[i]);
		gt_number in_group = fmaxl(1, (gt_number)kernel->key.group_size[i]);

		items *= across;
		group *= in_group;
		groups *= ceill(across / in_group);
	}

	int narrowest = (int)fminl(check->source->narrowest_wave, 1024);

	for (int width = narrowest; width > 0 && width <= fminl(check->source->widest_wave, 1024);
	     width *= 2)
		if (waves >= ceill(items / width) * (1 - WAVE_TOLERANCE) &&
		    waves <= groups * ceill(group / width) * (1 + WAVE_TOLERANCE) + STRAY_WAVES)
			return NULL;
	return gt_format("%s waves do not fit a launch of %s work items",
			 gt_scaled(waves, "count").text, gt_scaled(items, "count").text);
}

static char *check_share(const struct check *check)
{
	if (!(check->value.value > GT_MOST_PERCENT))
		return NULL;
	return gt_format("there are more hits than requests (%s is %s)", check->watched->bound.name,
			 gt_scaled(check->value.value, "percent").text);
}

static char *check_sign(const struct check *check)
{
	const struct gt_bound_metric *bound = &check->watched->bound;

	return check->value.value < 0 ? gt_format("%s of %s is negative", bound->name,
						  gt_scaled(check->value.value, bound->unit).text)
				      : NULL;
}

static char *check_peak(const struct check *check)
{
	const struct gt_bound_metric *bound = &check->watched->bound;
	gt_number longest_ns = -1;

	GT_EACH(pass, check->evidence->passes)
		longest_ns = fmaxl(longest_ns, (gt_number)pass->longest_ns);
	if (longest_ns < 0 ||
	    check->value.value <= check->watched->limit * (longest_ns + COUNTING_MARGIN_NS) / 1e9L)
		return NULL;
	return gt_format("%s of %s in %s is above the device's peak", bound->name,
			 gt_scaled(check->value.value, bound->unit).text,
			 gt_scaled(longest_ns, "ns").text);
}

static bool reads_from(const struct check *check, int64_t pass)
{
	const struct gt_bound_metric *bound = &check->watched->bound;

	for (size_t i = 0; i < bound->formula.inputs.count; i++)
		if (bound->bindings[i].kind == GT_BIND_COUNTER &&
		    check->judge->counters[bound->bindings[i].counter].pass == pass)
			return true;
	return false;
}

static char *check_passes(const struct check *check)
{
	gt_number fast_ns = INFINITY, slow_ns = 0;

	/* Any other state means that one pass had all its counters. */
	if (check->value.state != GT_ESTIMATED)
		return NULL;
	if (check->evidence->unmatched)
		return gt_format("%s joins passes that launched different work",
				 check->watched->bound.name);
	GT_EACH(pass, check->evidence->passes) {
		if (!reads_from(check, pass->pass))
			continue;
		fast_ns = fminl(fast_ns, (gt_number)pass->longest_ns);
		slow_ns = fmaxl(slow_ns, (gt_number)pass->shortest_ns);
	}
	if (slow_ns < UNLIKE_FACTOR * fast_ns || slow_ns - fast_ns < UNLIKE_GAP_NS)
		return NULL;
	return gt_format("%s joins passes whose launches differ (%s in one, %s in another)",
			 check->watched->bound.name, gt_scaled(fast_ns, "ns").text,
			 gt_scaled(slow_ns, "ns").text);
}

static char *(*const checks[GT_DOUBT_COUNT])(const struct check *check) = {
	[GT_WAVES_MISFIT] = check_waves, [GT_ABOVE_WHOLE] = check_share,
	[GT_ABOVE_PEAK] = check_peak,    [GT_PASSES_UNLIKE] = check_passes,
	[GT_IMPOSSIBLE] = check_sign,
};

bool gt_has_suspect_input(const struct gt_run *run, const struct gt_bound_metric *bound,
			  int64_t kernel)
{
	GT_EACH(input, bound->formula.inputs) {
		const struct gt_caveat *caveat =
			gt_run_caveat_on(run, bound->source, kernel, input->name, false);

		if (caveat && caveat->state == GT_SUSPECT)
			return true;
	}
	return false;
}

/* Counts from different passes may each be right, and only their joining wrong. */
static void blame(struct gt_run *run, const struct check *check, int64_t kernel, const char *why)
{
	const struct gt_bound_metric *bound = &check->watched->bound;

	gt_suspect(run, bound->source, kernel, bound->name, why);
	GT_EACH(input, bound->formula.inputs)
		if (check->value.state == GT_MEASURED && gt_input_is_counter(input))
			gt_suspect(run, bound->source, kernel, input->name, why);
}

static void check_kernel(struct gt_judge *judge, const struct gt_kernel_evidence *evidence,
			 size_t kernel)
{
	struct check check = {
		.judge = judge, .kernel = &judge->run->kernels.items[kernel], .evidence = evidence};

	check.source = &judge->sources[check.kernel->key.source];
	for (size_t i = 0; i < check.source->watched.count; i++) {
		const struct gt_watched *watched = &check.source->watched.items[i];

		check.watched = watched;
		check.value = (struct gt_value){.value = NAN};
		if (!gt_tally_value(check.evidence->tallies[i], &watched->bound, &check.value) ||
		    isnan(check.value.value) ||
		    gt_has_suspect_input(judge->run, &watched->bound, (int64_t)kernel))
			continue;

		GT_AUTO_FREE char *why = checks[watched->doubt](&check);

		if (why) {
			blame(judge->run, &check, (int64_t)kernel, why);
			gt_judge_doubt(judge, watched->doubt, (int64_t)kernel, why);
		}
	}
}

void gt_judge_kernels(struct gt_judge *judge, struct gt_scope *scope)
{
	GT_EACH(kernel, scope->seen) {
		struct gt_kernel_evidence *evidence = &scope->kernels[*kernel];
		size_t source = judge->run->kernels.items[*kernel].key.source;

		check_kernel(judge, evidence, *kernel);
		for (size_t i = 0; i < judge->sources[source].watched.count; i++)
			gt_tally_free(evidence->tallies[i]);
		free(evidence->tallies);
		free(evidence->passes.items);
		*evidence = (struct gt_kernel_evidence){0};
	}
	scope->seen.count = 0;
}
