/* From a sampled device's attribution to the estimates in the run. */
#include "base/map.h"
#include "record/sampling/sampled_device.h"
#include "run/samples.h"

/* A kernel with no fine sample of its own, and no counter known better than this, has no value. */
#define USELESS_ERROR 1.0
/* Beyond their bound, samples may differ by this much from a count that the shape gives. */
#define SLACK_OF_KNOWN 0.5

struct conclusion {
	struct gt_sampled_device *sampled;
	struct gt_run *run;
	struct gt_writer *writer;
	size_t pass, width;
	struct gt_map **stored; /* a counter may be in several passes, and is stored once */
	double other_work;
	struct gt_guess *guesses; /* `width` for each kind of work */
	double *seen;             /* for each; 0 when it has no guesses */
	bool is_final;
};

static const struct gt_strings *counters_of(const struct gt_sampled_device *sampled, size_t pass)
{
	return &sampled->sampler.plan.plan.passes.items[pass].counters;
}

/* The kernel behind this work if the sampler's own API launched it, or NULL. */
static const struct gt_key *own_kernel(const struct conclusion *work, size_t number)
{
	const struct gt_work *kind = &work->sampled->works.items[number];
	const struct gt_key *key =
		kind->is_other ? NULL : &work->run->kernels.items[kind->kernel].key;

	return key && gt_same(work->run->sources.items[key->source].backend,
			      work->sampled->sampler.source.backend)
		       ? key
		       : NULL;
}

static double tracing_cost(const struct conclusion *work, size_t number, size_t counter)
{
	const struct gt_sampler *method = work->sampled->sampler.method;
	const struct gt_key *key = own_kernel(work, number);

	if (!method->tracing_cost || !key || work->sampled->works.items[number].unpatched)
		return 0;
	return method->tracing_cost(counters_of(work->sampled, work->pass)->items[counter], key);
}

/* A launch's waves come in one burst, which is the hardest thing for samples to place. */
static void heed_shape(const struct conclusion *work, size_t number, size_t counter,
		       struct gt_guess *guess)
{
	const struct gt_sampler *method = work->sampled->sampler.method;
	const struct gt_key *key = own_kernel(work, number);
	double known =
		method->count_of_shape && key
			? method->count_of_shape(
				  counters_of(work->sampled, work->pass)->items[counter], key)
			: 0;

	/* A kernel may launch others, or cancel blocks of its own. */
	bool is_refuted =
		gt_attribution_saw_finely(work->sampled->attribution, number, work->pass) &&
		fabs(guess->mean - known) > 3 * guess->margin + SLACK_OF_KNOWN * known;

	if (known && !guess->exact && !is_refuted)
		*guess = (struct gt_guess){.mean = known, .margin = GT_LEAST_MARGIN * known};
}

/* What others may have added while a launch waited for its next turn on the device. */
static double intrusion(const struct conclusion *work, size_t counter, double ns)
{
	struct gt_outside outside =
		gt_attribution_outside(work->sampled->attribution, work->pass, counter);

	return work->other_work && outside.ns ? outside.sum / outside.ns * ns : 0;
}

/* Says whether samples show it apart from other work. */
static bool guess_kernel(const struct conclusion *work, size_t kernel)
{
	const struct gt_attribution *attribution = work->sampled->attribution;
	struct gt_population all = gt_attribution_population(attribution, kernel);
	struct gt_guess *guesses = &work->guesses[kernel * work->width];
	double seen = gt_attribution_guess(attribution, kernel, work->pass, guesses);
	bool useful = gt_attribution_saw_finely(attribution, kernel, work->pass);

	for (size_t i = 0; seen && i < work->width; i++) {
		struct gt_guess *guess = &guesses[i];
		double cost = tracing_cost(work, kernel, i),
		       intruded = intrusion(work, i, all.ns / all.launches);

		useful = useful || guess->margin < USELESS_ERROR * guess->mean;
		guess->mean = fmax(0, guess->mean - cost);
		guess->margin +=
			intruded + (guess->exact && cost ? GT_LEAST_MARGIN * guess->mean : 0);
		guess->exact &= !cost && !work->other_work;
		heed_shape(work, kernel, i, guess);
	}
	work->seen[kernel] = seen;
	return useful;
}

/* `subject` tells the estimates of one counter apart. */
static void store(const struct conclusion *work, size_t source, int64_t subject,
		  struct gt_estimate estimate, const struct gt_guess *guesses)
{
	const struct gt_device_sampler *sampler = &work->sampled->sampler;
	const struct gt_strings *names = counters_of(work->sampled, work->pass);
	bool draws = estimate.kernel >= 0 &&
		     work->run->kernels.items[estimate.kernel].key.kind == GT_RENDER_PASS;

