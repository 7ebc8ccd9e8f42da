/* A row's variants: its launches in a few sets that took clearly unlike times, or did unlike work.
 */
#ifndef GT_ANALYSIS_VARIANTS_H
#define GT_ANALYSIS_VARIANTS_H

#include "analysis/strata.h"

#define GT_MOST_VARIANTS 6

struct gt_variants {
	size_t count;
	/* By class. Variants are numbered from the one with the most time, or work. */
	uint8_t of_class[GT_NO_CLASS + 1];
};

/* A row whose launches are all alike has one. */
struct gt_variants gt_variants_find(const struct gt_strata *strata);
/* Copies of the strata of one variant, which borrow their tallies. The caller frees the items. */
struct gt_strata gt_variant_strata(const struct gt_variants *variants,
				   const struct gt_strata *strata, size_t variant);

#endif
