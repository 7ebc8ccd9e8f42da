/* The simulated device, as the session hears of it. */
#ifndef GT_BACKENDS_SIM_COLLECTOR_DEVICE_H
#define GT_BACKENDS_SIM_COLLECTOR_DEVICE_H

#include "backends/sim/chip.h"
#include "guest/collect.h"

/* Reads the chip from the configuration and announces it. NULL when memory has run out. */
struct gt_collect_device *gt_sim_announce(struct gt_sim_chip *chip);
/* `counts` is NULL for a launch that was not counted. */
void gt_sim_report(const struct gt_collect_shape *shape, const struct gt_sim_counts *counts);

#endif
