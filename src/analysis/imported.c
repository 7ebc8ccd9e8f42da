#include "analysis/imported.h"

#include <math.h>

#include "metrics/definitions.h"

#define MOST_WORDS_IN_LABEL 12

int gt_expand_for_run(const struct gt_run *run, const struct gt_strings *words,
		      struct gt_strings *names)
{
	GT_AUTO_STRINGS struct gt_strings joined = {0};

	for (size_t first = 0, count; first < words->count; first += count) {
		char *label = NULL;

		count = words->count - first;
		for (count = count < MOST_WORDS_IN_LABEL ? count : MOST_WORDS_IN_LABEL;; count--) {
			label = gt_strings_join(
				&(struct gt_strings){words->items + first, count, 0}, " ");
			if (count == 1 || gt_strings_find(&run->metrics, label) >= 0)
				break;
			free(label);
		}
		*GT_PUSH(joined) = label;
	}

	/* The run's own are spelt out already, and there `occupancy` is no group. */
	for (size_t i = 0; !words->count && i < run->metrics.count; i++)
		gt_strings_intern(names, run->metrics.items[i]);
	return gt_groups_expand(&joined, names);
}

void gt_imported_times(const struct gt_run *run, size_t source, struct gt_times *times)
{
	const struct gt_caveat *caveat =
		gt_run_find_caveat(run, source, GT_UNKNOWN, GT_TIME_COUNTER, !times->timed);
	const char *summary = gt_pairs_get(&run->settings, GT_SETTING_SUMMARY);

	if (caveat && (!times->timed || caveat->state == GT_ESTIMATED)) {
		times->state = caveat->state;
		times->why = caveat->why;
	}
	if (summary && times->timed > 2)
		times->median = NAN;
	if (gt_same(summary, "means") && times->timed > 1)
		times->min = times->max = times->median = NAN;
}