	for (size_t i = 0; i < work->width; i++) {
		estimate.counter =
			gt_device_sampler_counter(sampler, work->run, source, work->pass, i);

		double scale = work->run->counters.items[estimate.counter].ratio
				       ? estimate.launches / estimate.ns
				       : 1;

		estimate.value = guesses[i].mean * scale;
		estimate.margin = guesses[i].margin * scale;
		estimate.spread = guesses[i].spread * scale;
		estimate.exact = guesses[i].exact;
		if (draws && gt_strings_find(&sampler->plan.compute_only, names->items[i]) >= 0)
			gt_run_caveat(work->run, source, estimate.kernel, names->items[i],
				      GT_UNSUPPORTED,
				      "its sampled counter sees compute shaders alone");
		else if (gt_map_claim(work->stored, (int64_t[]){subject, (int64_t)estimate.counter},
				      2 * sizeof(int64_t), 0) < 0)
			gt_write_estimate(work->writer, &estimate);
	}
}

/* A graph is the sum of its kernels. Those with no estimate count at the others' rate, or twice. */
static void store_graph(const struct conclusion *work, const struct gt_graph_part *graph)
{
	struct gt_guess *sums = gt_alloc(work->width, sizeof(*sums));
	double ns = 0, known_ns = 0, seen_ns = 0;

	GT_EACH(part, work->sampled->graph_parts) {
		if (part->graph != graph->graph || part->work == SIZE_MAX)
			continue;

		struct gt_population all =
			gt_attribution_population(work->sampled->attribution, part->work);
		const struct gt_guess *guesses = &work->guesses[part->work * work->width];
		double each = part->launches / graph->launches;

		if (!all.launches)
			continue;
		ns += part->launches * all.ns / all.launches;
		if (!work->seen[part->work])
			continue;
		known_ns += part->launches * all.ns / all.launches;
		seen_ns += part->launches * all.ns / all.launches *
			   fmin(1, work->seen[part->work] / all.launches);
		for (size_t i = 0; i < work->width; i++) {
			sums[i].mean += each * guesses[i].mean;
			sums[i].margin += each * guesses[i].margin;
		}
	}
	for (size_t i = 0; known_ns && i < work->width; i++) {
		sums[i].margin += sums[i].mean * (ns / known_ns - 1);
		sums[i].mean *= ns / known_ns;
	}
	if (known_ns)
		store(work, work->run->kernels.items[graph->graph].key.source,
		      -2 - (int64_t)graph->graph,
		      (struct gt_estimate){.kernel = (int64_t)graph->graph,
					   .class = GT_UNKNOWN,
					   .seen = graph->launches * seen_ns / ns,
					   .launches = graph->launches,
					   .ns = ns},
		      sums);
	free(sums);
}

static void store_total(const struct conclusion *work, size_t source)
{
	const struct gt_attribution *attribution = work->sampled->attribution;
	struct gt_guess *totals = gt_alloc(work->width, sizeof(*totals));
	double ns = gt_attribution_coverage(attribution).kernels_ns;

	if (gt_attribution_total(attribution, work->pass, totals)) {
		for (size_t i = 0; i < work->width; i++) {
			for (size_t kernel = 0; kernel < work->sampled->works.count; kernel++)
				totals[i].mean -=
					gt_attribution_population(attribution, kernel).launches *
					tracing_cost(work, kernel, i);
			totals[i].mean = fmax(0, totals[i].mean);
			totals[i].margin += intrusion(work, i, ns);
		}
		store(work, source, GT_UNKNOWN,
		      (struct gt_estimate){.kernel = GT_UNKNOWN,
					   .class = GT_UNKNOWN,
					   .seen = 1,
					   .launches = 1,
					   .ns = ns},
		      totals);
	}
	free(totals);
}

static void store_history(const struct conclusion *work, size_t source)
{
	const struct gt_history *history = &work->sampled->histories.items[work->pass];
	GT_AUTO_FREE size_t *counters = gt_alloc(work->width, sizeof(size_t));
	const double *sum = history->sums;

	for (size_t i = 0; i < work->width; i++)
		counters[i] = gt_device_sampler_counter(&work->sampled->sampler, work->run, source,
							work->pass, i);
	GT_EACH(bin, history->bins) {
		for (size_t i = 0; i < work->width; i++) {
			double value = *sum++ / (double)bin->sampled_ns;

			if (!work->run->counters.items[counters[i]].ratio)
				value = round(value * (double)(bin->end_ns - bin->start_ns));
			gt_write_sample(work->writer,
					&(struct gt_sample){counters[i], bin->start_ns, bin->end_ns,
							    value});
		}
	}
}

