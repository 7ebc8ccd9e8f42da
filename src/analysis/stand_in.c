#include "analysis/stand_in.h"

#include <math.h>

#include "analysis/slowdown.h"
#include "base/shared/time_class.h"

/* Ratios of times. Within the first, launches are alike. */
#define ALIKE 1.5
#define FAR 2.5
/* Points must be this far apart to show how the value follows the time. */
#define LEAST_SPAN 1.15
/* Points this close, with unlike values, are a part of work that grows steadily. */
#define NEIGHBOURS 2.0
/* A value that stays the same at two lengths does so up to this much beyond them. */
#define REACH_OF_CONSTANT 4.0
#define SAME_VALUE 0.01
/* A value follows the time by a power of this at most: caches hold less of more work. */
#define STEEPEST 1.3

static double ratio_of(double ns, double other_ns)
{
	return (ns + GT_JITTER_NS) / (other_ns + GT_JITTER_NS);
}

/* At least 1. */
static double distance(double ns, const struct gt_point *point)
{
	if (isnan(ns) || isnan(point->ns))
		return 1;
	return ns > point->ns ? ratio_of(ns, point->ns)
			      : ratio_of(fmax(ns, point->ns - GT_COUNTING_NS), ns);
}

/* A cold launch serves only where no other is alike. Of equals, the closest in time wins. */
static double cost_of(double ns, const struct gt_point *point)
{
	double closeness = fabs(log(ratio_of(ns, point->ns)));

	return distance(ns, point) * (point->cold || point->rough ? ALIKE : 1) +
	       (isnan(closeness) ? 0 : closeness / 100);
}

size_t gt_nearest_point(const struct gt_point *points, size_t count, double ns)
{
	size_t best = 0;

	for (size_t i = 1; i < count; i++)
		if (cost_of(ns, &points[i]) < cost_of(ns, &points[best]))
			best = i;
	return best;
}

/* The nearest other point, on the side of `ns` if there is one there. Or NULL. */
static const struct gt_point *partner_of(const struct gt_point *points, size_t count,
					 const struct gt_point *own, double ns)
{
	const struct gt_point *best = NULL;
	double least = INFINITY;

	for (const struct gt_point *other = points; other < points + count; other++) {
		double span = log(ratio_of(other->ns, own->ns));
		double cost = fabs(span) +
			      ((span > 0) == (ns > own->ns) ? 0 : log(NEIGHBOURS * FAR)) +
			      other->rough * log(ALIKE);

		if (!other->cold && fabs(span) >= log(LEAST_SPAN) && cost < least) {
			least = cost;
			best = other;
		}
	}
	return best;
}

static double power_between(const struct gt_point *a, const struct gt_point *b)
{
	if (!(a->value > 0 && b->value > 0))
		return a->value == b->value ? 0 : 1;
	return fmin(fmax(log(b->value / a->value) / log((b->ns + 1) / (a->ns + 1)), 0), STEEPEST);
}

struct gt_stand_in gt_stand_in(const struct gt_point *points, size_t count, size_t position,
			       double ns)
{
	const struct gt_point *own = &points[position];
	const struct gt_stand_in as_it_is = {.factor = 1, .alike = true};

	if (isnan(ns) || isnan(own->ns))
		return as_it_is;

	const struct gt_point *other = partner_of(points, count, own, ns);
	double apart = distance(ns, own), longer = (ns + 1) / (own->ns + 1);
	double span = other ? exp(fabs(log(ratio_of(other->ns, own->ns)))) : 0;
	bool is_between = other && (ns - own->ns) * (other->ns - ns) > 0;
	bool is_constant = other && !other->rough &&
			   fabs(other->value - own->value) <= SAME_VALUE * fabs(own->value);

	if (is_constant && (is_between || apart <= REACH_OF_CONSTANT))
		return as_it_is;
	if (apart <= ALIKE && (!other || span > NEIGHBOURS || own->cold || own->rough))
		return as_it_is;

	bool knows_power = other && !is_constant && (is_between || apart <= span * FAR);
	double factor = pow(longer, knows_power ? power_between(own, other) : 1);

	if (apart <= ALIKE)
		return (struct gt_stand_in){factor, fabs(factor - 1) / 2,
					    .alike = fabs(factor - 1) < SAME_VALUE};
	/* The value may not follow the time at all, or may do so more steeply. */
	return (struct gt_stand_in){
		.factor = factor,
		.doubt = knows_power ? fabs(factor - 1) / 2
				     : fmax(fabs(factor - 1), fabs(pow(longer, STEEPEST) - factor)),
		.far = ns > own->ns && apart > FAR && !is_between};
}
