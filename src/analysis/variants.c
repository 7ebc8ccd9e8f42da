#include "analysis/variants.h"

#include <math.h>

/* Neighbours whose mean lengths differ by less are one variant. */
#define LEAST_RATIO 1.7
/* A variant has this share of the launches, or this of the time. Less is a few strays. */
#define LEAST_LAUNCHES 0.03
#define LEAST_TIME 0.05
/* One launch alone is often a cold or stalled one, so it must stand out more. */
#define LEAST_TIME_OF_ONE 0.2
#define LEAST_RATIO_OF_ONE 4

/* `size` is a length with its jitter, and `load` the sum of the lengths. */
struct cluster {
	int last_class;
	double launches, size, load;
};

struct clusters {
	struct cluster items[GT_TIME_CLASS_COUNT];
	size_t count;
	double launches, load;
};

static struct clusters by_class(const struct gt_strata *strata)
{
	struct clusters all = {0};

	GT_EACH(stratum, *strata) {
		double ns = gt_stratum_ns(stratum), launches = (double)stratum->launches;

		if (stratum->class == GT_NO_CLASS)
			continue;
		/* With no time, its class is that of its work. */
		if (isnan(ns))
			ns = GT_JITTER_NS * (exp2(stratum->class / 2.0) - 0.8);
		all.items[stratum->class].launches += launches;
		all.items[stratum->class].load += launches * ns;
		all.launches += launches;
		all.load += launches * ns;
	}
	for (int class = 0; class < GT_TIME_CLASS_COUNT; class ++) {
		const struct cluster one = all.items[class];

		if (one.launches)
			all.items[all.count++] =
				(struct cluster){class, one.launches,
						 one.load / one.launches + GT_JITTER_NS, one.load};
	}
	return all;
}

static bool stands_alone(const struct clusters *all, const struct cluster *one, double ratio)
{
	if (one->launches == 1)
		return ratio >= LEAST_RATIO_OF_ONE && (one->load >= LEAST_TIME_OF_ONE * all->load ||
						       all->launches * LEAST_TIME_OF_ONE <= 1);
	return one->launches >= LEAST_LAUNCHES * all->launches ||
	       one->load >= LEAST_TIME * all->load;
}

/* Joins the closest two that should be one. False if there are none. */
static bool join_closest(struct clusters *all)
{
	struct cluster *best = NULL;

	for (struct cluster *one = all->items; one + 1 < all->items + all->count; one++) {
		double ratio = one[1].size / one->size;

		if ((all->count > GT_MOST_VARIANTS || ratio < LEAST_RATIO ||
		     !stands_alone(all, one, ratio) || !stands_alone(all, one + 1, ratio)) &&
		    (!best || ratio < best[1].size / best->size))
			best = one;
	}
	if (!best)
		return false;
	/* Strays do not move the cluster that takes them in. */
	best->size = exp((best->launches * log(best->size) + best[1].launches * log(best[1].size)) /
			 (best->launches + best[1].launches));
	best->launches += best[1].launches;
	best->load += best[1].load;
	best->last_class = best[1].last_class;
	all->count--;
	memmove(best + 1, best + 2, (size_t)(all->items + all->count - best - 1) * sizeof(*best));
	return true;
}

struct gt_variants gt_variants_find(const struct gt_strata *strata)
{
	struct gt_variants variants = {.count = 1};

	if (strata->count < 2)
		return variants;

	struct clusters all = by_class(strata);
	int class = 0;

	while (join_closest(&all))
		;
	for (size_t i = 0; i < all.count; i++) {
		uint8_t place = 0;

		for (size_t other = 0; other < all.count; other++)
			place += all.items[other].load > all.items[i].load ||
				 (other < i && all.items[other].load == all.items[i].load);
		while (class <= all.items[i].last_class)
			variants.of_class[class ++] = place;
	}
	variants.count = all.count ? all.count : 1;
	return variants;
}

struct gt_strata gt_variant_strata(const struct gt_variants *variants,
				   const struct gt_strata *strata, size_t variant)
{
	struct gt_strata own = {0};

	GT_EACH(stratum, *strata)
		if (variants->of_class[stratum->class] == variant)
			*GT_PUSH(own) = *stratum;
	return own;
}
