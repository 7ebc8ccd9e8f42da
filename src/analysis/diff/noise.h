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
/* The mean of several runs, each estimated by itself. */
struct gt_uncertain gt_estimate_runs(const struct gt_uncertain *runs, size_t count);

/* Student's t for two tails. Start with {.alpha = ...}. */
struct gt_quantiles {
	double alpha, known[64];
};

/* The difference that noise alone exceeds with the chance `alpha`. NAN when it is not known. */
double gt_noise_margin(struct gt_quantiles *quantiles, const struct gt_uncertain *a,
		       const struct gt_uncertain *b);

#endif
