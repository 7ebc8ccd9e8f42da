/* Short names for kernels that are shown together, so that no two read the same. */
#ifndef GT_BASE_BRIEF_NAMES_H
#define GT_BASE_BRIEF_NAMES_H

#include "base/interner.h"
#include "base/text.h"

/* Zeroed memory is empty. Intern the demangled names, and then settle. */
struct gt_brief_names {
	struct gt_interner names;
	struct gt_strings briefs; /* one for each name */
};

/* Names that would read the same get the words that tell them apart: "cudnn_gen..kernel [bprop]".
 */
void gt_brief_names_settle(struct gt_brief_names *set, size_t columns);
/* A name that was not there at the settling stays as it is. */
const char *gt_brief_name(struct gt_brief_names *set, const char *name);
void gt_brief_names_free(struct gt_brief_names *set);

#endif
