#include "analysis/estimates.h"

#include <math.h>

#include "analysis/stand_in.h"
#include "analysis/weighing.h"
#include "base/map.h"
#include "run/samples.h"

/* Standard deviations in the bound for some launches of a kernel, as against all of them. */
#define SPREADS 2.5
/* In points. The two sides of a rate near 0 may both be noise. */
#define LEAST_MARGIN_OF_PERCENT 0.5
#define ROUGH 0.25
/* Launches of another class may do other work, by this share for each factor of e in time. */
#define DOUBT_OF_BORROWING 0.15

/* A kernel's estimates of one counter, in the order of their classes. */
struct curve {
	GT_ARRAY(struct gt_estimate) estimates;
	GT_ARRAY(struct gt_point) points;
};

struct gt_estimates {
	const struct gt_run *run;
	GT_ARRAY(struct curve) curves;
	struct gt_map *positions; /* by kernel and counter */
};

/* Weighted sums over the strata, for each input of a metric. */
struct blend {
	const struct gt_estimates *estimates;
	const struct gt_bound_metric *metric;
	const struct curve *
		*curves; /* of the kernel at hand; NULL for an input that is no counter */
	struct gt_vector *inputs;
	gt_number *margins, *weights;
	double seen, ns, guessed_ns, unknown_ns, unknown_launches;
	bool inexact;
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
	into->exact &= other->exact;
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
	size_t position =
		gt_map_number(&estimates->positions, key, sizeof(key), estimates->curves.count);
	struct curve *curve = position == estimates->curves.count
				      ? GT_PUSH(estimates->curves)
				      : &estimates->curves.items[position];
	struct gt_estimate *last =
		curve->estimates.count ? &curve->estimates.items[curve->estimates.count - 1] : NULL;

	if (last && last->class == estimate->class)
		pool(last, estimate, estimates->run->counters.items[estimate->counter].ratio);
	else
		*GT_PUSH(curve->estimates) = *estimate;
}

static void plot(struct curve *curve)
{
	GT_EACH(estimate, curve->estimates)
		*GT_PUSH(curve->points) = (struct gt_point){
			estimate->class == GT_UNKNOWN ? NAN : estimate->ns / estimate->launches,
			estimate->value, .rough = estimate->margin > ROUGH * estimate->value};
}

