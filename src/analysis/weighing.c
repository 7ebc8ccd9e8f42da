#include "analysis/weighing.h"

#include <math.h>

#include "analysis/stand_in.h"
#include "analysis/tally.h"

/* Passes that launches of these many classes apart were counted in still go into one ratio. */
#define POOLED_CLASSES 1
#define POOLED_WITH_COLD 4
/* Standard errors in a bound, with half the span of a few values taken as their deviation. */
#define CONFIDENCE 2.0
/* A value with a wider bound is an estimate, although launches like the rest were counted. */
#define WIDEST_MEASURED 0.1
#define WIDEST_MEASURED_POINTS 5
/* Of a value that was weighed. Launches that take as long never count quite the same. */
#define LEAST_MARGIN 0.01

/* What is known of one kernel. The arrays run side by side. */
struct points {
	GT_ARRAY(struct gt_point) at;
	GT_ARRAY(struct gt_tally *) tallies;
	GT_ARRAY(struct gt_value) values;
};

struct scales {
	const struct gt_bound_metric *metric;
	size_t position;
	struct gt_tally *blend; /* of a ratio's inputs */
	gt_number sum, weight, margin;
	gt_number least, most; /* of the values that stood in for others */
	double launches, ns, guessed_ns, unknown_launches, unknown_ns;
	bool scaled;
	struct gt_value basis; /* the most doubtful of the values that went in */
};

static const struct gt_tally *tally_of(const struct gt_stratum *stratum, size_t position)
{
	return stratum->tallies ? stratum->tallies[position] : NULL;
}

static bool value_of(const struct gt_tally *tally, const struct gt_bound_metric *metric,
		     struct gt_value *value)
{
	*value = gt_no_value(metric->unit);
	return gt_tally_value(tally, metric, value);
}

/* Takes the tally over if it gives a value. */
static bool add_point(struct points *points, const struct scales *scales, struct gt_tally **tally,
		      double ns, bool cold)
{
	struct gt_value value;

	if (!value_of(*tally, scales->metric, &value))
		return false;

	*GT_PUSH(points->at) = (struct gt_point){ns, (double)value.value, .cold = cold};
	*GT_PUSH(points->tallies) = *tally;
	*GT_PUSH(points->values) = value;
	*tally = NULL;
	return true;
}

/* Strata that have only some of the passes are pooled with their neighbours. */
static struct points find_points(const struct scales *scales, const struct gt_strata *kernel)
{
	struct points points = {0};
	struct gt_tally *pool = NULL;
	const struct gt_stratum *first = NULL;
	double first_ns = NAN;

	GT_EACH(stratum, *kernel) {
		const struct gt_tally *own = tally_of(stratum, scales->position);
		struct gt_tally *copy = NULL;

		if (!own)
			continue;

		double ns = gt_ns_if_free(stratum->slowdown, gt_tally_ns(own));

		gt_tally_merge(&copy, own);
		if (add_point(&points, scales, &copy, ns, stratum->cold))
			continue;
		gt_tally_free(copy);
		if (!pool ||
		    stratum->class - first->class >
			    (first->cold || stratum->cold ? POOLED_WITH_COLD : POOLED_CLASSES)) {
			gt_tally_free(pool);
			pool = NULL;
			first = stratum;
			first_ns = ns;
		}
		gt_tally_merge(&pool, own);
		add_point(&points, scales, &pool, stratum->cold && !isnan(first_ns) ? first_ns : ns,
			  false);
	}
	gt_tally_free(pool);
	return points;
}

static void free_points(struct points *points)
{
	GT_EACH(tally, points->tallies)
		gt_tally_free(*tally);
	free(points->at.items);
	free((void *)points->tallies.items);
	free(points->values.items);
}

static void put_on(struct scales *scales, const struct gt_tally *tally,
		   const struct gt_value *value, double launches, double factor)
{
	gt_number weight = launches * factor;

	if (scales->metric->formula.ratio)
		gt_tally_blend(&scales->blend, tally, weight);
	scales->sum += weight * value->value;
	scales->weight += weight;
	scales->launches += launches;
	if (value->state != GT_UNDEFINED && value->state > scales->basis.state) {
		scales->basis.state = value->state;
		scales->basis.why = value->why;
	}
}

/* Waves and invocations follow from the launch's shape, however long it takes. */
static bool is_set_by_shape(const struct scales *scales, const struct gt_kernel *kernel,
			    const struct gt_value *value)
{
	return gt_same(scales->metric->name, "waves") ||
	       (kernel->key.work_items[0] && value->value == gt_volume(kernel->key.work_items));
}

static void stand_in_for(struct scales *scales, const struct points *points,
			 const struct gt_kernel *kernel, double launches, double ns)
{
	size_t at = gt_nearest_point(points->at.items, points->at.count, ns);
	const struct gt_value *value = &points->values.items[at];
	struct gt_stand_in how = gt_stand_in(points->at.items, points->at.count, at,
					     is_set_by_shape(scales, kernel, value) ? NAN : ns);
	gt_number chance =
		CONFIDENCE * (value->max - value->min) / 2 / sqrtl((gt_number)value->counted);
	gt_number doubt = how.doubt;

	/* A ratio's inputs are taken to follow the time. */
	if (scales->metric->formula.ratio && !how.alike) {
		how.factor = (ns + 1) / (points->at.items[at].ns + 1);
		doubt = fmin(fabs(log(how.factor)) / 2, 1) * how.factor;
	}
	put_on(scales, points->tallies.items[at], value, launches, how.factor);
	scales->margin +=
		launches * (fmaxl(chance, 0) * how.factor + fmaxl(doubt * fabsl(value->value), 0));
	scales->guessed_ns += how.far ? launches * ns : 0;
	scales->scaled |= !how.alike;
	scales->least = fminl(scales->least, value->value);
	scales->most = fmaxl(scales->most, value->value);
}

