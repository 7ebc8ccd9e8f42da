/* What the trust checks share: the evidence that one pass over a run's launches gathers. */
#ifndef GT_ANALYSIS_TRUST_INTERNAL_H
#define GT_ANALYSIS_TRUST_INTERNAL_H

#include "analysis/facts.h"
#include "analysis/tally.h"
#include "analysis/trust.h"

/* Counters that are read together are still not latched in the same cycle. */
#define GT_MOST_PERCENT 102

enum gt_doubt {
	GT_BLOCK_AT_ZERO,
	GT_WRAPPED,
	GT_WAVES_MISFIT,
	GT_ABOVE_WHOLE,
	GT_PART_TOO_LARGE,
	GT_ABOVE_PEAK,
	GT_PASSES_UNLIKE,
	GT_DOUBT_COUNT
};

struct gt_counter_evidence {
	int64_t launches, pass;
	ptrdiff_t whole; /* the counter of which it counts a part, or -1 */
	bool moved;
	bool saw_large_launch;
	bool is_count;   /* so it cannot be negative */
	int narrow_bits; /* or 0 */
	bool is_clock;   /* it rises at least once a nanosecond */
};

struct gt_pass_evidence {
	int64_t pass, shortest_ns, longest_ns;
};

struct gt_kernel_evidence {
	int64_t launches;
	bool unmatched; /* a later run of the program launched it another number of times */
	struct gt_tally **tallies; /* one for each of its source's watched gauges */
	GT_ARRAY(struct gt_pass_evidence) passes;
};

struct gt_watched {
	struct gt_gauge gauge;
	enum gt_doubt doubt; /* that it is watched for */
	gt_number limit;     /* for GT_ABOVE_PEAK, a second's worth */
};

struct gt_source_evidence {
	struct gt_facts facts;
	struct gt_catalog *catalog;
	GT_ARRAY(struct gt_watched) watched;
	gt_number narrowest_wave, widest_wave;
};

struct gt_trust {
	struct gt_run *run;
	struct gt_source_evidence *sources;
	struct gt_counter_evidence *counters;
	struct gt_kernel_evidence *kernels;
	/* For the notices: the first case of each doubt, and how many kernels or blocks had it. */
	struct {
		char *first;
		int64_t count, last_kernel;
	} doubts[GT_DOUBT_COUNT];
};

/* Counts a case for the notices. `kernel` may be GT_UNKNOWN. */
void gt_trust_doubt(struct gt_trust *trust, enum gt_doubt doubt, int64_t kernel, const char *why);

/* trust_counters.c: checks on raw readings. */
void gt_trust_learn_counters(struct gt_trust *trust);
void gt_trust_read(struct gt_trust *trust, const struct gt_launch *launch);
void gt_trust_check_blocks(struct gt_trust *trust, size_t source);
void gt_trust_check_wholes(struct gt_trust *trust);

/* trust_metrics.c: checks on a kernel's values. */
void gt_trust_choose_gauges(struct gt_trust *trust, size_t source);
void gt_trust_tally(struct gt_trust *trust, const struct gt_launch *launch);
void gt_trust_check_kernel(struct gt_trust *trust, size_t kernel);

#endif
