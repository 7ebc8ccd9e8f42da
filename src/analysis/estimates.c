#include "analysis/estimates.h"

#include <math.h>

#include "base/map.h"
#include "run/samples.h"

/* Standard deviations in the bound for some launches of a kernel, as against all of them. */
#define SPREADS 2.5
/* In points. The two sides of a rate near 0 may both be noise. */
#define LEAST_MARGIN_OF_PERCENT 0.5

struct gt_estimates {
	const struct gt_run *run;
	GT_ARRAY(struct gt_estimate) all;
	struct gt_map *positions; /* by kernel and counter */
};

/* Weighted sums over the members, for each input of a metric. */
struct blend {
	struct gt_vector *inputs;
	gt_number *margins, *weights;
	double seen;
};

/* A merged run has one from each part. Totals of counts add up, and all else is averaged. */
static void pool(struct gt_estimate *into, const struct gt_estimate *other, bool ratio)
{
	double theirs = ratio && other->ns ? other->ns / (into->ns + other->ns)
					   : other->launches / (into->launches + other->launches);
	double ours = 1 - theirs, apart = fabs(into->value - other->value);

	if (into->kernel == GT_UNKNOWN && !ratio)
		ours = theirs = 1;
	into->value = ours * into->value + theirs * other->value;
	into->margin = ours * into->margin + theirs * other->margin;
	into->ns += other->ns;
	if (into->kernel == GT_UNKNOWN)
		return;
	into->spread = fmax(into->spread, other->spread) + apart;
	into->seen += other->seen;
	into->launches += other->launches;
}

static void take(void *context, const struct gt_estimate *estimate)
{
	struct gt_estimates *estimates = context;
	const int64_t key[] = {estimate->kernel, (int64_t)estimate->counter};
	ptrdiff_t known =
		gt_map_claim(&estimates->positions, key, sizeof(key), estimates->all.count);

	if (known < 0)
		*GT_PUSH(estimates->all) = *estimate;
	else
		pool(&estimates->all.items[known], estimate,
		     estimates->run->counters.items[estimate->counter].ratio);
}

int gt_estimates_open(struct gt_estimates **estimates, struct gt_runfile *file)
{
	*estimates = gt_alloc(1, sizeof(**estimates));
	(*estimates)->run = &file->run;

	int failed = gt_estimates_read(file, take, *estimates);

	if (failed || !(*estimates)->all.count) {
		gt_estimates_close(*estimates);
		*estimates = NULL;
	}
	return failed;
}

void gt_estimates_close(struct gt_estimates *estimates)
{
	if (!estimates)
		return;
	gt_map_free(&estimates->positions, NULL);
	free(estimates->all.items);
	free(estimates);
}

static const struct gt_estimate *find(const struct gt_estimates *estimates, int64_t kernel,
				      size_t counter)
{
	const int64_t key[] = {kernel, (int64_t)counter};
	ptrdiff_t position = gt_map_position(estimates->positions, key, sizeof(key));

	return position < 0 ? NULL : &estimates->all.items[position];
}

/* Of the estimates that the metric needs, the one that rests on least. NULL if one is missing. */
static const struct gt_estimate *weakest(const struct gt_estimates *estimates, int64_t kernel,
					 const struct gt_bound_metric *metric)
{
	const struct gt_estimate *found = NULL;

	for (size_t i = 0; i < metric->formula.inputs.count; i++) {
		if (metric->bindings[i].kind != GT_BIND_COUNTER)
			continue;

		const struct gt_estimate *estimate =
			find(estimates, kernel, metric->bindings[i].counter);

		if (!estimate)
			return NULL;
		if (!found || estimate->seen < found->seen)
			found = estimate;
	}
	return found;
}

