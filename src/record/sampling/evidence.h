/* What the windows have shown of one kernel, and the estimate with its bound that follows. */
#ifndef GT_RECORD_SAMPLING_EVIDENCE_H
#define GT_RECORD_SAMPLING_EVIDENCE_H

#include <stdbool.h>
#include <stddef.h>

/* Of any value. Counters made for sampling round, and a sample's edges are not sharp. */
#define GT_LEAST_MARGIN 0.005

/* The part of one launch that lies in one window. */
struct gt_piece {
	double fraction, ns;
	double *values;
	/* How much of each value may belong to a neighbour: in any one launch, and in all alike. */
	double *chance, *bias;
};

/* All launches of the kernel, sampled or not. */
struct gt_population {
	double launches, ns, ns_squares;
};

void gt_population_add(struct gt_population *all, double ns);

/* For one launch. The truth is within `margin` of the mean; `spread` is how launches differ. */
struct gt_guess {
	double mean, margin, spread;
	bool exact; /* every launch had its samples to itself */
};

/* A measure by which to choose between sets of guesses for the same counters. */
double gt_guess_doubt(const struct gt_guess *guesses, size_t count);

struct gt_evidence;

/* A NULL one is empty, and is made by its first piece. Release it with free(). */
void gt_evidence_add(struct gt_evidence **evidence, size_t width, const struct gt_piece *piece);
/* The launches' worth that was seen. */
double gt_evidence_launches(const struct gt_evidence *evidence);
double gt_evidence_sum(const struct gt_evidence *evidence, size_t counter);
/* Makes exact the guesses for counters of which no part of any launch was missed or disputed. */
void gt_evidence_settle(const struct gt_evidence *evidence, const struct gt_population *all,
			struct gt_guess *guesses);
/*
 * Fills a guess for each counter from the one of `count` bodies of evidence that gives the
 * tightest, so that a ratio's two sides come from the same launches. NULL if all are empty.
 */
const struct gt_evidence *gt_evidence_guess(struct gt_evidence *const *bodies, size_t count,
					    const struct gt_population *all,
					    struct gt_guess *guesses);

#endif
