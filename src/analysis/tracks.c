#include "analysis/tracks.h"

#include <math.h>

struct walk {
	struct gt_tracks tracks;
	const struct gt_run *run;
	struct gt_sample last;
	double *values;
	gt_track_reader *take;
	void *context;
};

static bool needs_a_launch(const struct gt_gauge *gauge)
{
	for (size_t i = 0; i < gauge->formula.inputs.count; i++)
		if (gauge->feeds[i].kind == GT_FEED_WORK_ITEMS ||
		    gauge->feeds[i].kind == GT_FEED_GROUP_SIZE)
			return true;
	return false;
}

static int add_track(struct gt_tracks *tracks, const struct gt_run *run, size_t source,
		     const char *name)
{
	struct gt_catalog *catalog = tracks->catalogs.items[source];
	const struct gt_metric *metric = gt_catalog_find(catalog, name);
	struct gt_gauge gauge;
	int failed = gt_gauge_init(&gauge, run, source, catalog, name);

	if (failed || gauge.why_absent || gauge.formula.unsupported || !gauge.counter_count ||
	    needs_a_launch(&gauge)) {
		gt_gauge_free(&gauge);
		return failed;
	}
	*GT_PUSH(tracks->all) =
		(struct gt_track){gauge, gt_format(gauge.formula.ratio ? "%s" : "%s/s", gauge.unit),
				  metric && metric->heading ? metric->heading : name,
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
		gt_gauge_free(&track->gauge);
		free(track->unit);
	}
	GT_EACH(catalog, tracks->catalogs)
		gt_catalog_close(*catalog);
	free(tracks->all.items);
	free(tracks->catalogs.items);
}

gt_number gt_track_value(const struct gt_track *track, const double *values, int64_t ns)
{
	const struct gt_gauge *gauge = &track->gauge;
	struct gt_vector *inputs = gt_alloc(gauge->formula.inputs.count, sizeof(*inputs));
	bool whole = true;

	for (size_t i = 0; i < gauge->formula.inputs.count; i++) {
		const struct gt_feed *feed = &gauge->feeds[i];

		inputs[i].count = 1;
		inputs[i].single = feed->kind == GT_FEED_COUNTER    ? values[feed->counter]
				   : feed->kind == GT_FEED_CONSTANT ? feed->constant
								    : (gt_number)ns;
		whole = whole && !isnan(inputs[i].single);
	}

	gt_number value = whole ? gt_formula_evaluate(&gauge->formula, inputs) : NAN;

	free(inputs);
	return gauge->formula.ratio ? value : value * GT_NS_PER_S / (gt_number)ns;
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
