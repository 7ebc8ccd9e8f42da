#include "run/roles.h"

static bool runs_on(const struct gt_source *upper, const struct gt_source *lower)
{
	const char *list = gt_pairs_get(&upper->facts, GT_SOURCE_RUNS_ON);
	GT_AUTO_STRINGS struct gt_strings backends = {0};

	gt_strings_split(&backends, gt_or(list, ""), " ");
	return gt_strings_find(&backends, lower->backend) >= 0;
}

enum gt_source_role gt_role_of(const struct gt_run *run, size_t source)
{
	GT_EACH(other, run->sources) {
		if (runs_on(&run->sources.items[source], other))
			return GT_UPPER;
		if (runs_on(other, &run->sources.items[source]))
			return GT_LOWER;
	}
	return GT_NO_ROLE;
}
