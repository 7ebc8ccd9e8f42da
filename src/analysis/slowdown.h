/*
 * How much longer a kernel takes while it is counted. Counted launches stand in for others by their
 * times, so that must be taken off first.
 */
#ifndef GT_ANALYSIS_SLOWDOWN_H
#define GT_ANALYSIS_SLOWDOWN_H

#include "run/runfile.h"

/* Running alone makes any launch longer by up to this much, which is no slowdown. */
#define GT_COUNTING_NS 8000

/* Zeroed memory is none. */
struct gt_slowdown {
	double share;   /* of a counted launch's time */
	double most_ns; /* that it is known to come to */
};

/* One for each kernel, or NULL where no kernel shows any. The caller frees it. */
int gt_slowdowns_find(struct gt_slowdown **slowdowns, struct gt_runfile *file);
/* How long a counted launch that took `ns` would have taken if it had run free. */
double gt_ns_if_free(struct gt_slowdown slowdown, double ns);

#endif