int gt_estimates_open(struct gt_estimates **estimates, struct gt_runfile *file)
{
	*estimates = gt_alloc(1, sizeof(**estimates));
	(*estimates)->run = &file->run;

	int failed = gt_estimates_read(file, take, *estimates);

	GT_EACH(curve, (*estimates)->curves)
		plot(curve);
	if (failed || !(*estimates)->curves.count) {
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
	GT_EACH(curve, estimates->curves) {
		free(curve->estimates.items);
		free(curve->points.items);
	}
	free(estimates->curves.items);
	free(estimates);
}

/* Gives that of some input, or NULL if the kernel lacks one. */
static const struct curve *find_curves(struct blend *blend, int64_t kernel)
{
	const struct curve *any = NULL;

	for (size_t i = 0; i < blend->metric->formula.inputs.count; i++) {
		const int64_t key[] = {kernel, (int64_t)blend->metric->bindings[i].counter};
		ptrdiff_t position = gt_map_position(blend->estimates->positions, key, sizeof(key));

		if (blend->metric->bindings[i].kind != GT_BIND_COUNTER)
			continue;
		if (position < 0)
			return NULL;
		any = blend->curves[i] = &blend->estimates->curves.items[position];
	}
	return any;
}

/* What launches of a stratum get from the estimates of one class. */
struct share {
	const struct gt_estimate *from;
	double value, margin;
	bool far;
};

static struct share share_of(const struct blend *blend, const struct curve *curve, int64_t class,
			     const struct gt_stratum *stratum)
{
	double ns = gt_stratum_ns(stratum);
	size_t at = gt_nearest_point(curve->points.items, curve->points.count, ns);

	for (size_t i = 0; i < curve->estimates.count; i++)
		at = curve->estimates.items[i].class == class ? i : at;

	const struct gt_estimate *from = &curve->estimates.items[at];
	bool is_own = from->class == stratum->class || from->class == GT_UNKNOWN;
	/* Launches that are picked by process or range may differ all in one way. */
	double part = is_own ? fmin(1, (double)stratum->launches / from->launches) : 0;
	bool is_constant = blend->estimates->run->counters.items[from->counter].ratio ||
			   gt_same(blend->metric->name, "waves");
	struct gt_stand_in how = gt_stand_in(curve->points.items, curve->points.count, at,
					     part == 1 || is_constant ? NAN : ns);
	double away = is_own || isnan(ns) || gt_same(blend->metric->name, "waves")
			      ? 0
			      : fabs(log((ns + GT_JITTER_NS) /
					 (from->ns / from->launches + GT_JITTER_NS)));

	return (struct share){from, from->value * how.factor,
			      (from->margin + SPREADS * from->spread * (1 - part)) * how.factor +
				      from->value * (how.doubt + DOUBT_OF_BORROWING * away),
			      how.far};
}

/* Samples may show a rare class worse than they show its neighbour. A ratio's sides go together. */
static int64_t best_class(const struct blend *blend, const struct curve *any,
			  const struct gt_stratum *stratum)
{
	int64_t best = any->estimates.items[0].class;
	double least = INFINITY;

	for (size_t at = 0; any->estimates.count > 1 && at < any->estimates.count; at++) {
		int64_t class = any->estimates.items[at].class;
		double doubt = 0;

		for (size_t i = 0; i < blend->metric->formula.inputs.count; i++) {
			if (!blend->curves[i])
				continue;

			struct share share = share_of(blend, blend->curves[i], class, stratum);

			doubt += share.far +
				 (share.margin ? share.margin / (share.value + share.margin) : 0);
		}
		/* A class that counted nothing has no margin, and must not win by that. */
		doubt += class == stratum->class ? 0
						 : DOUBT_OF_BORROWING *
							   (double)llabs(class - stratum->class) /
							   4;
		if (doubt < least) {
			least = doubt;
			best = class;
		}
	}
	return best;
}

static void blend_in(struct blend *blend, int64_t kernel, const struct gt_stratum *stratum)
{
	const struct gt_run *run = blend->estimates->run;
	const struct curve *any = find_curves(blend, kernel);
	double launches = (double)stratum->launches, ns = gt_stratum_ns(stratum), seen = INFINITY;

	if (any && isnan(ns))
		ns = any->estimates.items->ns / any->estimates.items->launches;
	blend->ns += isnan(ns) ? 0 : launches * ns;
	if (!any) {
		blend->unknown_ns += isnan(ns) ? 0 : launches * ns;
		blend->unknown_launches += launches;
		return;
	}

	int64_t class = best_class(blend, any, stratum);
	bool far = false;

	for (size_t i = 0; i < blend->metric->formula.inputs.count; i++) {
		const struct share share =
			blend->curves[i] ? share_of(blend, blend->curves[i], class, stratum)
					 : (struct share){0};
		const struct gt_estimate *from = share.from;
		double weight =
			launches * (from && run->counters.items[from->counter].ratio ? ns : 1);

		blend->weights[i] += weight;
		blend->margins[i] += weight * share.margin;
		blend->inputs[i].single +=
			weight *
			(from ? share.value
			      : gt_binding_value(&blend->metric->bindings[i],
						 kernel < 0 ? NULL : &run->kernels.items[kernel],
						 ns));
		if (!from)
			continue;
		far |= share.far;
		blend->inexact |= !from->exact || share.margin;
		seen = fmin(seen, from->class == stratum->class || from->class == GT_UNKNOWN
					  ? from->seen * fmin(1, launches / from->launches)
					  : 0);
	}
	blend->seen += seen;
	blend->guessed_ns += far ? launches * ns : 0;
}

/* Kernels that no sample shows count at the rate of the others, or not at all, or twice. */
static void extend(struct blend *blend)
{
	double known_ns = blend->ns - blend->unknown_ns,
	       more = known_ns > 0 ? blend->unknown_ns / known_ns : 0;

	blend->inexact |= blend->unknown_launches > 0;
	for (size_t i = 0; i < blend->metric->formula.inputs.count; i++) {
		const struct gt_binding *binding = &blend->metric->bindings[i];
		bool adds_up = binding->kind == GT_BIND_TIME ||
			       (binding->kind == GT_BIND_COUNTER &&
				!blend->estimates->run->counters.items[binding->counter].ratio);

		if (binding->kind == GT_BIND_COUNTER)
			blend->margins[i] += blend->inputs[i].single * more;
		if (!adds_up)
			continue;
		blend->inputs[i].single *= 1 + more;
		blend->weights[i] += blend->unknown_launches;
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
	value->counted = (int64_t)fmin(ceil(blend->seen - 1e-6), 1e18);
	value->value = gt_formula_evaluate(&metric->formula, blend->inputs);
	value->state = isnan(value->value) ? GT_UNDEFINED : GT_ESTIMATED;
	value->why = isnan(value->value) ? "its denominator is zero"
					 : "shared out from samples of the whole device";
	if (isnan(value->value))
		return;
	if (!blend->inexact && metric->formula.state == GT_MEASURED) {
		value->state = GT_MEASURED;
		value->why = NULL;
		value->counted_sum =
			metric->formula.ratio ? NAN : value->value * (gt_number)value->counted;
		return;
	}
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

static bool estimate(const struct gt_estimates *estimates, const struct gt_strata *strata,
		     bool is_total, bool several_names, const struct gt_bound_metric *metric,
		     struct gt_value *value)
{
	size_t inputs = metric->formula.inputs.count;

	if (!estimates || metric->why_absent || metric->formula.unsupported)
		return false;

	struct blend blend = {estimates,
			      metric,
			      gt_alloc(inputs, sizeof(struct curve *)),
			      gt_alloc(inputs, sizeof(struct gt_vector)),
			      gt_alloc(inputs, sizeof(gt_number)),
			      .weights = gt_alloc(inputs, sizeof(gt_number))};

	GT_EACH(stratum, *strata)
		if (stratum->launches)
			blend_in(&blend, is_total ? GT_UNKNOWN : (int64_t)stratum->kernel, stratum);

	/* Other shapes of one kernel say more of it than other kernels do. */
	bool stands = inputs && blend.weights[0] > 0 &&
		      blend.guessed_ns + (several_names ? blend.unknown_ns : 0) <=
			      GT_MOST_GUESSED * blend.ns;

	if (stands) {
		extend(&blend);
		conclude(&blend, metric, value);
	}
	free((void *)blend.curves);
	free(blend.inputs);
	free(blend.margins);
	free(blend.weights);
	return stands;
}

bool gt_estimate_value(const struct gt_estimates *estimates, const struct gt_strata *strata,
		       bool several_names, const struct gt_bound_metric *metric,
		       struct gt_value *value)
{
	return estimate(estimates, strata, false, several_names, metric, value);
}

bool gt_estimate_total(const struct gt_estimates *estimates, const struct gt_bound_metric *metric,
		       struct gt_value *value)
{
	struct gt_stratum all = {.class = GT_NO_CLASS, .launches = 1};

	*value = gt_no_value(metric->unit);
	return estimate(estimates, &(struct gt_strata){.items = &all, .count = 1}, true, false,
			metric, value) &&
	       value->state == GT_ESTIMATED;
}
