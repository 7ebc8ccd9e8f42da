#include "analysis/tracks.h"

#include <math.h>

#include "base/shared/clock.h"
#include "run/samples.h"

struct walk {
	struct gt_tracks tracks;
	const struct gt_run *run;
	struct gt_sample last;
	double *values;
	gt_track_reader *take;
	void *context;
};

static bool needs_a_launch(const struct gt_bound_metric *metric)
{
	for (size_t i = 0; i < metric->formula.inputs.count; i++)
		if (metric->bindings[i].kind == GT_BIND_WORK_ITEMS ||
		    metric->bindings[i].kind == GT_BIND_GROUP_SIZE)
			return true;
	return false;
}

static int add_track(struct gt_tracks *tracks, const struct gt_run *run, size_t source,
		     const char *name)
{
	struct gt_catalog *catalog = tracks->catalogs.items[source];
	const struct gt_metric *definition = gt_catalog_find(catalog, name);
	struct gt_bound_metric metric;
	int failed = gt_bind_metric(&metric, run, source, catalog, name);

	if (failed || metric.why_absent || metric.formula.unsupported || !metric.counter_count ||
	    needs_a_launch(&metric)) {
		gt_bound_metric_free(&metric);
		return failed;
	}
	*GT_PUSH(tracks->all) = (struct gt_track){
		metric, gt_format(metric.formula.ratio ? "%s" : "%s/s", metric.unit),
		definition && definition->heading ? definition->heading : name,
		run->sources.items[source].device};
	return 0;
}

int gt_tracks_open(struct gt_tracks *tracks, const struct gt_run *run)
{
	*tracks = (struct gt_tracks){0};
	for (size_t source = 0; source < run->sources.count; source++) {
		struct gt_catalog *catalog = gt_source_catalog(run, source);

		if (!catalog)
			return -1;
		*GT_PUSH(tracks->catalogs) = catalog;
		GT_EACH(name, run->metrics)
			if (add_track(tracks, run, source, *name))
				return -1;
	}
	return 0;
}

void gt_tracks_close(struct gt_tracks *tracks)
{
	GT_EACH(track, tracks->all) {
		gt_bound_metric_free(&track->metric);
		free(track->unit);
	}
	gt_catalogs_close(&tracks->catalogs);
	free(tracks->all.items);
}

gt_number gt_track_value(const struct gt_track *track, const double *values, int64_t ns)
{
	const struct gt_bound_metric *metric = &track->metric;

	for (size_t i = 0; i < metric->formula.inputs.count; i++) {
		const struct gt_binding *binding = &metric->bindings[i];
		gt_number input = binding->kind == GT_BIND_COUNTER
					  ? values[binding->counter]
					  : gt_binding_value(binding, NULL, ns);

		if (isnan(input))
			return NAN;
		metric->inputs[i] = (struct gt_vector){.count = 1, .single = input};
	}

	gt_number value = gt_formula_evaluate(&metric->formula, metric->inputs);

	return metric->formula.ratio ? value : value * GT_NS_PER_S / (gt_number)ns;
}

static void give_points(struct walk *walk)
{
	const struct gt_sample *last = &walk->last;

	for (size_t i = 0; last->end_ns && i < walk->tracks.all.count; i++) {
		const struct gt_track *track = &walk->tracks.all.items[i];
		gt_number value =
			gt_track_value(track, walk->values, last->end_ns - last->start_ns);

		if (isfinite(value))
			walk->take(walk->context, track, i, last->start_ns, last->end_ns, value);
	}
	for (size_t i = 0; i < walk->run->counters.count; i++)
		walk->values[i] = NAN;
}

static void take_sample(void *context, const struct gt_sample *sample)
{
	struct walk *walk = context;

	if (sample->start_ns != walk->last.start_ns || sample->end_ns != walk->last.end_ns)
		give_points(walk);
	walk->values[sample->counter] = sample->value;
	walk->last = *sample;
}

int gt_tracks_read(struct gt_runfile *file, gt_track_reader *take, void *context)
{
	struct walk walk = {.run = &file->run,
			    .values = gt_alloc(file->run.counters.count, sizeof(double)),
			    .take = take,
			    .context = context};
	int failed =
		gt_tracks_open(&walk.tracks, walk.run) || gt_samples_read(file, take_sample, &walk)
			? -1
			: 0;

	if (!failed)
		give_points(&walk);
	gt_tracks_close(&walk.tracks);
	free(walk.values);
	return failed;
}
