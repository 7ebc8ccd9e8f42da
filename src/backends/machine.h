/*
 * The devices of this machine, and their numbers. GPUs on the PCI bus come first, by address.
 * Devices that only a back end's probe finds follow, in the order of the back end table.
 */
#ifndef GT_BACKENDS_MACHINE_H
#define GT_BACKENDS_MACHINE_H

#include "base/device.h"
#include "base/shared/vocabulary.h"
#include "base/text.h"

/* The fact that holds --arch, for a back end that can play any chip. */
#define GT_FACT_ARCH "arch"
#define GT_FACT_COLD_CACHES "cold-caches"

/* Something that stands in the way of profiling. */
struct gt_finding {
	enum gt_level level;
	char *backend; /* the one that it concerns, or NULL */
	char *code, *text, *remedy;
	char *device; /* the key of the one that it concerns, or NULL */
};

/* The code of a finding that says that a device has no counters, and nothing can be done. */
#define GT_DEVICE_SKIPPED "device-skipped"

/* Zeroed memory is a machine with no devices. */
struct gt_machine {
	char *sysfs;
	/* What goes before /dev, /proc and /etc: mostly empty, and NULL for a bare copy of /sys. */
	char *root;
	int64_t probe_limit_ns; /* 0 for the default */
	char *program; /* that will be profiled, if any: vendor libraries may lie beside it */
	GT_ARRAY(struct gt_device) devices;
	GT_ARRAY(struct gt_source) sources;
	GT_ARRAY(struct gt_finding) findings;
	struct gt_pairs facts; /* what probes learnt, for their back ends to use later */
	struct gt_strings probed;
};

/*
 * Lists the GPUs on the PCI bus. `sysfs` is NULL for /sys, and `program` may be NULL. A folder
 * called sys that has a dev beside it is taken for part of a whole tree.
 */
int gt_machine_scan(struct gt_machine *machine, const char *sysfs, const char *program);
void gt_machine_free(struct gt_machine *machine);

/* NULL when there is none with this key. */
struct gt_device *gt_machine_find(const struct gt_machine *machine, const char *key);
/* Finds the device by its key or adds it, and takes over what is known of it. */
struct gt_device *gt_machine_add(struct gt_machine *machine, const struct gt_device *device);
void gt_machine_add_source(struct gt_machine *machine, const struct gt_device *device,
			   const char *backend, const char *chip);
void gt_machine_add_finding(struct gt_machine *machine, enum gt_level level, const char *backend,
			    const char *code, const char *text, const char *remedy);
/* Adds a copy of `finding` with this text, unless it is there already. */
void gt_machine_report(struct gt_machine *machine, struct gt_finding finding, const char *format,
		       ...) GT_PRINTF(3);

/* Sets a property, unless `value` is NULL. */
void gt_device_note(struct gt_device *device, const char *key, const char *value);
/* The first line of a file in a device's folder in sysfs, which the caller frees, or NULL. */
char *gt_machine_attribute(const struct gt_machine *machine, const char *key, const char *name);
/* The kernel driver that a device is bound to, which the caller frees, or NULL. */
char *gt_machine_driver(const struct gt_machine *machine, const char *key);

#endif
