/* The samples of one pass over a whole run, merged more and more so that they stay few. */
#ifndef GT_RECORD_SAMPLING_HISTORY_H
#define GT_RECORD_SAMPLING_HISTORY_H

#include "base/memory.h"
#include "record/sampling/window.h"

#define GT_HISTORY_BINS 8192

struct gt_bin {
	int64_t start_ns, end_ns, sampled_ns;
};

/* Zeroed memory is an empty one. */
struct gt_history {
	GT_ARRAY(struct gt_bin) bins;
	double *sums; /* `width` for each bin */
	size_t width;
	int64_t bin_ns;
};

void gt_history_add(struct gt_history *history, const struct gt_window *window);
void gt_history_free(struct gt_history *history);

#endif
