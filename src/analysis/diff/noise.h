/*
 * How far a value would move if its run were repeated. The launches of one run share its clocks,
 * its memory layout and its neighbours, so their spread alone would say too little.
 */
#ifndef GT_ANALYSIS_DIFF_NOISE_H
#define GT_ANALYSIS_DIFF_NOISE_H

#include "analysis/value.h"

#define GT_BATCHES 10

struct gt_uncertain {
	gt_number value;
	double variance; /* NAN when nothing shows it */
	double freedom;  /* the degrees of freedom behind the variance */
};

/* One row's durations, as sums over stretches of the run. Zeroed memory is empty. */
struct gt_batches {
	struct gt_batch {
		double count, mean, squares;
	} items[GT_BATCHES];
};

/* `position` counts the launches from 0, in the order of their submission. */
void gt_batches_add(struct gt_batches *batches, int64_t position, int64_t total, double value);
struct gt_uncertain gt_estimate_time(const struct gt_batches *batches);
/* For a file that gives only a mean, and perhaps extremes. */
struct gt_uncertain gt_estimate_summary(const struct gt_times *times);
/* `repeatable` is for a count that the program alone decides, such as its waves. */
struct gt_uncertain gt_estimate_count(const struct gt_value *value, bool repeatable);

/* The launches that are far slower than the usual one. Zeroed memory is none. */
struct gt_strays {
	double count, sum, squares;
};

/* The variance of a mean over `launches`, of which these strays came by chance. */
struct gt_uncertain gt_estimate_with_strays(struct gt_uncertain steady,
					    const struct gt_strays *strays, double launches);
/* For so many launches. How many there were is certain, so one with no spread is given a wide one.
 */
struct gt_uncertain gt_estimate_launches(struct gt_uncertain one, int64_t launches);
/* `sum` may start as zeroed memory. */
void gt_estimate_add(struct gt_uncertain *sum, const struct gt_uncertain *part);
/* For a sum of times, whose parts drift together from one run to the next. */
void gt_add_shared_drift(struct gt_uncertain *sum, size_t runs);
/* The most that other work or a timer's grain can add to one launch, in this unit. */
double gt_noise_floor(const char *unit);

/* Several runs, each estimated by itself. Zeroed memory is none. */
struct gt_repeats {
	gt_number first;
	double steps, squares; /* from the first, so that equal values have exactly that mean */
	double variances, freedom;
	uint32_t count, with_variance;
};

void gt_repeats_add(struct gt_repeats *repeats, struct gt_uncertain run);
/* Their mean. */
struct gt_uncertain gt_estimate_repeats(const struct gt_repeats *repeats);

/* Student's t for two tails. Start with {.alpha = ...}. */
struct gt_quantiles {
	double alpha, known[64];
};

/* The difference that noise alone exceeds with the chance `alpha`. NAN when it is not known. */
double gt_noise_margin(struct gt_quantiles *quantiles, const struct gt_uncertain *a,
		       const struct gt_uncertain *b);

#endif
