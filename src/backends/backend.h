/*
 * A back end's host half, which runs in the command. It reaches vendor libraries only through the
 * helper. Its other half, the collector, is a library that the profiled program loads.
 */
#ifndef GT_BACKENDS_BACKEND_H
#define GT_BACKENDS_BACKEND_H

#include "backends/machine.h"
#include "backends/sampler.h"
#include "base/helper.h"
#include "metrics/plan/plan.h"

/* What a back end needs in order to get into the program. */
struct gt_setup {
	const struct gt_machine *machine;
	const char *folder; /* the session's own, removed at its end */
	bool needs_folder;  /* without it, a process that starts late would find no device */
	bool wants_ranges;  /* the run is a trace, or is filtered by range */
	struct gt_pairs environment; /* set for the program alone */
	struct gt_pairs config;      /* for gt_collect_config() */
};

struct gt_clocks;

/* The processes that have a queue on a device, by the pids that its driver knows. */
struct gt_device_users {
	struct gt_device_user {
		size_t device; /* in the machine */
		int64_t pid;
	} * items;
	size_t count, capacity;
};

/* The library through which programs reach an API's drivers. */
struct gt_loader {
	const char *library, *package;
	const char *variables[4]; /* that make it leave out drivers or layers */
	struct {
		const char *vendor, *package;
	} drivers[4];
};

struct gt_backend {
	const char *name;
	const char *api;
	/* Starts of the file names of libraries that show the API in use. Ends with NULL. */
	const char *const *libraries;
	/* What to tell a user whose program has such a library, but never loaded the collector. */
	const char *when_absent;
	bool only_when_named; /* by --backend */
	const char *runs_on; /* back ends that see the same launches when this API runs on theirs */
	/* A regular expression for kernels that wait for other processes. Optional. */
	const char *never_count;
	/* Shell patterns, with blanks between. The files of the API's libraries and drivers: */
	const char *vendor_files;
	const char *variables;   /* those that change which devices it finds */
	const char *fingerprint; /* the properties of a device that a calibration depends on */
	/* For `doctor`. Both are optional. */
	const char *for_containers; /* the options that give a container its devices */
	const struct gt_loader *loader;

	/* Adds the devices that it reaches, a source for each, and its findings. */
	void (*probe)(struct gt_machine *machine);
	/* For `doctor`, after the probe: findings from files alone. Optional. */
	void (*examine)(struct gt_machine *machine);
	int (*prepare)(struct gt_setup *setup);
	/* Reads a device's clock state, and asks for the one that is wanted. Optional. */
	void (*settle_clocks)(struct gt_clocks *clocks, const struct gt_machine *machine,
			      const struct gt_device *device);

	/* Why a source of this back end that has no chip has no counters. */
	const char *why_no_counters;
	/* Its counters see every process's kernels, and each process sets them for all. */
	bool counts_whole_device;
	/* For such a one: adds the users of all its devices, each once. Optional. */
	void (*list_users)(struct gt_device_users *users, const struct gt_machine *machine);
	/* The rest is for a back end that counts. Such a one is probed before every run. */
	const char *vendor; /* of the catalogs that it serves */
	/* False spares a run that probe, unless --backend names it. Optional. */
	bool (*may_count)(const struct gt_machine *machine);
	/* Chips whose names together stand for all of the vendor's. Ends with NULL. */
	const char *const *sample_chips;
	/* Adds what only the vendor's installed software knows. Optional. */
	int (*extend_catalog)(struct gt_catalog *catalog, const struct gt_machine *machine);
	/* Fills the passes of a resolved plan. */
	int (*plan)(struct gt_plan *plan, struct gt_catalog *catalog,
		    const struct gt_machine *machine, enum gt_passes how);
	/* For --mode sample and `watch`; see sampler.h. Optional. */
	const struct gt_sampler *sampler;
	/* The same for levels that need no counters, such as load and power. Optional. */
	const struct gt_sampler *level_sampler;
};

/* Those in this build. Ends with NULL. */
extern const struct gt_backend *const gt_backends[];

#define GT_EACH_BACKEND(each)                                                                      \
	for (const struct gt_backend *const *each = gt_backends; *each; each++)

/* Those that could not be built, and why. Ends with a NULL name. */
extern const struct gt_left_out {
	const char *name, *why;
} gt_backends_left_out[];

const struct gt_backend *gt_backend_find(const char *name);
/* Their names, for a message. The caller frees it. */
char *gt_backend_names(void);
/* Runs its probe, once for a machine. */
void gt_backend_probe(const struct gt_backend *backend, struct gt_machine *machine);
/* Runs every probe, so that every device has its number. */
void gt_backends_probe_all(struct gt_machine *machine);
/* The same, with all at once and `limit_ns` for each. */
void gt_backends_probe_together(struct gt_machine *machine, int64_t limit_ns);
/* Runs the probes in order until one has found the device with this key. */
void gt_backends_probe_until(struct gt_machine *machine, const char *key);
/* The catalog of a chip, with all that `backend` can add. NULL on a failure. */
struct gt_catalog *gt_backend_catalog(const struct gt_backend *backend, const char *chip,
				      const struct gt_machine *machine);

/* The GPU API that a library belongs to, or NULL. `*backend` is NULL if none sees that API. */
const char *gt_api_of_library(const char *library, const struct gt_backend **backend);

/* Whether a name fits one of a descriptor's lists of patterns, which may be NULL. */
bool gt_fits_patterns(const char *patterns, const char *name);
/* What a calibration belongs to: the device, its driver, SDK and clocks. The caller frees it. */
char *gt_fingerprint(const struct gt_device *device, const struct gt_source *source);
/* The path of a back end's collector, which the caller frees, or NULL. */
char *gt_collector_path(const char *name);
/* The same for a list with colons, so by way of a link if the path has one. */
char *gt_setup_collector(const struct gt_setup *setup, const char *name);
/* Puts `item` at the head of a variable that is a list with colons, keeping what it had. */
void gt_setup_prepend(struct gt_setup *setup, const char *variable, const char *item);

/*
 * Runs a probe in the helper and files its answer, which is rows of:
 *   device KEY VENDOR NAME ARCH CHIP     property KEY VALUE (of the last device)
 *   fact KEY VALUE                       finding LEVEL CODE TEXT REMEDY [DEVICE'S KEY]
 */
void gt_probe_in_helper(struct gt_machine *machine, const char *backend, gt_helper_job *job);

#endif
