/*
 * What every collector shares. A collector is a guest in the program: it links libc alone, installs
 * no signal handler, never exits, and prints nothing. When something fails it says so in the spool
 * and lets the program run on. Every function here may be called from any thread.
 */
#ifndef GT_GUEST_COLLECT_H
#define GT_GUEST_COLLECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/shared/registers.h"
#include "base/shared/vocabulary.h"
#include "guest/callers.h"
#include "guest/record.h"
#include "guest/spread.h"

#define GT_EXPORT __attribute__((visibility("default")))

#define GT_MOST_OWED 7

struct gt_collect_pass {
	const char **counters;
	size_t counter_count;
	uint32_t replays; /* above 1, the launch itself must be repeated */
};

struct gt_collect_device {
	uint32_t id;
	bool selected; /* by -d */
	/* Its counters are the sampler's, so it has no passes. */
	bool sampled, settled;
	char *wakeup; /* the path of its sampler's FIFO, or NULL */
	struct gt_collect_pass *passes;
	size_t pass_count;
	/* The back end may set these. Changing the pass, or counting at all, may cost nothing. */
	bool switches_freely, counts_freely;
	bool rings_itself;      /* see wakeup.h */
	int64_t launch_cost_ns; /* charged for each counted launch */
	/* The rest belongs to the budget. */
	size_t current_pass, booked_pass;
	enum gt_kind current_kind;
	uint64_t useful_counts, launches_since_useful, free_switches, launches_unwanted;
	bool ran_short;
};

/* How long a shape's launches have lately taken. It belongs to untimed.c. */
struct gt_recent_times {
	uint32_t timed;
	double mean_ns, variance;
};

/* One kernel with one launch shape on one device. */
struct gt_collect_shape {
	uint32_t id;
	enum gt_kind kind;
	struct gt_collect_device *device;
	struct gt_collect_name *name;
	uint64_t generation; /* of the control page that the next three follow */
	bool selected;       /* by -k and -d */
	bool uncounted;      /* the user wants only its times */
	bool never_count;    /* it may wait for another process, so it must not run alone */
	bool has_resources;
	uint32_t stretch; /* of launches, in which wakeup.c last saw it */
	struct gt_recent_times recent;
	/* The rest belongs to the budget. */
	uint64_t *counted; /* for each pass */
	uint64_t useful_counts_seen, launches_waited;
	struct gt_spread *spread;
	uint8_t owed[GT_MOST_OWED], owed_count; /* the passes of launches that are wanted */
};

/* What is unknown is NULL. `chip` names the catalog of its counters. */
struct gt_device_description {
	const char *key, *vendor, *name, *arch, *chip;
};

struct gt_collect_reading {
	uint32_t counter; /* from gt_collect_counter() */
	uint32_t instance_count;
	const double *instances;
};

/* Maps the control page and says that `backend` is here. False: no session, so do nothing. */
bool gt_collect_attach(const char *backend);
/* False in a forked child, which does not inherit the parent's GPU state or its spool. */
bool gt_collect_is_attached(void);
/* A value of the control page as it was on attaching, or NULL. */
const char *gt_collect_config(const char *key);
/* Waits, for at most this long, until the control page has this key with this value. */
void gt_collect_await(const char *key, const char *value, int64_t limit_ns);

/* These find or announce their subject, and give NULL when memory has run out. */
struct gt_collect_device *gt_collect_device(const struct gt_device_description *description);
/* NULL sizes are unknown. `code` tells apart kernels of one name, as a hash does; it may be NULL.
 */
struct gt_collect_shape *gt_collect_shape_of_code(struct gt_collect_device *device,
						  enum gt_kind kind, const char *symbol,
						  const char *code, const uint64_t *work_items,
						  const uint64_t *group_size);

static inline struct gt_collect_shape *gt_collect_shape(struct gt_collect_device *device,
							enum gt_kind kind, const char *symbol,
							const uint64_t *work_items,
							const uint64_t *group_size)
{
	return gt_collect_shape_of_code(device, kind, symbol, NULL, work_items, group_size);
}

void gt_collect_property(const struct gt_collect_device *device, const char *key,
			 const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Only the first call for a shape is recorded. */
void gt_collect_resources(struct gt_collect_shape *shape, int64_t registers, int64_t shared_bytes,
			  int64_t scratch_bytes);
/* The same on a chip with several kinds of register. */
void gt_collect_resources_by_kind(struct gt_collect_shape *shape, int64_t registers,
				  struct gt_register_kinds kinds, int64_t shared_bytes,
				  int64_t scratch_bytes);
/* Announces a counter and gives its number. `dimensions` is as in struct gt_counter. */
uint32_t gt_collect_counter(const struct gt_collect_device *device, const char *name,
			    const char *dimensions);

/* Call once for each launch, in order: whether the filters, --skip and --count take it. */
bool gt_collect_admit(struct gt_collect_shape *shape);
/* Whether --skip or --count is in force, so that a shape does not decide alone. */
bool gt_collect_has_launch_range(void);
/* Promises a launch record, so that one lost in a crash is missed. -1 takes it back. */
void gt_collect_expect(int launches);
void gt_collect_launch(const struct gt_record_launch *launch,
		       const struct gt_collect_reading *readings);
/* On a sampled device: work that gets no row, and whose counts no launch must get. */
void gt_collect_other_work(const struct gt_record_other_work *work);
/* Tells --stall that the last watched launch has ended, and which one, if any, runs now. */
void gt_collect_watch(const struct gt_collect_shape *shape);
/* How far that launch has come, for a back end that knows. */
void gt_collect_progress(uint64_t done, uint64_t whole);

/* See struct gt_caveat. `shape` and `name` may be NULL. */
void gt_collect_caveat(const struct gt_collect_device *device, const struct gt_collect_shape *shape,
		       const char *name, enum gt_state state, const char *why);
void gt_collect_notice(enum gt_level level, const char *code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
