#include "analysis/diff/side.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/bound_metric.h"
#include "analysis/imported.h"
#include "base/map.h"

/* A launch this much above the median is a stray, such as a cold one, as long as those are rare. */
#define STRAY_FACTOR 1.5L
#define RARE_ONE_IN 20
#define FEWEST_WITH_STRAY 5

static const char *const repeatable[] = {"work_items", "waves", "instructions", "flops"};

/* A row of the run at hand, while its launches are gone through again. */
struct series {
	size_t subject;
	struct gt_times times;
	int64_t seen, strays;
	struct gt_batches all, steady;
};

struct reading {
	struct gt_side *side;
	struct gt_runfile *file;
	struct gt_view view;
	size_t *metric_of; /* by column */
	GT_ARRAY(struct series) series;
	struct gt_map *series_positions;
};

/* The same in every run of the side, whose own numbers for sources and names may differ. */
static struct gt_key key_of(const struct reading *reading, size_t position)
{
	const struct gt_run *run = &reading->file->run;
	const struct gt_kernel *kernel = &run->kernels.items[position];
	struct gt_key key = gt_key_only(&kernel->key, gt_grouping_parts(reading->view.by));
	const char *backend = run->sources.items[key.source].backend;
	GT_AUTO_FREE char *source = gt_format(
		"%" PRId64 " %s", gt_source_device(run, key.source)->index, gt_or(backend, ""));

	key.source = gt_intern(&reading->side->texts, source);
	key.name = (uint32_t)gt_intern(&reading->side->texts, kernel->symbol);
	return key;
}

static struct gt_subject *find_subject(struct reading *reading, const struct gt_row *row,
				       const struct gt_key *key)
{
	struct gt_side *side = reading->side;
	const struct gt_run *run = &reading->file->run;
	const char *clock_state = gt_pairs_get(&row->device->properties, GT_PROPERTY_CLOCK_STATE);
	ptrdiff_t known = gt_map_claim(&side->positions, key, sizeof(*key), side->subjects.count);
	struct gt_subject *subject =
		known < 0 ? GT_PUSH(side->subjects) : &side->subjects.items[known];

	if (known >= 0) {
		subject->mixed |= !gt_same(subject->clock_state, clock_state) ||
				  subject->mode != run->mode ||
				  !gt_same(subject->device->name, row->device->name) ||
				  subject->serialised != row->time.serialised;
		return subject;
	}
	*subject = (struct gt_subject){
		.name = gt_interned(&side->texts, row->name),
		.chip = run->sources.items[row->source].chip,

		.run = run,
		.source = row->source,
		.device = row->device,
		.in_graphs = row->launches_in_graphs == row->launches,
		.clock_state = clock_state,
		.mode = run->mode,
		.serialised = row->time.serialised,
		.figures = gt_alloc(side->metric_count, sizeof(struct gt_figure))};
	subject->key = *key;
	for (size_t i = 0; i < side->metric_count; i++)
		subject->figures[i] = (struct gt_figure){.state = GT_NOT_COLLECTED,
							 .why = "the run has no such metric"};
	return subject;
}

/* One suspect run spoils a figure. One that merely lacks it does not. */
static void note_state(struct gt_side *side, struct gt_figure *figure, enum gt_state state,
		       const char *why, bool has_value)
{
	bool takes_over = figure->runs.count ? has_value && state > figure->state : true;

	if (figure->state != GT_SUSPECT && (state == GT_SUSPECT || takes_over)) {
		figure->state = state;
		figure->why = gt_interned(&side->texts, why);
	}
}

static void add_row(struct reading *reading, const struct gt_summary *summary,
		    const struct gt_row *row)
{
	struct gt_side *side = reading->side;
	const struct gt_key key = key_of(reading, row->kernel);
	struct gt_subject *subject = find_subject(reading, row, &key);

	subject->runs++;
	subject->launches += row->launches;
	subject->total_ns += fmaxl(row->time.sum, 0);
	subject->figures->unit = "ns";
	note_state(side, subject->figures, row->time.state, row->time.why, row->time.timed);
	gt_map_claim(&reading->series_positions, &key, sizeof(key), reading->series.count);
	*GT_PUSH(reading->series) = (struct series){
		.subject = (size_t)(subject - side->subjects.items), .times = row->time};
	for (size_t i = 0; i < summary->columns.count && reading->view.metrics.count; i++) {
		const struct gt_value *value = &row->values[i];
		struct gt_figure *figure = &subject->figures[reading->metric_of[i]];
		const char *name = summary->columns.items[i].name;

		if (!reading->metric_of[i])
			continue;
		note_state(side, figure, value->state, value->why, !isnan(value->value));
		figure->unit = gt_interned(&side->texts, value->unit);
		if (!isnan(value->value))
			*GT_PUSH(figure->runs) = gt_estimate_count(
				value, gt_word_index(repeatable, GT_COUNT(repeatable), name) >= 0);
	}
}

