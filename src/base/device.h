/* Devices and their counters, as a machine, a catalog and a run all have them. */
#ifndef GT_BASE_DEVICE_H
#define GT_BASE_DEVICE_H

#include "base/pairs.h"

#define GT_PROPERTY_CLOCK_STATE "clock_state"

struct gt_device {
	int64_t index; /* as users see and give it */
	char *key;     /* the PCI address, or "api:name" for a device that has none */
	char *vendor, *name, *arch;
	/* Driver versions and the like. The numeric ones are constants in formulas. */
	struct gt_pairs properties;
};

/* Copies what `from` knows and `to` does not. */
void gt_device_merge(struct gt_device *to, const struct gt_device *from);
void gt_device_free(struct gt_device *device);

/* One device as one back end sees it. The same GPU has other counters under another API. */
struct gt_source {
	size_t device;
	char *backend;
	char *chip;            /* names its catalog; NULL when it has no counters */
	struct gt_pairs facts; /* in a run: how it was counted; see GT_SOURCE_* */
};

/* Something that was read from a source. */
struct gt_counter {
	char *name, *unit;
	char *dimensions; /* of its instances, slowest first, as "XCC=8 INSTANCE=16"; or NULL */
	size_t source;
	bool ratio; /* the vendor computed it, and a sum over launches means nothing */
};

/* In a reading, the duration of the launch in that pass, where it is not the launch's own. */
#define GT_TIME_COUNTER "time_ns"

#endif
