/*
 * One kernel's launches, sorted by the kernel that came before each. A step often launches one
 * shape in several places, with other work in each, and windows do not see all places equally
 * often.
 */
#ifndef GT_RECORD_SAMPLING_STRATA_H
#define GT_RECORD_SAMPLING_STRATA_H

#include <stdint.h>

#include "record/sampling/evidence.h"

#define GT_MOST_STRATA 8

/* Zeroed memory has none. The last stratum takes all that find no room. */
struct gt_sites {
	size_t count, before[GT_MOST_STRATA];
	struct gt_population all[GT_MOST_STRATA];
};

/* Gives the launch's stratum. */
uint8_t gt_sites_add(struct gt_sites *strata, size_t kernel_before, double ns);
/*
 * `guesses` come from all launches pooled. They are replaced by the strata's weighted mean, unless
 * that is clearly less certain. `bodies` has one for each stratum, or NULL.
 */
void gt_sites_refine(const struct gt_sites *strata, struct gt_evidence *const *bodies, size_t width,
		     struct gt_guess *guesses);

#endif
