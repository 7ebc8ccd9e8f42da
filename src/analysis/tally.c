#include "analysis/tally.h"

#include <math.h>

/* Launches "vary" when they span more than this share of the largest, or these points of a rate. */
#define VARYING_SHARE 0.25L
#define VARYING_POINTS 10
/* Below this, a count is the noise of an idle device. */
#define SMALLEST_VARYING_COUNT 65536
#define MOST_QUICK_INPUTS 16

struct sum {
	struct gt_vector vector;
	int64_t launches;
	size_t position; /* of its reading in the last launch, and so most likely in the next */
};

struct gt_tally {
	size_t input_count;
	/* Launches that had all the counters in one pass. While there is none, `sums` has the rest.
	 */
	int64_t whole;
	int64_t defined;
	bool is_bare; /* so far the metric is its one counter, with one instance */
	gt_number total, min, max;
	struct sum sums[];
};

static const struct gt_reading *find_reading(const struct gt_launch *launch, size_t counter,
					     int64_t pass)
{
	for (size_t i = 0; i < launch->reading_count; i++)
		if (launch->readings[i].counter == counter &&
		    (pass == GT_UNKNOWN || launch->readings[i].pass == pass))
			return &launch->readings[i];
	return NULL;
}

static size_t counters_in_pass(const struct gt_gauge *gauge, const struct gt_launch *launch,
			       int64_t pass)
{
	size_t found = 0;

	for (size_t i = 0; i < gauge->formula.inputs.count; i++)
		found += gauge->feeds[i].kind == GT_FEED_COUNTER &&
			 find_reading(launch, gauge->feeds[i].counter, pass);
	return found;
}

/* The first pass that has all the counters, or GT_UNKNOWN. */
static int64_t whole_pass(const struct gt_gauge *gauge, const struct gt_launch *launch)
{
	for (size_t i = 0; i < launch->reading_count; i++) {
		int64_t pass = launch->readings[i].pass;

		if ((!i || pass != launch->readings[i - 1].pass) &&
		    counters_in_pass(gauge, launch, pass) == gauge->counter_count)
			return pass;
	}
	return GT_UNKNOWN;
}

static struct gt_vector known(gt_number value, bool is_known)
{
	return (struct gt_vector){.count = is_known, .single = value};
}

static struct gt_vector volume(const uint64_t *size)
{
	return known((gt_number)size[0] * (gt_number)size[1] * (gt_number)size[2], size[0] != 0);
}

static struct gt_vector vector_of(const struct gt_reading *reading)
{
	if (!reading || reading->instance_count <= 1)
		return known(reading ? reading->value : 0, reading != NULL);

	struct gt_vector vector = gt_vector_make(reading->instance_count);

	for (size_t i = 0; i < vector.count; i++)
		vector.items[i] = reading->instances[i];
	return vector;
}

static struct gt_vector read_feed(const struct gt_gauge *gauge, const struct gt_feed *feed,
				  const struct gt_kernel *kernel, const struct gt_launch *launch,
				  int64_t pass)
{
	const struct gt_reading *own_time;

	switch (feed->kind) {
	case GT_FEED_COUNTER:
		return vector_of(find_reading(launch, feed->counter, pass));
	case GT_FEED_CONSTANT:
		return known(feed->constant, true);
	case GT_FEED_TIME:
		own_time = gauge->counter_count ? find_reading(launch, gauge->time_counter, pass)
						: NULL;
		return own_time ? vector_of(own_time)
				: known(launch->duration_ns, launch->duration_ns != GT_UNKNOWN);
	case GT_FEED_WORK_ITEMS:
		return volume(kernel->work_items);
	case GT_FEED_GROUP_SIZE:
		return volume(kernel->group_size);
	default:
		return known(0, false);
	}
}

static void add_to_sum(struct sum *sum, const struct gt_vector *vector, int64_t times)
{
	if (!vector->count)
		return;
	if (!sum->launches)
		sum->vector = gt_vector_make(vector->count);
	sum->launches += times;
	for (size_t i = 0; i < sum->vector.count; i++)
		gt_vector_items(&sum->vector)[i] +=
			sum->vector.count == vector->count
				? gt_vector_at(vector, i) * (gt_number)times
				: NAN;
}