static void add_launch(struct series *series, const struct gt_launch *launch)
{
	const struct gt_times *times = &series->times;
	bool is_stray = (gt_number)launch->duration_ns > STRAY_FACTOR * times->median;

	if (launch->duration_ns == GT_UNKNOWN || launch->flags & GT_LAUNCH_REPEAT ||
	    times->serialised != ((launch->flags & GT_LAUNCH_SERIALISED) != 0))
		return;
	gt_batches_add(&series->all, series->seen, times->timed, (double)launch->duration_ns);
	if (!is_stray)
		gt_batches_add(&series->steady, series->seen, times->timed,
			       (double)launch->duration_ns);
	series->strays += is_stray;
	series->seen++;
}

static void end_series(struct reading *reading, const struct series *series)
{
	struct gt_subject *subject = &reading->side->subjects.items[series->subject];
	bool drops = series->seen >= FEWEST_WITH_STRAY &&
		     (series->strays == 1 || series->strays <= series->seen / RARE_ONE_IN);
	struct gt_uncertain estimate = gt_estimate_time(drops ? &series->steady : &series->all);

	if (isnan(estimate.value))
		return;
	/* The launches of a summary are filled in, and their spread is not the program's. */
	if (gt_pairs_get(&reading->file->run.settings, GT_SETTING_SUMMARY))
		estimate = gt_estimate_summary(&series->times);
	else if (drops)
		subject->strays += series->strays;
	subject->plain_mean_ns += series->times.mean;
	*GT_PUSH(subject->figures->runs) = estimate;
}

static int read_times(struct reading *reading)
{
	const struct gt_run *run = &reading->file->run;
	ptrdiff_t *series_of = gt_alloc(run->kernels.count, sizeof(*series_of));
	int result = gt_runfile_rewind(reading->file, GT_AS_SUBMITTED);
	struct gt_launch launch;

	for (size_t i = 0; i < run->kernels.count; i++) {
		const struct gt_key key = key_of(reading, i);

		series_of[i] = gt_map_position(reading->series_positions, &key, sizeof(key));
	}
	while (result >= 0 && (result = gt_runfile_next(reading->file, &launch)) > 0)
		if (series_of[launch.kernel] >= 0)
			add_launch(&reading->series.items[series_of[launch.kernel]], &launch);
	GT_EACH(series, reading->series)
		end_series(reading, series);
	free(series_of);
	return result;
}

static bool run_knows(const struct gt_run *run, const char *name)
{
	bool known = gt_strings_find(&run->metrics, name) >= 0;

	for (size_t source = 0; source < run->sources.count && !known; source++) {
		GT_AUTO_CATALOG struct gt_catalog *catalog = gt_source_catalog(run, source);

		known = catalog && gt_catalog_find(catalog, name);
	}
	return known;
}

static int read_rows(struct reading *reading, const struct gt_strings *metrics)
{
	struct gt_summary *summary = gt_summary_open(reading->file, &reading->view);
	struct gt_row row;
	int result = -1;

	if (summary) {
		reading->metric_of = gt_alloc(summary->columns.count, sizeof(size_t));
		for (size_t i = 0; i < summary->columns.count; i++) {
			ptrdiff_t position =
				gt_strings_find(metrics, summary->columns.items[i].name);

			reading->metric_of[i] = position < 0 ? 0 : (size_t)position;
		}
		while ((result = gt_summary_next(summary, &row)) > 0)
			add_row(reading, summary, &row);
	}
	gt_summary_close(summary);
	return result;
}

static int read_run(struct gt_side *side, struct gt_runfile *file, const struct gt_view *view,
		    const struct gt_strings *metrics)
{
	struct reading reading = {.side = side, .file = file, .view = *view};

	reading.view.metrics = (struct gt_strings){0};
	for (size_t i = 1; i < metrics->count; i++)
		if (run_knows(&file->run, metrics->items[i]))
			gt_strings_add(&reading.view.metrics, metrics->items[i]);

	int failed = read_rows(&reading, metrics) || read_times(&reading);

	gt_strings_free(&reading.view.metrics);
	gt_map_free(&reading.series_positions, NULL);
	free(reading.series.items);
	free(reading.metric_of);
	return failed ? -1 : 0;
}

int gt_side_measure(struct gt_side *side, const struct gt_view *view,
		    const struct gt_strings *metrics)
{
	side->metric_count = metrics->count;
	GT_EACH(file, side->files)
		if (read_run(side, *file, view, metrics))
			return -1;
	GT_EACH(subject, side->subjects)
		for (struct gt_figure *figure = subject->figures;
		     figure < subject->figures + metrics->count; figure++)
			figure->estimate =
				figure->runs.count && figure->state != GT_SUSPECT
					? gt_estimate_runs(figure->runs.items, figure->runs.count)
					: (struct gt_uncertain){NAN, NAN, 1};
	return 0;
}

void gt_side_free(struct gt_side *side)
{
	GT_EACH(subject, side->subjects) {
		for (size_t i = 0; i < side->metric_count; i++)
			free(subject->figures[i].runs.items);
		free(subject->figures);
	}
	GT_EACH(file, side->files)
		gt_runfile_close(*file);
	free((void *)side->files.items);
	free(side->subjects.items);
	gt_map_free(&side->positions, NULL);
	gt_interner_free(&side->texts);
}
