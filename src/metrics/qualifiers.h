/* What a vendor says of how far a counter can be trusted. A set of them is a bit for each. */
#ifndef GT_METRICS_QUALIFIERS_H
#define GT_METRICS_QUALIFIERS_H

#include "base/text.h"

enum gt_qualifier {
	GT_NONDETERMINISTIC,
	GT_UNWINDOWED,
	GT_EMULATED,
	GT_APPROXIMATE,
	GT_QUALIFIER_COUNT
};

extern const char *const gt_qualifier_names[GT_QUALIFIER_COUNT];
/* For a footnote. The glossary says more. */
extern const char *const gt_qualifier_meanings[GT_QUALIFIER_COUNT];

/* The set of those that `words` names. Accepts NULL. */
unsigned gt_qualifiers_parse(const char *words);
struct gt_strings gt_qualifiers_list(unsigned set);
/* "name: meaning" for each. */
struct gt_strings gt_qualifiers_explain(unsigned set);
/* The names, parted by blanks, or NULL for an empty set. The caller frees it. */
char *gt_qualifiers_text(unsigned set);

#endif
