/*
 * Counters by name, sets of them that the SDK has accepted, and its records put in order. Shared
 * by the collector and the helper, so it uses libc alone. Nothing here takes a lock.
 */
#ifndef GT_BACKENDS_AMD_COUNTERS_H
#define GT_BACKENDS_AMD_COUNTERS_H

#include "backends/amd/sdk.h"

#define GT_AMD_MOST_DIMENSIONS 8
/* ROCm 7.2 puts a GPU's number among KFD's nodes into each id, and aborts from this one on. */
#define GT_AMD_MOST_NODES_IN_IDS 63

/* The counters of one agent. Ids differ between chips, releases and even two equal GPUs. */
struct gt_amd_listing {
	uint64_t agent;
	struct gt_rocp_counter *counters;
	size_t count;
};

struct gt_amd_counter {
	const char *name;
	uint64_t id;
	size_t dimension_count;
	struct gt_rocp_dimension dimensions[GT_AMD_MOST_DIMENSIONS];
	/* Set by gt_amd_arrange(). The layout is as in struct gt_counter, or empty. */
	char layout[160];
	size_t instance_count;
	double *instances;
};

struct gt_amd_set {
	uint64_t config;
	struct gt_amd_counter *counters;
	size_t count;
	/* For each record of the last result: its id, and its place among the values. */
	struct gt_amd_place {
		uint64_t record;
		size_t slot;
	} * places;
	size_t place_count;
	double *values;
};

/*
 * Gives NULL, or why the agent cannot count; it then has no counters. `first` is the id of the
 * first agent of the same chip.
 */
const char *gt_amd_list(struct gt_amd_listing *listing, const struct gt_rocp_agent *agent,
			uint64_t first);
/* `name`, which must outlive the counter, may be accumulate(NAME,MODE). False if there is none. */
bool gt_amd_find(const struct gt_amd_listing *listing, const char *name,
		 struct gt_amd_counter *counter);
/* Asks the SDK for the config of a set whose counters are filled in. Gives its status. */
int gt_amd_configure(struct gt_amd_set *set, uint64_t agent);
/* Deals `count` records, `stride` bytes apart, out to the counters. False with no memory. */
bool gt_amd_arrange(struct gt_amd_set *set, const void *records, size_t count, size_t stride);

#endif
