/* For each row: how its time went from launch to launch, and how its counters' instances differ. */
#include <math.h>

#include "base/map.h"
#include "formats/out/html/page.h"
#include "run/thinning.h"

/* Launches share buckets so that the page stays small: this many for a row, and in all. */
#define MOST_BUCKETS 240
#define FEWEST_BUCKETS 12
#define ALL_BUCKETS 60000
/* Rows that get strips, strips for each, and the instances that are summed to choose them. */
#define ROWS_WITH_STRIPS 200
#define MOST_STRIPS 12
#define MOST_INSTANCES (4 << 20)

struct bucket {
	int64_t count, min, max;
	double sum;
};

struct strip {
	size_t counter, count;
	int64_t launches;
	double *sums, skew;
};

struct history {
	struct bucket *buckets;
	size_t bucket_count;
	int64_t seen;
	GT_ARRAY(struct strip) strips;
	struct gt_map *strip_positions;
};

static void add_time(struct history *history, const struct gt_html_place *place, size_t most,
		     const struct gt_launch *launch)
{
	int64_t ns = launch->duration_ns;

	if (history->seen >= place->timed)
		return;
	if (!history->buckets) {
		history->bucket_count = (size_t)place->timed < most ? (size_t)place->timed : most;
		history->buckets = gt_alloc(history->bucket_count, sizeof(*history->buckets));
	}

	struct bucket *bucket =
		&history->buckets[history->seen * (int64_t)history->bucket_count / place->timed];

	history->seen += gt_launch_weight(launch);
	if (!bucket->count++ || ns < bucket->min)
		bucket->min = ns;
	if (ns > bucket->max)
		bucket->max = ns;
	bucket->sum += (double)ns;
}

static void add_instances(struct history *history, const struct gt_reading *reading, size_t *room)
{
	ptrdiff_t known =
		gt_map_position(history->strip_positions, &reading->counter, sizeof(size_t));

	if (known < 0 && reading->instance_count <= *room) {
		known = (ptrdiff_t)history->strips.count;
		gt_map_claim(&history->strip_positions, &reading->counter, sizeof(size_t),
			     (size_t)known);
		*GT_PUSH(history->strips) =
			(struct strip){.counter = reading->counter,
				       .count = reading->instance_count,
				       .sums = gt_alloc(reading->instance_count, sizeof(double))};
		*room -= reading->instance_count;
	}

	struct strip *strip = known < 0 ? NULL : &history->strips.items[known];

	if (!strip || strip->count != reading->instance_count)
		return;
	strip->launches++;
	for (size_t i = 0; i < strip->count; i++)
		strip->sums[i] += reading->instances[i];
}

static int gather(struct history *histories, struct gt_runfile *file,
		  const struct gt_html_place *places, size_t row_count)
{
	size_t share = ALL_BUCKETS / (row_count + 1), room = MOST_INSTANCES;
	size_t most = (size_t)gt_clamp((double)share, FEWEST_BUCKETS, MOST_BUCKETS);
	int result = gt_runfile_rewind(file, GT_AS_SUBMITTED);
	struct gt_launch launch;

	while (result >= 0 && (result = gt_runfile_next(file, &launch)) > 0) {
		const struct gt_html_place *place = &places[launch.kernel];

		if (place->row == GT_UNKNOWN)
			continue;
		if (launch.duration_ns != GT_UNKNOWN && !(launch.flags & GT_LAUNCH_REPEAT) &&
		    place->serialised == ((launch.flags & GT_LAUNCH_SERIALISED) != 0))
			add_time(&histories[place->row], place, most, &launch);
		for (size_t i = 0; place->row < ROWS_WITH_STRIPS && i < launch.reading_count; i++)
			if (launch.readings[i].instance_count > 1)
				add_instances(&histories[place->row], &launch.readings[i], &room);
	}
	return result;
}

