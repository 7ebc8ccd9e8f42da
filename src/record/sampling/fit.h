/*
 * Non-negative least squares over a stream of equations, for several right-hand sides at once.
 * It keeps the sparse normal equations alone, so its memory does not grow with the stream.
 */
#ifndef GT_RECORD_SAMPLING_FIT_H
#define GT_RECORD_SAMPLING_FIT_H

#include <stddef.h>

struct gt_fit_term {
	size_t unknown;
	double factor;
};

struct gt_fit;

struct gt_fit *gt_fit_open(size_t width);
/* Before adding equations: `sums` were counted in `size`. It sets what counts as a small value. */
void gt_fit_expect(struct gt_fit *fit, const double *sums, double size);
/*
 * Adds: the sum of the terms, whose unknowns differ, is `values`, which were counted in `size`.
 * Large values vary more, and weigh less, so that they do not drown out the small ones beside them.
 */
void gt_fit_add(struct gt_fit *fit, const struct gt_fit_term *terms, size_t count,
		const double *values, double size);
/* Improves the unknowns that were in an equation since the last call. */
void gt_fit_solve(struct gt_fit *fit);
/* The `width` values of an unknown that has been in an equation. */
const double *gt_fit_solution(const struct gt_fit *fit, size_t unknown);
/* Accepts NULL. */
void gt_fit_close(struct gt_fit *fit);

#endif