static void clear_sums(struct gt_tally *tally)
{
	for (size_t i = 0; i < tally->input_count; i++) {
		gt_vector_free(&tally->sums[i].vector);
		tally->sums[i].launches = 0;
	}
}

static void add_whole(struct gt_tally *tally, gt_number value, int64_t times)
{
	if (!tally->whole)
		clear_sums(tally);
	tally->whole += times;
	if (isnan(value))
		return;
	if (!tally->defined)
		tally->min = tally->max = value;
	tally->defined += times;
	if (value < tally->min)
		tally->min = value;
	if (value > tally->max)
		tally->max = value;
	tally->total += value * (gt_number)times;
}

static const struct gt_reading *find_again(struct sum *sum, const struct gt_launch *launch,
					   size_t counter)
{
	if (sum->position < launch->reading_count &&
	    launch->readings[sum->position].counter == counter)
		return &launch->readings[sum->position];

	const struct gt_reading *reading = find_reading(launch, counter, GT_UNKNOWN);

	sum->position = reading ? (size_t)(reading - launch->readings) : 0;
	return reading;
}

/* Most metrics of an imported file are one counter. False, with nothing added, if this one is not.
 */
static bool add_bare_counter(struct gt_tally *tally, const struct gt_gauge *gauge,
			     const struct gt_launch *launch)
{
	struct sum *sum = &tally->sums[0];
	const struct gt_reading *reading = find_again(sum, launch, gauge->feeds[0].counter);

	if (!reading || reading->instance_count > 1 || !isfinite(reading->value))
		return false;
	if (reading->value < tally->min)
		tally->min = reading->value;
	if (reading->value > tally->max)
		tally->max = reading->value;
	tally->total = sum->vector.single += reading->value;
	tally->whole = tally->defined = ++sum->launches;
	return true;
}

static bool holds_bare_counter(const struct gt_tally *tally, const struct gt_gauge *gauge)
{
	const struct gt_node *node = gauge->formula.root;

	while (node && node->kind == GT_NODE_REDUCE)
		node = node->left;
	return node && node->kind == GT_NODE_INPUT && tally->input_count == 1 &&
	       gauge->feeds[0].kind == GT_FEED_COUNTER && tally->sums[0].vector.count == 1 &&
	       tally->whole && tally->defined == tally->whole &&
	       tally->total == tally->sums[0].vector.single;
}

/*
 * An imported run counts every launch, and most are alike: one pass has all the counters, with one
 * instance each. False, with nothing added, for any other launch.
 */
static bool add_quickly(struct gt_tally *tally, const struct gt_gauge *gauge,
			const struct gt_kernel *kernel, const struct gt_launch *launch)
{
	gt_number inputs[MOST_QUICK_INPUTS];
	size_t count = tally->input_count;
	int64_t pass = GT_UNKNOWN;

	if (!tally->whole || !gauge->counter_count || !count || count > MOST_QUICK_INPUTS)
		return false;
	for (size_t i = 0; i < count; i++) {
		if (gauge->feeds[i].kind != GT_FEED_COUNTER)
			continue;

		const struct gt_reading *reading =
			find_again(&tally->sums[i], launch, gauge->feeds[i].counter);

		if (!reading || reading->instance_count > 1 ||
		    (pass != GT_UNKNOWN && reading->pass != pass))
			return false;
		pass = reading->pass;
		inputs[i] = reading->value;
	}
	for (size_t i = 0; i < count; i++) {
		if (tally->sums[i].vector.count != 1)
			return false;
		if (gauge->feeds[i].kind == GT_FEED_COUNTER)
			continue;

		struct gt_vector known_input =
			read_feed(gauge, &gauge->feeds[i], kernel, launch, pass);

		if (known_input.count != 1) {
			gt_vector_free(&known_input);
			return false;
		}
		inputs[i] = known_input.single;
	}

	gt_number value = gt_formula_evaluate_singles(&gauge->formula, inputs);

	if (!isfinite(value))
		return false;
	add_whole(tally, value, 1);
	for (size_t i = 0; i < count; i++) {
		tally->sums[i].vector.single += inputs[i];
		tally->sums[i].launches++;
	}
	return true;
}