static void blend_in(struct blend *blend, const struct gt_estimates *estimates,
		     const struct gt_member *member, const struct gt_bound_metric *metric)
{
	const struct gt_run *run = estimates->run;
	const struct gt_estimate *basis = weakest(estimates, member->kernel, metric);
	const struct gt_kernel *kernel =
		member->kernel < 0 ? NULL : &run->kernels.items[member->kernel];

	if (!basis)
		return;

	double part = fmin(1, member->launches / basis->launches), ns = basis->ns / basis->launches;

	blend->seen += basis->seen * part;
	for (size_t i = 0; i < metric->formula.inputs.count; i++) {
		const struct gt_binding *binding = &metric->bindings[i];
		const struct gt_estimate *own =
			binding->kind == GT_BIND_COUNTER
				? find(estimates, member->kernel, binding->counter)
				: NULL;
		double weight = member->launches *
				(own && run->counters.items[own->counter].ratio ? ns : 1);

		blend->weights[i] += weight;
		blend->inputs[i].single +=
			weight * (own ? own->value : gt_binding_value(binding, kernel, ns));
		/* Launches that are picked by process or range may differ all in one way. */
		if (own)
			blend->margins[i] +=
				weight * (own->margin + SPREADS * own->spread * (1 - part));
	}
}

/* How far the value moves when each input moves by its margin. A ratio's sides tend to cancel. */
static gt_number propagate(const struct blend *blend, const struct gt_bound_metric *metric,
			   gt_number value)
{
	gt_number margin = 0;

	for (size_t i = 0; i < metric->formula.inputs.count; i++) {
		gt_number *input = &blend->inputs[i].single, middle = *input, moved = 0;

		for (int side = -1; side <= 1; side += 2) {
			*input = fmaxl(middle + side * blend->margins[i], middle / 100);
			moved = fmaxl(moved,
				      fabsl(gt_formula_evaluate(&metric->formula, blend->inputs) -
					    value));
		}
		*input = middle;
		margin = metric->formula.ratio ? hypotl(margin, moved) : margin + moved;
	}
	return margin;
}

static void conclude(struct blend *blend, const struct gt_bound_metric *metric,
		     struct gt_value *value)
{
	for (size_t i = 0; i < metric->formula.inputs.count; i++) {
		blend->inputs[i] = (struct gt_vector){
			.count = 1, .single = blend->inputs[i].single / blend->weights[i]};
		blend->margins[i] /= blend->weights[i];
	}
	value->counted = (int64_t)fmin(ceil(blend->seen), 1e18);
	value->value = gt_formula_evaluate(&metric->formula, blend->inputs);
	value->state = isnan(value->value) ? GT_UNDEFINED : GT_ESTIMATED;
	value->why = isnan(value->value) ? "its denominator is zero" : "shared out from samples";
	if (isnan(value->value))
		return;
	value->margin = propagate(blend, metric, value->value);
	if (gt_same(metric->unit, "percent")) {
		if (value->value > 100 && value->value - value->margin <= 100)
			value->value = 100;
		value->margin = fminl(fmaxl(value->margin, LEAST_MARGIN_OF_PERCENT),
				      fmaxl(value->value, 100 - value->value));
	}
	if (!metric->formula.ratio) {
		value->value = roundl(value->value);
		value->margin = ceill(value->margin);
		value->counted_sum = value->value * (gt_number)value->counted;
	}
	value->error = value->value ? value->margin / fabsl(value->value) : NAN;
}

static bool estimate(const struct gt_estimates *estimates, const struct gt_member *members,
		     size_t count, const struct gt_bound_metric *metric, struct gt_value *value)
{
	size_t inputs = metric->formula.inputs.count;

	if (metric->why_absent || metric->formula.unsupported)
		return false;

	struct blend blend = {gt_alloc(inputs, sizeof(struct gt_vector)),
			      gt_alloc(inputs, sizeof(gt_number)),
			      gt_alloc(inputs, sizeof(gt_number)), 0};

	for (size_t i = 0; i < count; i++)
		blend_in(&blend, estimates, &members[i], metric);
	if (blend.seen)
		conclude(&blend, metric, value);
	free(blend.inputs);
	free(blend.margins);
	free(blend.weights);
	return blend.seen != 0;
}

bool gt_estimate_value(const struct gt_estimates *estimates, const struct gt_members *members,
		       const struct gt_bound_metric *metric, struct gt_value *value)
{
	return estimates && estimate(estimates, members->items, members->count, metric, value);
}

bool gt_estimate_total(const struct gt_estimates *estimates, const struct gt_bound_metric *metric,
		       struct gt_value *value)
{
	*value = (struct gt_value){.unit = metric->unit};
	return estimates &&
	       estimate(estimates, &(struct gt_member){GT_UNKNOWN, 1, false}, 1, metric, value) &&
	       value->state == GT_ESTIMATED;
}
