/* Levels, such as load and power, which drivers give without counters and to any user. */
#ifndef GT_BACKENDS_LEVELS_H
#define GT_BACKENDS_LEVELS_H

#include "backends/sampler.h"

enum gt_level_kind {
	GT_LEVEL_BUSY,
	GT_LEVEL_MEMORY_BUSY,
	GT_LEVEL_MEMORY_USED,
	GT_LEVEL_POWER,
	GT_LEVEL_TEMPERATURE,
	GT_LEVEL_CLOCK,
	GT_LEVEL_KIND_COUNT
};

/* What the level of this name is, or NULL if there is none. */
const char *gt_level_description(const char *name);

/* From the kernel's DRM drivers: sysfs, hwmon, and each client's fdinfo. */
extern const struct gt_sampler gt_drm_level_sampler;

/* The start of a level sampler's state. It is polled, and the three that follow are its own. */
struct gt_level_reader {
	/* Sets those of the levels that it can read. `ns` is the time since the last call, or 0. */
	void (*read)(struct gt_level_reader *reader, double *levels, int64_t ns);
	int64_t last_ns;
};

int gt_levels_plan(struct gt_sampling_plan *plan, struct gt_catalog *catalog,
		   const struct gt_strings *metrics, const struct gt_machine *machine,
		   const struct gt_device *device);
int gt_levels_start(void *state, size_t pass, int64_t interval_ns);
int gt_levels_read(void *state, const struct gt_sample_sink *sink);

#endif
