/* The parts of an overview that are about idle time. */
#ifndef GT_ANALYSIS_GAPS_H
#define GT_ANALYSIS_GAPS_H

#include "analysis/overview.h"

struct gt_gap_finder;

/* It fills the overview's gaps, and its devices, whose first and last times must be set. */
struct gt_gap_finder *gt_gap_finder_open(struct gt_overview *overview);
/* Takes every span, in order of start. Gives the length of the gap that it ends, or 0. */
int64_t gt_gap_finder_add(struct gt_gap_finder *finder, const struct gt_span *span);
/* Whether some device is in a gap at a time no earlier than the start of the last span. */
bool gt_gap_finder_is_idle(const struct gt_gap_finder *finder, int64_t at_ns);
void gt_gap_finder_close(struct gt_gap_finder *finder);

/* Goes through the timeline again for what the CPU did in each of the longest gaps. */
int gt_gaps_explain(struct gt_overview *overview);

static inline size_t gt_span_device(const struct gt_run *run, const struct gt_span *work)
{
	return run->sources.items[work->source].device;
}

#endif
