/* The chips of data/sim/chips.yaml. */
#ifndef GT_BACKENDS_SIM_HOST_CHIPS_H
#define GT_BACKENDS_SIM_HOST_CHIPS_H

#include "base/pairs.h"

/*
 * Sets "arch", "name", "vendor" and the chip's numbers in `facts`. `wanted` is a name as users give
 * it, or NULL for the default chip.
 */
int gt_sim_describe(struct gt_pairs *facts, const char *wanted);

#endif
