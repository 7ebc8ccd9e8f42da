#include "analysis/occurrences.h"

#include <string.h>

#include "analysis/selection.h"
#include "run/undercount.h"

/* One inside another of the same name is no further step. */
static bool is_outermost_named(const char *path, const char *pattern)
{
	GT_AUTO_FREE char *outer = gt_strdup(path);
	char *slash = strrchr(outer, '/');

	if (slash)
		*slash = '\0';
	return gt_range_is_inside(path, pattern) && !(slash && gt_range_is_inside(outer, pattern));
}

void gt_occurrences_open(struct gt_occurrences *occurrences, const struct gt_run *run,
			 const char *pattern)
{
	if (!run->entries.count || gt_pairs_get(&run->settings, "skip") ||
	    gt_pairs_get(&run->settings, "count") || gt_run_undercount(run))
		return;
	*occurrences = (struct gt_occurrences){
		run, gt_alloc(run->processes.count, sizeof(int64_t)),
		gt_alloc(run->sources.count, run->processes.count * sizeof(bool))};
	pattern = gt_or(pattern, gt_pairs_get(&run->settings, "range"));
	GT_EACH(entries, run->entries)
		if (pattern && is_outermost_named(run->ranges.items[entries->range], pattern))
			occurrences->of_selected[entries->process] += entries->count;
}

void gt_occurrences_see(struct gt_occurrences *occurrences, const struct gt_launch *launch)
{
	const struct gt_run *run = occurrences->run;

	if (run && !(launch->flags & GT_LAUNCH_REPEAT))
		occurrences->uses[run->kernels.items[launch->kernel].key.source *
					  run->processes.count +
				  launch->process] = true;
}

int64_t gt_occurrences_count(const struct gt_occurrences *occurrences, size_t source,
			     int64_t process, const int64_t *range)
{
	const struct gt_run *run = occurrences->run;
	int64_t count = 0;

	for (size_t i = 0; run && i < run->processes.count; i++)
		if (occurrences->uses[source * run->processes.count + i] &&
		    (process == GT_UNKNOWN || process == (int64_t)i))
			count += range ? gt_run_entries(run, i, (size_t)*range)
				       : occurrences->of_selected[i];
	return count ? count : GT_UNKNOWN;
}

void gt_occurrences_close(struct gt_occurrences *occurrences)
{
	free(occurrences->of_selected);
	free(occurrences->uses);
}
