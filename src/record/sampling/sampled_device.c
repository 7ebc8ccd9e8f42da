#include "record/sampling/sampled_device.h"

#include <math.h>

#include "base/map.h"
#include "run/samples.h"

/* A graph is reported when it is submitted, and its kernels at most this many calls later. */
#define RECENT_GRAPHS 65536
/* A kernel with no fine sample of its own, and no counter known better than this, has no value. */
#define USELESS_ERROR 1.0

struct conclusion {
	struct gt_sampled_device *sampled;
	struct gt_run *run;
	struct gt_writer *writer;
	size_t device, pass, width;
	struct gt_map **stored; /* a counter may be in several passes, and is stored once */
	double other_work;
	struct gt_guess *guesses; /* `width` for each kernel */
	double *seen;             /* for each kernel; 0 when it has no guesses */
};

static const struct gt_strings *counters_of(const struct gt_sampled_device *sampled, size_t pass)
{
	return &sampled->sampler.plan.plan.passes.items[pass].counters;
}

void gt_sampled_device_take_window(void *context, const struct gt_window *window)
{
	struct gt_sampled_device *sampled = context;
	const char *activity = sampled->sampler.plan.activity;
	ptrdiff_t position =
		activity ? gt_strings_find(counters_of(sampled, window->pass), activity) : -1;

	gt_device_sampler_weigh_ratios(&sampled->sampler, window);
	while (sampled->histories.count <= window->pass)
		(void)GT_PUSH(sampled->histories);
	gt_history_add(&sampled->histories.items[window->pass], window);
	if (position >= 0)
		gt_attribution_set_activity(sampled->attribution, window->pass, (size_t)position);
	gt_attribution_add_window(sampled->attribution, window);
	if (sampled->program_started || position < 0)
		return;
	for (size_t i = 0; i < window->count; i++)
		sampled->activity_before += window->values[i * window->width + (size_t)position];
	sampled->ns_before += (double)gt_window_length(window);
}

static void count_graph_part(struct gt_sampled_device *sampled, size_t graph, size_t kernel)
{
	const size_t key[] = {graph, kernel};
	ptrdiff_t position = gt_map_claim(&sampled->graph_part_positions, key, sizeof(key),
					  sampled->graph_parts.count);

	if (position < 0)
		*GT_PUSH(sampled->graph_parts) = (struct gt_graph_part){graph, kernel, 1};
	else
		sampled->graph_parts.items[position].launches++;
}

static void follow_graphs(struct gt_sampled_device *sampled, const struct gt_launch *launch,
			  bool is_graph)
{
	if (!sampled->recent_graphs)
		sampled->recent_graphs = gt_alloc(RECENT_GRAPHS, sizeof(*sampled->recent_graphs));

	struct gt_graph_launch *recent =
		&sampled->recent_graphs[((size_t)launch->sequence + launch->process * 4099) %
					RECENT_GRAPHS];

	if (is_graph)
		*recent = (struct gt_graph_launch){launch->kernel, launch->process + 1,
						   launch->sequence};
	if (recent->process == launch->process + 1 && recent->sequence == launch->sequence)
		count_graph_part(sampled, recent->graph, launch->kernel);
}

void gt_sampled_device_take_launch(struct gt_sampled_device *sampled, const struct gt_run *run,
				   const struct gt_launch *launch)
{
	bool is_graph = run->kernels.items[launch->kernel].key.kind == GT_GRAPH;
	struct gt_interval interval = {.kernel = launch->kernel,
				       .start_ns = launch->start_ns,
				       .guessed = launch->flags & GT_LAUNCH_UNTIMED};
	int64_t duration_ns = interval.guessed ? launch->likely_ns : launch->duration_ns;

	if (!gt_same(run->sources.items[run->kernels.items[launch->kernel].key.source].backend,
		     sampled->sampler.source.backend))
		gt_attribution_doubt_clock(sampled->attribution);
	if (is_graph || launch->flags & GT_LAUNCH_IN_GRAPH)
		follow_graphs(sampled, launch, is_graph);
	if (!is_graph && launch->start_ns >= 0 && duration_ns >= 0 &&
	    !__builtin_add_overflow(launch->start_ns, duration_ns, &interval.end_ns) &&
	    interval.end_ns < INT64_MAX / 2)
		gt_attribution_add_interval(sampled->attribution, &interval);
}

static bool is_here(const struct conclusion *work, size_t kernel)
{
	return work->run->sources.items[work->run->kernels.items[kernel].key.source].device ==
	       work->device;
}

static double tracing_cost(const struct conclusion *work, size_t kernel, size_t counter)
{
	const struct gt_device_sampler *sampler = &work->sampled->sampler;
	const struct gt_kernel *traced = &work->run->kernels.items[kernel];

	if (!sampler->method->tracing_cost ||
	    !gt_same(work->run->sources.items[traced->key.source].backend, sampler->source.backend))
		return 0;
	return sampler->method->tracing_cost(counters_of(work->sampled, work->pass)->items[counter],
					     &traced->key);
}

/* What others may have added while a launch waited for its next turn on the device. */
static double intrusion(const struct conclusion *work, size_t counter, double ns)
{
	struct gt_outside outside =
		gt_attribution_outside(work->sampled->attribution, work->pass, counter);

	return work->other_work && outside.ns ? outside.sum / outside.ns * ns : 0;
}

