#include "metrics/qualifiers.h"

#include <string.h>

const char *const gt_qualifier_names[GT_QUALIFIER_COUNT] = {"nondeterministic", "unwindowed",
							    "emulated", "approximate"};

const char *const gt_qualifier_meanings[GT_QUALIFIER_COUNT] = {
	"the same work may give another count next time",
	"it is not windowed, so whatever else the block did meanwhile is in it",
	"the vendor marks the counter so, and does not say how exact that leaves it",
	"the vendor says that it is not counted exactly",
};

unsigned gt_qualifiers_parse(const char *words)
{
	unsigned set = 0;

	for (unsigned i = 0; words && i < GT_QUALIFIER_COUNT; i++)
		if (strstr(words, gt_qualifier_names[i]))
			set |= 1U << i;
	return set;
}

struct gt_strings gt_qualifiers_list(unsigned set)
{
	struct gt_strings names = {0};

	for (unsigned i = 0; i < GT_QUALIFIER_COUNT; i++)
		if (set & 1U << i)
			gt_strings_add(&names, gt_qualifier_names[i]);
	return names;
}

struct gt_strings gt_qualifiers_explain(unsigned set)
{
	struct gt_strings lines = {0};

	for (unsigned i = 0; i < GT_QUALIFIER_COUNT; i++)
		if (set & 1U << i)
			*GT_PUSH(lines) = gt_format("%s: %s", gt_qualifier_names[i],
						    gt_qualifier_meanings[i]);
	return lines;
}

char *gt_qualifiers_text(unsigned set)
{
	GT_AUTO_STRINGS struct gt_strings names = gt_qualifiers_list(set);

	return set ? gt_strings_join(&names, " ") : NULL;
}
