/*
 * Keeps a long run small. Past its limit, most launches go into a histogram, and an ever thinner
 * sample is stored one by one. So is every launch that was counted, a kernel's first ones, and
 * graphs.
 */
#ifndef GT_RUN_THINNING_H
#define GT_RUN_THINNING_H

#include "run/graphs.h"
#include "run/histogram.h"

/* The setting with the limit. A run without it keeps every launch. */
#define GT_SETTING_KEEP_LAUNCHES "keep_launches"
#define GT_DEFAULT_KEEP_LAUNCHES 500000

/* These bits of a stored launch's flags are 0 before the limit, and then 1 + log2 of its weight. */
#define GT_LAUNCH_WEIGHT_SHIFT 24
#define GT_LAUNCH_WEIGHT_MASK 0x1fu

static inline unsigned gt_launch_weight_bits(const struct gt_launch *launch)
{
	return launch->flags >> GT_LAUNCH_WEIGHT_SHIFT & GT_LAUNCH_WEIGHT_MASK;
}

/* For those who go through the stored launches in order: about how many this one stands for. */
static inline int64_t gt_launch_weight(const struct gt_launch *launch)
{
	unsigned bits = gt_launch_weight_bits(launch);

	return bits ? (int64_t)1 << (bits - 1) : 1;
}

/* The rest is for this room. Zeroed memory keeps every launch. */
struct gt_thinning {
	int64_t limit;
	struct gt_histogram histogram;
	struct gt_graph_pieces graph_pieces;
	GT_ARRAY(uint8_t) seen;     /* for each kernel, its launches as far as they matter */
	GT_ARRAY(bool) has_partner; /* for each source, since the last checkpoint */
};

/* `database` is NULL for a new file. */
int gt_thinning_start(struct gt_thinning *thinning, const struct gt_run *run, sqlite3 *database);
/* Takes the launch with this id, or says that it is to be stored and gives it its weight. */
bool gt_thinning_takes(struct gt_thinning *thinning, const struct gt_run *run, int64_t id,
		       struct gt_launch *launch);
int gt_thinning_checkpoint(struct gt_thinning *thinning, sqlite3 *database, bool is_last);
void gt_thinning_free(struct gt_thinning *thinning);

/* Gives the run of a thinned file its notice, and the number of launches in its histogram. */
int gt_thinning_describe(struct gt_run *run, sqlite3 *database, int64_t *launches);

#endif