static void conclude_pass(struct conclusion *work, size_t first_source)
{
	size_t kernels = work->sampled->works.count;

	work->width = counters_of(work->sampled, work->pass)->count;
	work->guesses = gt_alloc(kernels * work->width, sizeof(*work->guesses));
	work->seen = gt_alloc(kernels, sizeof(*work->seen));

	/* Where one class of a kernel is shown, the rough estimates of its others are worth having.
	 */
	GT_AUTO_FREE bool *is_shown = gt_alloc(work->run->kernels.count, sizeof(bool));

	for (size_t kernel = 0; kernel < kernels; kernel++)
		if (gt_attribution_population(work->sampled->attribution, kernel).launches &&
		    guess_kernel(work, kernel))
			is_shown[work->sampled->works.items[kernel].kernel] = true;
	for (size_t kernel = 0; kernel < kernels; kernel++) {
		struct gt_population all =
			gt_attribution_population(work->sampled->attribution, kernel);
		const struct gt_work *kind = &work->sampled->works.items[kernel];

		if (!all.launches)
			continue;
		if (!is_shown[kind->kernel])
			work->seen[kernel] = 0;
		if (!work->seen[kernel] && work->is_final)
			gt_sampled_device_explain_miss(work->sampled, work->run, kind->kernel, all);
		if (work->seen[kernel])
			store(work, work->run->kernels.items[kind->kernel].key.source,
			      (int64_t)kernel,
			      (struct gt_estimate){.kernel = (int64_t)kind->kernel,
						   .class = kind->class,
						   .seen = work->seen[kernel],
						   .launches = all.launches,
						   .ns = all.ns},
			      &work->guesses[kernel * work->width]);
	}
	GT_EACH(part, work->sampled->graph_parts)
		if (part->work == SIZE_MAX)
			store_graph(work, part);
	store_total(work, first_source);
	if (work->is_final && work->pass < work->sampled->histories.count)
		store_history(work, first_source);
	free(work->guesses);
	free(work->seen);
}

/* Every API on the device gets the sampler's chip, whose formulas then serve it. */
static size_t adopt_sources(const struct gt_sampled_device *sampled, struct gt_run *run,
			    size_t device)
{
	const struct gt_device_sampler *sampler = &sampled->sampler;
	size_t first = SIZE_MAX;

	for (size_t source = run->sources.count; source--;) {
		if (run->sources.items[source].device != device)
			continue;
		first = source;
		free(run->sources.items[source].chip);
		run->sources.items[source].chip = gt_strdup(sampler->source.chip);
		for (size_t pass = 0; pass < sampler->plan.plan.passes.count; pass++)
			for (size_t i = 0; i < counters_of(sampled, pass)->count; i++)
				gt_device_sampler_counter(sampler, run, source, pass, i);
	}
	return first;
}

static void store_all(struct gt_sampled_device *sampled, struct gt_run *run, size_t device,
		      struct gt_writer *writer, bool is_final)
{
	size_t first_source = adopt_sources(sampled, run, device);
	struct gt_map *stored = NULL;
	struct conclusion work = {.stored = &stored,
				  .sampled = sampled,
				  .run = run,
				  .writer = writer,
				  .is_final = is_final,
				  .other_work = gt_sampled_device_other_work(sampled)};

	for (; first_source != SIZE_MAX && sampled->histories.count &&
	       work.pass < sampled->sampler.plan.plan.passes.count;
	     work.pass++)
		conclude_pass(&work, first_source);
	gt_map_free(&stored, NULL);
	if ((int64_t)sampled->sampler.plan.plan.passes.count > run->pass_count)
		run->pass_count = (int64_t)sampled->sampler.plan.plan.passes.count;
}

void gt_sampled_device_save(struct gt_sampled_device *sampled, struct gt_run *run, size_t device,
			    struct gt_writer *writer)
{
	gt_attribution_catch_up(sampled->attribution);
	store_all(sampled, run, device, writer, false);
}

void gt_sampled_device_conclude(struct gt_sampled_device *sampled, struct gt_run *run,
				size_t device, struct gt_writer *writer)
{
	gt_attribution_finish(sampled->attribution);
	store_all(sampled, run, device, writer, true);
	gt_sampled_device_explain(sampled, run, device);
}