void gt_tally_add(struct gt_tally **tally, const struct gt_gauge *gauge,
		  const struct gt_kernel *kernel, const struct gt_launch *launch)
{
	size_t count = gauge->formula.inputs.count;

	if (*tally && (*tally)->is_bare && add_bare_counter(*tally, gauge, launch))
		return;
	if (gauge->why_absent || gauge->formula.unsupported ||
	    (*tally && add_quickly(*tally, gauge, kernel, launch)))
		return;
	if (gauge->counter_count
		    ? !launch->reading_count || !counters_in_pass(gauge, launch, GT_UNKNOWN)
		    : (launch->flags & GT_LAUNCH_REPEAT) != 0)
		return;
	if (!*tally) {
		*tally = gt_alloc(1, sizeof(**tally) + count * sizeof(struct sum));
		(*tally)->input_count = count;
	}

	int64_t pass = whole_pass(gauge, launch);
	struct gt_vector *inputs = gt_alloc(count, sizeof(*inputs));
	bool whole = pass != GT_UNKNOWN || !gauge->counter_count;

	for (size_t i = 0; i < count; i++) {
		inputs[i] = read_feed(gauge, &gauge->feeds[i], kernel, launch, pass);
		whole = whole && inputs[i].count;
	}
	if (whole)
		add_whole(*tally, gt_formula_evaluate(&gauge->formula, inputs), 1 + launch->copies);
	for (size_t i = 0; i < count; i++) {
		if (whole || !(*tally)->whole)
			add_to_sum(&(*tally)->sums[i], &inputs[i], 1 + launch->copies);
		gt_vector_free(&inputs[i]);
	}
	free(inputs);
	(*tally)->is_bare = holds_bare_counter(*tally, gauge);
}

static gt_number evaluate_means(const struct gt_tally *tally, const struct gt_gauge *gauge)
{
	struct gt_vector *means = gt_alloc(tally->input_count, sizeof(*means));

	for (size_t i = 0; i < tally->input_count; i++) {
		const struct sum *sum = &tally->sums[i];

		means[i] = gt_vector_make(sum->vector.count);
		for (size_t item = 0; item < means[i].count; item++)
			gt_vector_items(&means[i])[item] =
				gt_vector_at(&sum->vector, item) / (gt_number)sum->launches;
	}

	gt_number value = gt_formula_evaluate(&gauge->formula, means);

	for (size_t i = 0; i < tally->input_count; i++)
		gt_vector_free(&means[i]);
	free(means);
	return value;
}

static bool varies(const struct gt_tally *tally, const struct gt_gauge *gauge)
{
	gt_number span = tally->max - tally->min;

	if (!gauge->counter_count)
		return false;
	if (gt_same(gauge->unit, "percent"))
		return span > VARYING_POINTS;
	return span > VARYING_SHARE * fabsl(tally->max) &&
	       (gauge->formula.ratio || span >= SMALLEST_VARYING_COUNT);
}

bool gt_tally_value(const struct gt_tally *tally, const struct gt_gauge *gauge,
		    struct gt_value *value)
{
	int64_t fewest = INT64_MAX;

	for (size_t i = 0; tally && i < tally->input_count; i++)
		fewest = tally->sums[i].launches < fewest ? tally->sums[i].launches : fewest;
	if (!tally || !fewest)
		return false;
	value->counted = tally->whole ? tally->whole : fewest;
	value->state = tally->whole ? GT_MEASURED : GT_ESTIMATED;
	value->why = tally->whole ? NULL : "its counters were read in different passes";
	if (gauge->formula.state > value->state) {
		value->state = gauge->formula.state;
		value->why = gauge->formula.why_state;
	}
	if (tally->whole && !gauge->formula.ratio) {
		value->counted_sum = tally->defined == tally->whole ? tally->total : NAN;
		value->value = value->counted_sum / (gt_number)tally->whole;
	} else {
		value->value = evaluate_means(tally, gauge);
	}
	if (isnan(value->value)) {
		value->state = GT_UNDEFINED;
		value->why = "its denominator is zero";
	} else if (tally->defined) {
		value->min = tally->min;
		value->max = tally->max;
		value->varies = varies(tally, gauge);
	}
	return true;
}

void gt_tally_free(struct gt_tally *tally)
{
	if (tally)
		clear_sums(tally);
	free(tally);
}
