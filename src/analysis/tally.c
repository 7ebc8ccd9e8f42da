#include "analysis/tally.h"

#include <math.h>

#include "run/doubts.h"

/* Launches "vary" when they span more than this share of the largest, or these points of a rate. */
#define VARYING_SHARE 0.25L
#define VARYING_POINTS 10
/* Below this, a count is the noise of an idle device. */
#define SMALLEST_VARYING_COUNT 65536

struct sum {
	struct gt_vector vector;
	int64_t launches;
	size_t position; /* of its reading in the last launch, and so most likely in the next */
};

struct gt_tally {
	size_t input_count;
	/* Launches with all the counters in one pass. Until one comes, `sums` has the rest. */
	int64_t whole;
	int64_t defined;
	bool is_bare; /* so far the metric is its one counter, with one instance */
	gt_number total, min, max;
	double ns, timed;       /* of the launches in `sums`; each pass is counted on others */
	struct gt_tally *aside; /* the launches with a doubted reading */
	const char *why_aside;
	struct sum sums[];
};

/* In `pass`, or with GT_UNKNOWN in any. */
static const struct gt_reading *find_reading(struct sum *sum, const struct gt_launch *launch,
					     size_t counter, int64_t pass)
{
	for (size_t step = 0; step <= launch->reading_count; step++) {
		size_t i = step ? step - 1 : sum->position;

		if (i < launch->reading_count && launch->readings[i].counter == counter &&
		    (pass == GT_UNKNOWN || launch->readings[i].pass == pass)) {
			sum->position = i;
			return &launch->readings[i];
		}
	}
	return NULL;
}

/* Whether this pass has all the counters. GT_UNKNOWN becomes the pass of the first. */
static bool has_all(struct gt_tally *tally, const struct gt_bound_metric *metric,
		    const struct gt_launch *launch, int64_t *pass)
{
	for (size_t i = 0; i < tally->input_count; i++) {
		if (metric->bindings[i].kind != GT_BIND_COUNTER)
			continue;

		const struct gt_reading *reading =
			find_reading(&tally->sums[i], launch, metric->bindings[i].counter, *pass);

		if (!reading)
			return false;
		*pass = reading->pass;
	}
	return true;
}

/* A pass that has all the counters, or GT_UNKNOWN. */
static int64_t whole_pass(struct gt_tally *tally, const struct gt_bound_metric *metric,
			  const struct gt_launch *launch)
{
	int64_t likely = GT_UNKNOWN;

	if (has_all(tally, metric, launch, &likely))
		return likely;
	for (size_t i = 0; i < launch->reading_count && likely != GT_UNKNOWN; i++) {
		int64_t pass = launch->readings[i].pass;

		if ((!i || pass != launch->readings[i - 1].pass) &&
		    has_all(tally, metric, launch, &pass))
			return pass;
	}
	return GT_UNKNOWN;
}

static struct gt_vector vector_of(const struct gt_reading *reading)
{
	struct gt_vector vector = gt_vector_make(reading ? reading->instance_count : 0);

	vector.single = reading ? reading->value : 0;
	for (size_t i = 0; vector.count > 1 && i < vector.count; i++)
		vector.items[i] = reading->instances[i];
	return vector;
}