static void guess_kernel(const struct conclusion *work, size_t kernel)
{
	const struct gt_attribution *attribution = work->sampled->attribution;
	struct gt_population all = gt_attribution_population(attribution, kernel);
	struct gt_guess *guesses = &work->guesses[kernel * work->width];
	double seen = gt_attribution_guess(attribution, kernel, work->pass, guesses);
	bool useful = gt_attribution_saw_finely(attribution, kernel, work->pass);

	for (size_t i = 0; seen && i < work->width; i++) {
		useful = useful || guesses[i].margin < USELESS_ERROR * guesses[i].mean;
		guesses[i].mean = fmax(0, guesses[i].mean - tracing_cost(work, kernel, i));
		guesses[i].margin += intrusion(work, i, all.ns / all.launches);
	}
	work->seen[kernel] = useful ? seen : 0;
}

static void store(const struct conclusion *work, size_t source, struct gt_estimate estimate,
		  const struct gt_guess *guesses)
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
		if (draws && gt_strings_find(&sampler->plan.compute_only, names->items[i]) >= 0)
			gt_run_caveat(work->run, source, estimate.kernel, names->items[i],
				      GT_UNSUPPORTED,
				      "its sampled counter sees compute shaders alone");
		else if (gt_map_claim(work->stored,
				      (int64_t[]){estimate.kernel, (int64_t)estimate.counter},
				      2 * sizeof(int64_t), 0) < 0)
			gt_write_estimate(work->writer, &estimate);
	}
}

/* A graph is the sum of its kernels. Those with no estimate count at the others' rate, or twice. */
static void store_graph(const struct conclusion *work, const struct gt_graph_part *graph)
{
	struct gt_guess *sums = gt_alloc(work->width, sizeof(*sums));
	double ns = 0, known_ns = 0, seen = graph->launches;

	GT_EACH(part, work->sampled->graph_parts) {
		struct gt_population all =
			gt_attribution_population(work->sampled->attribution, part->kernel);
		const struct gt_guess *guesses = &work->guesses[part->kernel * work->width];
		double each = part->launches / graph->launches;

		if (part->graph != graph->graph || !all.launches)
			continue;
		ns += part->launches * all.ns / all.launches;
		if (!work->seen[part->kernel])
			continue;
		known_ns += part->launches * all.ns / all.launches;
		seen = fmin(seen, graph->launches * work->seen[part->kernel] / all.launches);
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
		      (struct gt_estimate){.kernel = (int64_t)graph->graph,
					   .seen = seen,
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
			for (size_t kernel = 0; kernel < work->run->kernels.count; kernel++)
				totals[i].mean -=
					gt_attribution_population(attribution, kernel).launches *
					tracing_cost(work, kernel, i);
			totals[i].mean = fmax(0, totals[i].mean);
			totals[i].margin += intrusion(work, i, ns);
		}
		store(work, source,
		      (struct gt_estimate){
			      .kernel = GT_UNKNOWN, .seen = 1, .launches = 1, .ns = ns},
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
	size_t kernels = work->run->kernels.count;

	work->width = counters_of(work->sampled, work->pass)->count;
	work->guesses = gt_alloc(kernels * work->width, sizeof(*work->guesses));
	work->seen = gt_alloc(kernels, sizeof(*work->seen));
	for (size_t kernel = 0; kernel < kernels; kernel++) {
		struct gt_population all =
			gt_attribution_population(work->sampled->attribution, kernel);

		if (!is_here(work, kernel))
			continue;
		guess_kernel(work, kernel);
		if (!work->seen[kernel] && all.launches)
			gt_sampled_device_explain_miss(work->sampled, work->run, kernel);
		if (work->seen[kernel])
			store(work, work->run->kernels.items[kernel].key.source,
			      (struct gt_estimate){.kernel = (int64_t)kernel,
						   .seen = work->seen[kernel],
						   .launches = all.launches,
						   .ns = all.ns},
			      &work->guesses[kernel * work->width]);
	}
	GT_EACH(part, work->sampled->graph_parts)
		if (part->graph == part->kernel)
			store_graph(work, part);
	store_total(work, first_source);
	if (work->pass < work->sampled->histories.count)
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

void gt_sampled_device_conclude(struct gt_sampled_device *sampled, struct gt_run *run,
				size_t device, struct gt_writer *writer)
{
	size_t first_source = adopt_sources(sampled, run, device);

	gt_attribution_finish(sampled->attribution);

	struct gt_map *stored = NULL;
	struct conclusion work = {.stored = &stored,
				  .sampled = sampled,
				  .run = run,
				  .writer = writer,
				  .device = device,
				  .other_work = gt_sampled_device_other_work(sampled)};

	for (; first_source != SIZE_MAX && sampled->histories.count &&
	       work.pass < sampled->sampler.plan.plan.passes.count;
	     work.pass++)
		conclude_pass(&work, first_source);
	gt_map_free(&stored, NULL);
	if ((int64_t)sampled->sampler.plan.plan.passes.count > run->pass_count)
		run->pass_count = (int64_t)sampled->sampler.plan.plan.passes.count;
	gt_sampled_device_explain(sampled, run, device);
}

void gt_sampled_device_close(struct gt_sampled_device *sampled)
{
	gt_device_sampler_close(&sampled->sampler);
	gt_attribution_close(sampled->attribution);
	GT_EACH(history, sampled->histories)
		gt_history_free(history);
	gt_map_free(&sampled->graph_part_positions, NULL);
	free(sampled->histories.items);
	free(sampled->graph_parts.items);
	free(sampled->recent_graphs);
}