/* A bucket of one launch is its time, and another is [mean, least, most]. */
static void write_buckets(struct gt_json *json, const struct history *history, int64_t timed)
{
	gt_json_integer(json, "timed", timed);
	gt_json_open(json, "times", '[');
	for (size_t i = 0; i < history->bucket_count; i++) {
		const struct bucket *bucket = &history->buckets[i];

		/* The sample of a thinned run may have none for it. */
		if (!bucket->count)
			continue;
		if (bucket->count == 1) {
			gt_json_integer(json, NULL, bucket->min);
			continue;
		}
		gt_json_open(json, NULL, '[');
		gt_json_number(json, NULL, round(bucket->sum / (double)bucket->count));
		gt_json_integer(json, NULL, bucket->min);
		gt_json_integer(json, NULL, bucket->max);
		gt_json_close(json, ']');
	}
	gt_json_close(json, ']');
}

/* How far the highest instance is above the mean, against the noise that a small count has. */
static double skew_of(const struct strip *strip)
{
	double sum = 0, highest = 0;

	for (size_t i = 0; i < strip->count; i++) {
		sum += strip->sums[i];
		highest = fmax(highest, strip->sums[i]);
	}
	return sum > 0 ? highest / (sum / (double)strip->count + 100 * (double)strip->launches) : 0;
}

static int most_skewed_first(const void *left, const void *right)
{
	const struct strip *a = left, *b = right;

	return a->skew != b->skew ? (a->skew < b->skew ? 1 : -1)
				  : (a->counter > b->counter) - (a->counter < b->counter);
}

/* The gravest caveat that bears on a counter's values for a kernel, or NULL. */
static const struct gt_caveat *doubt_on(const struct gt_run *run, size_t kernel, const char *name)
{
	size_t source = run->kernels.items[kernel].key.source;

	return gt_graver(gt_run_caveat_on(run, source, (int64_t)kernel, name, false),
			 gt_run_caveat_on(run, source, (int64_t)kernel, NULL, false));
}

static void write_strips(struct gt_json *json, const struct gt_run *run, size_t kernel,
			 struct history *history)
{
	GT_EACH(strip, history->strips)
		strip->skew = skew_of(strip);
	GT_SORT(history->strips, most_skewed_first);
	gt_json_open(json, "strips", '[');
	for (size_t i = 0; i < history->strips.count && i < MOST_STRIPS; i++) {
		const struct strip *strip = &history->strips.items[i];
		const struct gt_counter *counter = &run->counters.items[strip->counter];
		const struct gt_caveat *doubt = doubt_on(run, kernel, counter->name);

		if (strip->skew <= 0)
			continue;
		gt_json_open(json, NULL, '{');
		gt_json_text(json, "name", counter->name);
		gt_json_text(json, "dimensions", counter->dimensions);
		gt_json_text(json, "state", gt_state_names[doubt ? doubt->state : GT_MEASURED]);
		gt_json_text(json, "why", doubt ? doubt->why : NULL);
		gt_json_open(json, "values", '[');
		for (size_t at = 0; at < strip->count; at++)
			gt_json_number(json, NULL,
				       round(100 * strip->sums[at] / (double)strip->launches) /
					       100);
		gt_json_close(json, ']');
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}

static void free_history(struct history *history)
{
	GT_EACH(strip, history->strips)
		free(strip->sums);
	free(history->strips.items);
	free(history->buckets);
	gt_map_free(&history->strip_positions, NULL);
}

int gt_html_launches(struct gt_json *json, struct gt_runfile *file,
		     const struct gt_html_place *places, size_t row_count)
{
	struct history *histories = gt_alloc(row_count, sizeof(*histories));
	int result = gather(histories, file, places, row_count);

	gt_json_open(json, "histories", '[');
	for (size_t kernel = 0; kernel < file->run.kernels.count; kernel++) {
		if (places[kernel].row == GT_UNKNOWN)
			continue;

		struct history *history = &histories[places[kernel].row];

		gt_json_open(json, NULL, '{');
		gt_json_integer(json, "row", places[kernel].row);
		write_buckets(json, history, places[kernel].timed);
		write_strips(json, &file->run, kernel, history);
		gt_json_close(json, '}');
		free_history(history);
	}
	gt_json_close(json, ']');
	free(histories);
	return result < 0 ? -1 : 0;
}
