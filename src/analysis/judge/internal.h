/* What the judge's checks share: the evidence that one pass over a run's launches gathers. */
#ifndef GT_ANALYSIS_JUDGE_INTERNAL_H
#define GT_ANALYSIS_JUDGE_INTERNAL_H

#include "analysis/bound_metric.h"
#include "metrics/faults.h"
#include "run/runfile.h"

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
	GT_IMPOSSIBLE,
	GT_DOUBT_COUNT
};

struct gt_counter_traits {
	ptrdiff_t whole; /* the counter of which it counts a part, or -1 */
	int64_t pass;    /* the first that it was seen in, or GT_UNKNOWN */
	bool is_count;   /* so it cannot be negative */
	struct gt_width width;
};

enum gt_counter_evidence {
	GT_WAS_READ = 1,
	GT_MOVED = 2,
	GT_SAW_LARGE_LAUNCH = 4,
};

struct gt_pass_evidence {
	int64_t pass, shortest_ns, longest_ns;
};

struct gt_kernel_evidence {
	int64_t launches;
	bool unmatched; /* a later run of the program launched it another number of times */
	struct gt_tally **tallies; /* one for each of its source's watched metrics */
	GT_ARRAY(struct gt_pass_evidence) passes;
};

struct gt_watched {
	struct gt_bound_metric bound;
	enum gt_doubt doubt; /* that it is watched for */
	gt_number limit;     /* for GT_ABOVE_PEAK, a second's worth */
};

struct gt_source_evidence {
	struct gt_facts facts;
	struct gt_catalog *catalog;
	GT_ARRAY(struct gt_watched) watched;
	gt_number narrowest_wave, widest_wave;
};

/*
 * Each process is checked by itself, and then all together. So a fault in one is not hidden by the
 * others, and it does not matter whether they were recorded together or merged.
 */
struct gt_scope {
	uint8_t *counters; /* enum gt_counter_evidence */
	struct gt_kernel_evidence *kernels;
	GT_ARRAY(size_t) seen; /* the kernels that have evidence */
};

struct gt_judge {
	struct gt_runfile *file;
	struct gt_run *run;
	struct gt_source_evidence *sources;
	struct gt_counter_traits *counters;
	struct gt_scope process, all;
	/* For the notices: the first case of each doubt, and how many kernels or blocks had it. */
	struct {
		char *first;
		int64_t count, last_kernel;
	} doubts[GT_DOUBT_COUNT];
};

/* Counts a case for the notices. `kernel` may be GT_UNKNOWN. */
void gt_judge_doubt(struct gt_judge *judge, enum gt_doubt doubt, int64_t kernel, const char *why);

/* The doubt whose notice has this code. */
enum gt_doubt gt_doubt_of(const char *code);

static inline void gt_suspect(struct gt_run *run, size_t source, int64_t kernel, const char *name,
			      const char *why)
{
	gt_run_caveat(run, source, kernel, name, GT_SUSPECT, why);
}

/* faults.c: what data/known/faults.yaml says. */
void gt_judge_faults(struct gt_run *run);

/* invariants.c: a list of data/known/invariants.yaml, and its rules on single launches. */
const struct gt_yaml *gt_invariants_of(const char *kind);
struct gt_invariants *gt_invariants_open(const struct gt_judge *judge);
/* It must be the launch that the file gave last. */
void gt_judge_launch(struct gt_judge *judge, struct gt_invariants *invariants,
		     const struct gt_launch *launch);
/* Draws the conclusions about kernels. */
void gt_invariants_close(struct gt_judge *judge, struct gt_invariants *invariants);

/* unknown_chips.c */
void gt_judge_unknown_chips(struct gt_judge *judge);

/* wrapping.c. Says what follows a counter's name in the reason, or gives NULL. */
const char *gt_how_wrapped(const struct gt_counter_traits *traits, const struct gt_reading *reading,
			   gt_number most_waves, int64_t duration_ns);

/* conditions.c: how the counters were read. */
int gt_judge_conditions(struct gt_judge *judge);

/* sharing.c and imbalance.c: what processes did to each other, and how even their loads were. */
int gt_judge_sharing(struct gt_runfile *file);
int gt_judge_imbalance(struct gt_runfile *file);

/* counters.c: checks on raw readings. */
void gt_judge_learn_counters(struct gt_judge *judge);
/* Infinite when the launch's size is not known. */
gt_number gt_most_waves(const struct gt_judge *judge, const struct gt_key *key);
void gt_judge_read(struct gt_judge *judge, const struct gt_launch *launch);
void gt_judge_counters(struct gt_judge *judge, const struct gt_scope *scope);
/* Of these checks, only that for blocks that never moved holds for what was sampled. */
int gt_judge_estimates(struct gt_judge *judge);

/* values.c: checks on a kernel's values. */
void gt_judge_choose_metrics(struct gt_judge *judge, size_t source);
void gt_judge_tally(struct gt_judge *judge, const struct gt_launch *launch);
/* It empties the scope of its kernels. */
void gt_judge_kernels(struct gt_judge *judge, struct gt_scope *scope);
bool gt_has_suspect_input(const struct gt_run *run, const struct gt_bound_metric *bound,
			  int64_t kernel);

#endif