static struct gt_vector read_input(struct sum *sum, const struct gt_bound_metric *metric,
				   const struct gt_binding *binding, const struct gt_kernel *kernel,
				   const struct gt_launch *launch, int64_t pass)
{
	const struct gt_reading *own_time = NULL;

	if (binding->kind == GT_BIND_COUNTER)
		return vector_of(find_reading(sum, launch, binding->counter, pass));
	/* Counts from several passes go with the time that the row shows. */
	if (binding->kind == GT_BIND_TIME && metric->counter_count && pass != GT_UNKNOWN &&
	    metric->time_counter != SIZE_MAX)
		own_time = find_reading(sum, launch, metric->time_counter, pass);
	if (own_time)
		return vector_of(own_time);

	gt_number value = gt_binding_value(
		binding, kernel,
		launch->duration_ns == GT_UNKNOWN ? NAN : (gt_number)launch->duration_ns);

	return (struct gt_vector){.count = !isnan(value), .single = value};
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

static void add_time(struct gt_tally *tally, const struct gt_launch *launch)
{
	if (gt_launch_stored_ns(launch) == GT_UNKNOWN)
		return;
	tally->ns += (double)gt_launch_stored_ns(launch);
	tally->timed++;
}

static void clear_sums(struct gt_tally *tally)
{
	tally->ns = tally->timed = 0;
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

/* Most metrics of an imported file are one counter. False, with nothing added, for any other. */
static bool add_bare_counter(struct gt_tally *tally, const struct gt_bound_metric *metric,
			     const struct gt_launch *launch)
{
	struct sum *sum = &tally->sums[0];
	const struct gt_reading *reading =
		find_reading(sum, launch, metric->bindings[0].counter, GT_UNKNOWN);

	if (!reading || reading->instance_count > 1 || !isfinite(reading->value))
		return false;
	if (reading->value < tally->min)
		tally->min = reading->value;
	if (reading->value > tally->max)
		tally->max = reading->value;
	tally->total = sum->vector.single += reading->value;
	tally->whole = tally->defined = ++sum->launches;
	add_time(tally, launch);
	return true;
}

static bool holds_bare_counter(const struct gt_tally *tally, const struct gt_bound_metric *metric)
{
	const struct gt_node *node = metric->formula.root;

	while (node && node->kind == GT_NODE_REDUCE)
		node = node->left;
	return node && node->kind == GT_NODE_INPUT && tally->input_count == 1 &&
	       metric->bindings[0].kind == GT_BIND_COUNTER && tally->sums[0].vector.count == 1 &&
	       tally->whole && tally->defined == tally->whole &&
	       tally->total == tally->sums[0].vector.single;
}

static struct gt_tally *make(struct gt_tally **own, size_t input_count)
{
	if (!*own) {
		*own = gt_alloc(1, sizeof(**own) + input_count * sizeof(struct sum));
		(*own)->input_count = input_count;
	}
	return *own;
}

static void add(struct gt_tally **own, const struct gt_bound_metric *metric,
		const struct gt_kernel *kernel, const struct gt_launch *launch)
{
	size_t count = metric->formula.inputs.count;
	struct gt_vector *inputs = metric->inputs;
	struct gt_tally *tally = *own;

	if (tally && tally->is_bare && add_bare_counter(tally, metric, launch))
		return;
	if (metric->why_absent || metric->formula.unsupported ||
	    (metric->counter_count ? !launch->reading_count : launch->flags & GT_LAUNCH_REPEAT))
		return;
	tally = make(own, count);

	int64_t pass = whole_pass(tally, metric, launch);
	bool whole = pass != GT_UNKNOWN || !metric->counter_count, has_any = !metric->counter_count;

	for (size_t i = 0; i < count; i++) {
		inputs[i] = read_input(&tally->sums[i], metric, &metric->bindings[i], kernel,
				       launch, pass);
		whole = whole && inputs[i].count;
		has_any |= inputs[i].count && metric->bindings[i].kind == GT_BIND_COUNTER;
	}
	if (whole)
		add_whole(tally, gt_formula_evaluate(&metric->formula, inputs), 1 + launch->copies);

	bool is_taken = whole || (has_any && !tally->whole);

	if (is_taken)
		add_time(tally, launch);
	for (size_t i = 0; i < count; i++) {
		if (is_taken)
			add_to_sum(&tally->sums[i], &inputs[i], 1 + launch->copies);
		gt_vector_free(&inputs[i]);
	}
	tally->is_bare = holds_bare_counter(tally, metric);
}

void gt_tally_add(struct gt_tally **own, const struct gt_bound_metric *metric,
		  const struct gt_kernel *kernel, const struct gt_launch *launch)
{
	size_t count = metric->why_absent || metric->formula.unsupported
			       ? 0
			       : metric->formula.inputs.count;
	const char *why = NULL;

	for (size_t i = 0; launch->doubted && !why && i < count; i++)
		if (metric->bindings[i].kind == GT_BIND_COUNTER)
			why = gt_why_doubted(launch->doubted, metric->bindings[i].counter);
	if (why && !make(own, count)->why_aside)
		(*own)->why_aside = why;
	add(why ? &(*own)->aside : own, metric, kernel, launch);
}

static gt_number evaluate_means(const struct gt_tally *tally, const struct gt_bound_metric *metric)
{
	struct gt_vector *means = metric->inputs;

	for (size_t i = 0; i < tally->input_count; i++) {
		const struct sum *sum = &tally->sums[i];

		means[i] = gt_vector_make(sum->vector.count);
		for (size_t item = 0; item < means[i].count; item++)
			gt_vector_items(&means[i])[item] =
				gt_vector_at(&sum->vector, item) / (gt_number)sum->launches;
	}

	gt_number value = gt_formula_evaluate(&metric->formula, means);

	for (size_t i = 0; i < tally->input_count; i++)
		gt_vector_free(&means[i]);
	return value;
}

static bool varies(const struct gt_tally *tally, const struct gt_bound_metric *metric)
{
	gt_number span = tally->max - tally->min;

	if (!metric->counter_count)
		return false;
	if (gt_same(metric->unit, "percent"))
		return span > VARYING_POINTS;
	return span > VARYING_SHARE * fabsl(tally->max) &&
	       (metric->formula.ratio || span >= SMALLEST_VARYING_COUNT);
}

bool gt_tally_value(const struct gt_tally *tally, const struct gt_bound_metric *metric,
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
	if (metric->formula.state > value->state) {
		value->state = metric->formula.state;
		value->why = metric->formula.why_state;
	}
	if (tally->whole && !metric->formula.ratio) {
		value->counted_sum = tally->defined == tally->whole ? tally->total : NAN;
		value->value = value->counted_sum / (gt_number)tally->whole;
	} else {
		value->value = evaluate_means(tally, metric);
	}
	if (isnan(value->value)) {
		value->state = GT_UNDEFINED;
		value->why = "its denominator is zero";
	} else if (tally->defined) {
		value->min = tally->min;
		value->max = tally->max;
		value->varies = varies(tally, metric);
	}
	return true;
}

double gt_tally_ns(const struct gt_tally *tally)
{
	return tally->ns ? tally->ns / tally->timed : NAN;
}

bool gt_tally_doubted(const struct gt_tally *tally, const struct gt_bound_metric *metric,
		      struct gt_value *value)
{
	if (!tally || !gt_tally_value(tally->aside, metric, value))
		return false;
	value->state = GT_SUSPECT;
	value->why = tally->why_aside;
	return true;
}

static void add_scaled(struct sum *sum, const struct sum *other, gt_number factor)
{
	if (!other->launches)
		return;
	if (!sum->launches)
		sum->vector = gt_vector_make(other->vector.count);
	sum->launches += other->launches;
	for (size_t i = 0; i < sum->vector.count; i++)
		gt_vector_items(&sum->vector)[i] +=
			sum->vector.count == other->vector.count
				? gt_vector_at(&other->vector, i) * factor
				: NAN;
}

void gt_tally_merge(struct gt_tally **into, const struct gt_tally *other)
{
	struct gt_tally *tally = other ? make(into, other->input_count) : NULL;

	if (tally && other->aside) {
		gt_tally_merge(&tally->aside, other->aside);
		tally->why_aside = gt_or(tally->why_aside, other->why_aside);
	}
	if (!tally || (tally->whole && !other->whole))
		return;
	if (other->whole && !tally->whole)
		clear_sums(tally);
	if (other->defined && (!tally->defined || other->min < tally->min))
		tally->min = other->min;
	if (other->defined && (!tally->defined || other->max > tally->max))
		tally->max = other->max;
	tally->whole += other->whole;
	tally->defined += other->defined;
	tally->total += other->total;
	tally->ns += other->ns;
	tally->timed += other->timed;
	for (size_t i = 0; i < tally->input_count; i++)
		add_scaled(&tally->sums[i], &other->sums[i], 1);
}

void gt_tally_blend(struct gt_tally **into, const struct gt_tally *other, gt_number weight)
{
	struct gt_tally *tally = make(into, other->input_count);

	for (size_t i = 0; i < tally->input_count; i++)
		add_scaled(&tally->sums[i], &other->sums[i],
			   weight / (gt_number)other->sums[i].launches);
}

gt_number gt_tally_blended(struct gt_tally *blend, const struct gt_bound_metric *metric,
			   gt_number weight)
{
	for (struct sum *sum = blend->sums; sum < blend->sums + blend->input_count; sum++) {
		sum->launches = 1;
		for (size_t i = 0; i < sum->vector.count; i++)
			gt_vector_items(&sum->vector)[i] /= weight;
	}
	return evaluate_means(blend, metric);
}

void gt_tally_free(struct gt_tally *tally)
{
	if (!tally)
		return;
	clear_sums(tally);
	gt_tally_free(tally->aside);
	free(tally);
}
