#include "analysis/diff/side.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/bound_metric.h"
#include "analysis/imported.h"
#include "base/map.h"
#include "base/shared/hash_bytes.h"
#include "run/thinning.h"

/* A launch this much above the median is a stray, such as a cold one, as long as those are rare. */
#define STRAY_FACTOR 1.5L
#define RARE_ONE_IN 20
#define FEWEST_WITH_STRAY 5

static const char *const repeatable[] = {"work_items", "waves", "instructions", "flops"};

/* A row of the run at hand, while its launches are gone through again. */
struct series {
	size_t subject;
	struct gt_times times;
	int64_t launches, seen;
	struct gt_strays strays;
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
	key.code = key.code ? (uint32_t)gt_hash_text(0, kernel->code) : 0;
	return key;
}

const struct gt_subject *gt_side_subject(struct gt_side *side, struct gt_runfile *file,
					 const struct gt_view *view, const struct gt_row *row)
{
	const struct reading reading = {.side = side, .file = file, .view = *view};
	const struct gt_key key = key_of(&reading, row->kernel);

	return &side->subjects.items[gt_map_position(side->positions, &key, sizeof(key))];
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

static void add_total(struct gt_figure *figure, struct gt_uncertain one, int64_t launches)
{
	if (!figure->total)
		figure->total = gt_alloc(1, sizeof(*figure->total));
	gt_repeats_add(&figure->total->runs, gt_estimate_launches(one, launches));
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
	*GT_PUSH(reading->series) =
		(struct series){.subject = (size_t)(subject - side->subjects.items),
				.times = row->time,
				.launches = row->launches};
	for (size_t i = 0; i < summary->columns.count && reading->view.metrics.count; i++) {
		const struct gt_value *value = &row->values[i];
		struct gt_figure *figure = &subject->figures[reading->metric_of[i]];
		const char *name = summary->columns.items[i].name;

		if (!reading->metric_of[i])
			continue;
		note_state(side, figure, value->state, value->why, !isnan(value->value));
		figure->unit = gt_interned(&side->texts, value->unit);
		figure->qualifiers |= value->qualifiers;
		if (isnan(value->value))
			continue;
		if (value->needs_counters && value->counted < row->launches)
			figure->counted += value->counted;

		const struct gt_uncertain one = gt_estimate_count(
			value, gt_word_index(repeatable, GT_COUNT(repeatable), name) >= 0);

		gt_repeats_add(&figure->runs, one);
		if (!isnan(value->total))
			add_total(figure, one, row->launches);
	}
}

static bool is_stray(const struct series *series, const struct gt_launch *launch)
{
	return (gt_number)launch->duration_ns > STRAY_FACTOR * series->times.median;
}

static void count_stray(struct series *series, const struct gt_launch *launch)
{
	double count = (double)launch->copies + 1, ns = (double)launch->duration_ns;

	if (!is_stray(series, launch))
		return;
	series->strays.count += count;
	series->strays.sum += count * ns;
	series->strays.squares += count * ns * ns;
}

static void add_to_batches(struct series *series, const struct gt_launch *launch)
{
	int64_t timed = series->times.timed;

	gt_batches_add(&series->all, series->seen, timed, (double)launch->duration_ns);
	if (!is_stray(series, launch))
		gt_batches_add(&series->steady, series->seen, timed, (double)launch->duration_ns);
	series->seen += gt_launch_weight(launch);
}

static void end_series(struct reading *reading, const struct series *series)
{
	struct gt_subject *subject = &reading->side->subjects.items[series->subject];
	const struct gt_times *times = &series->times;
	int64_t strays = (int64_t)series->strays.count;
	bool drops = times->timed >= FEWEST_WITH_STRAY &&
		     (strays == 1 || strays <= times->timed / RARE_ONE_IN);
	struct gt_uncertain all = gt_estimate_time(&series->all),
			    usual = gt_estimate_time(&series->steady);

	if (!times->timed || isnan(times->mean))
		return;
	all.value = times->mean;
	usual.value = strays ? (times->mean * (gt_number)times->timed - series->strays.sum) /
				       (gt_number)(times->timed - strays)
			     : times->mean;

	struct gt_uncertain mean =
		gt_estimate_with_strays(usual, &series->strays, (double)times->timed);

	mean.value = times->mean;
	/* Slow launches that come regularly vary less than chance would have them. */
	if (!drops && !(mean.variance < all.variance))
		mean = all;
	/* The launches of a summary are filled in, and their spread is not the program's. */
	if (gt_pairs_get(&reading->file->run.settings, GT_SETTING_SUMMARY))
		mean = all = usual = gt_estimate_summary(times);
	else if (drops)
		subject->strays += strays;
	subject->plain_mean_ns += times->mean;
	gt_repeats_add(&subject->figures->runs, drops ? usual : all);
	add_total(subject->figures, mean, series->launches);
}

/* Those behind the times of their rows. */
static int visit_launches(struct reading *reading, const ptrdiff_t *series_of,
			  enum gt_launch_order order,
			  void (*visit)(struct series *series, const struct gt_launch *launch))
{
	int result = gt_runfile_rewind(reading->file, order);
	struct gt_launch launch;

	while (result >= 0 && (result = gt_runfile_next(reading->file, &launch)) > 0) {
		if (series_of[launch.kernel] < 0 || launch.duration_ns == GT_UNKNOWN ||
		    launch.flags & GT_LAUNCH_REPEAT)
			continue;

		struct series *series = &reading->series.items[series_of[launch.kernel]];

		if (series->times.serialised == ((launch.flags & GT_LAUNCH_SERIALISED) != 0))
			visit(series, &launch);
	}
	return result;
}

static int read_times(struct reading *reading)
{
	const struct gt_run *run = &reading->file->run;
	GT_AUTO_FREE ptrdiff_t *series_of = gt_alloc(run->kernels.count, sizeof(*series_of));

	for (size_t i = 0; i < run->kernels.count; i++) {
		const struct gt_key key = key_of(reading, i);

		series_of[i] = gt_map_position(reading->series_positions, &key, sizeof(key));
	}
	if (visit_launches(reading, series_of, GT_DIGESTED, count_stray) ||
	    visit_launches(reading, series_of, GT_AS_SUBMITTED, add_to_batches))
		return -1;
	GT_EACH(series, reading->series)
		end_series(reading, series);
	return 0;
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

static void conclude(struct gt_figure *figure)
{
	figure->estimate = figure->runs.count && figure->state != GT_SUSPECT
				   ? gt_estimate_repeats(&figure->runs)
				   : (struct gt_uncertain){NAN, NAN, 1};
}

/* `absent` runs never launched the row, so their total is 0. */
static void conclude_total(struct gt_figure *figure, int64_t absent)
{
	struct gt_figure *total = figure->total;

	for (int64_t i = 0; i < absent; i++)
		gt_repeats_add(&total->runs, (struct gt_uncertain){0, NAN, 1});
	total->state = figure->state;
	total->why = figure->why;
	total->unit = figure->unit;
	total->qualifiers = figure->qualifiers;
	conclude(total);
}

int gt_side_measure(struct gt_side *side, const struct gt_view *view,
		    const struct gt_strings *metrics)
{
	side->metric_count = metrics->count;
	GT_EACH(file, side->files)
		if (read_run(side, *file, view, metrics))
			return -1;
	GT_EACH(subject, side->subjects) {
		for (size_t i = 0; i < metrics->count; i++) {
			conclude(&subject->figures[i]);
			if (subject->figures[i].total)
				conclude_total(&subject->figures[i],
					       (int64_t)side->files.count - subject->runs);
		}
	}
	return 0;
}

void gt_side_free(struct gt_side *side)
{
	GT_EACH(subject, side->subjects) {
		for (size_t i = 0; i < side->metric_count; i++)
			free(subject->figures[i].total);
		free(subject->figures);
	}
	GT_EACH(file, side->files)
		gt_runfile_close(*file);
	free((void *)side->files.items);
	free(side->subjects.items);
	gt_map_free(&side->positions, NULL);
	gt_interner_free(&side->texts);
}