static void weigh_kernel(struct scales *scales, const struct gt_strata *strata,
			 const struct gt_strata *basis, const struct gt_kernel *kernel)
{
	struct points points = find_points(scales, basis);

	GT_EACH(stratum, *strata) {
		const struct gt_tally *tally = tally_of(stratum, scales->position);
		double ns = gt_stratum_ns(stratum), rest = (double)stratum->launches;
		struct gt_value own;

		scales->ns += isnan(ns) ? 0 : rest * ns;
		if (value_of(tally, scales->metric, &own)) {
			double counted = fmin(rest, (double)own.counted);

			put_on(scales, tally, &own, counted, 1);
			rest -= counted;
		}
		if (rest && points.at.count) {
			stand_in_for(scales, &points, kernel, rest, ns);
		} else if (rest) {
			scales->unknown_launches += rest;
			scales->unknown_ns += isnan(ns) ? 0 : rest * ns;
		}
	}
	free_points(&points);
}

/* Kernels of which nothing is known count at the rate of the others, or not at all, or twice. */
static void extend(struct scales *scales)
{
	double known_ns = scales->ns - scales->unknown_ns;
	gt_number more = known_ns > 0 ? scales->unknown_ns / known_ns
				      : scales->unknown_launches / scales->launches;

	scales->margin += fabsl(scales->sum) * more;
	scales->launches += scales->unknown_launches;
	scales->scaled |= scales->unknown_launches > 0;
	if (!scales->metric->formula.ratio)
		scales->sum *= 1 + more;
}

static bool is_wide(const struct gt_value *value, gt_number margin)
{
	if (gt_same(value->unit, "percent"))
		return margin > WIDEST_MEASURED_POINTS;
	return margin > WIDEST_MEASURED * fabsl(value->value) && value->varies;
}

/* `value` comes with what the row's own counted launches gave, if they gave any. */
static void conclude(struct scales *scales, bool has_own, struct gt_value *value)
{
	bool is_ratio = scales->metric->formula.ratio;

	extend(scales);
	value->value = is_ratio ? gt_tally_blended(scales->blend, scales->metric, scales->weight)
				: scales->sum / scales->launches;
	value->state = scales->basis.state;
	value->why = scales->basis.why;
	if (isnan(value->value)) {
		value->state = GT_UNDEFINED;
		value->why = "its denominator is zero";
		return;
	}
	/* Sums of parts would lose the last digit of a value that is the same in all. */
	if (value->min == value->max && !scales->scaled && value->min == scales->least &&
	    scales->least == scales->most)
		value->value = value->min;

	gt_number margin = scales->margin / (is_ratio ? scales->weight : scales->launches);
	bool has_variants = scales->most - scales->least > WIDEST_MEASURED * fabsl(scales->most) &&
			    value->varies;

	if (!scales->scaled && has_own && !has_variants && !is_wide(value, margin))
		return;
	value->margin = margin + LEAST_MARGIN * fabsl(value->value);
	value->error = value->value ? value->margin / fabsl(value->value) : NAN;
	if (value->state == GT_MEASURED) {
		value->state = GT_ESTIMATED;
		value->why = "weighed from counted launches that took about as long as the rest";
	}
}

enum gt_weighed gt_weigh(const struct gt_strata *strata, const struct gt_strata *basis,
			 const struct gt_run *run, const struct gt_bound_metric *metric,
			 size_t position, struct gt_value *value)
{
	struct scales scales = {metric, position, .least = INFINITY, .most = -INFINITY};
	struct gt_tally *merged = NULL;
	int64_t launches = 0;

	GT_EACH(stratum, *strata) {
		launches += stratum->launches;
		if (strata->count > 1)
			gt_tally_merge(&merged, tally_of(stratum, position));
	}

	const struct gt_tally *whole =
		strata->count > 1 ? merged : tally_of(strata->items, position);
	struct gt_value doubted = gt_no_value(metric->unit);
	bool has_own = value_of(whole, metric, value);
	bool has_doubted = gt_tally_doubted(whole, metric, &doubted);

	gt_tally_free(merged);
	if (has_doubted && !has_own) {
		*value = doubted;
		return GT_WEIGHED;
	}
	value->varies |= has_doubted;
	/* On the host's own cores, a time says more of the load on them than of the work. */
	bool times_tell = !gt_same(gt_source_device(run, metric->source)->vendor, "software");

	if (!metric->counter_count || metric->why_absent || !times_tell ||
	    (has_own && value->counted >= launches))
		return has_own ? GT_WEIGHED : GT_NOTHING_COUNTED;
	for (size_t at = 0; at < strata->count;) {
		size_t kernel = strata->items[at].kernel;
		const struct gt_strata own = gt_strata_of_kernel(strata, kernel),
				       all = gt_strata_of_kernel(basis, kernel);

		weigh_kernel(&scales, &own, &all, &run->kernels.items[kernel]);
		at += own.count;
	}

	bool stands = scales.launches &&
		      scales.guessed_ns + scales.unknown_ns <= GT_MOST_GUESSED * scales.ns;

	if (stands)
		conclude(&scales, has_own, value);

	gt_tally_free(scales.blend);
	return stands                       ? GT_WEIGHED
	       : scales.launches || has_own ? GT_UNLIKE_COUNTED
					    : GT_NOTHING_COUNTED;
}
