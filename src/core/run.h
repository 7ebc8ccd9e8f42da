/*
 * The run model: everything about a run that grows with its kernels. Launches and readings, which
 * grow with its length, stream through the store. Parts refer to each other by position.
 */
#ifndef GT_CORE_RUN_H
#define GT_CORE_RUN_H

#include <stdbool.h>
#include <stdint.h>

#include "core/map.h"
#include "core/text.h"
#include "core/units.h"
#include "core/vocabulary.h"

enum gt_ending {
	GT_ENDED_EXIT,
	GT_ENDED_SIGNAL,
	GT_ENDED_TIMEOUT,
	GT_ENDED_STALL,
	GT_ENDED_INTERRUPTED,
	GT_ENDING_COUNT
};

extern const char *const gt_state_names[GT_STATE_COUNT];
extern const char *const gt_kind_names[GT_KIND_COUNT];
extern const char *const gt_level_names[GT_LEVEL_COUNT];
extern const char *const gt_passes_names[GT_PASSES_COUNT];
extern const char *const gt_ending_names[GT_ENDING_COUNT];

struct gt_pair {
	char *key, *value;
};

/* Text by key, in the order first set. Zeroed memory is an empty list. */
struct gt_pairs {
	struct gt_pair *items;
	size_t count, capacity;
};

void gt_pairs_set(struct gt_pairs *pairs, const char *key, const char *value);
const char *gt_pairs_get(const struct gt_pairs *pairs, const char *key);
void gt_pairs_free(struct gt_pairs *pairs);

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
	char *chip; /* names its catalog; NULL when it has no counters */
};

struct gt_process {
	int64_t pid, rank;
	int64_t attempt; /* which run of the program, from 0, under --passes rerun */
	char *name, *host;
};

/* A kernel with one launch shape on one source. Sizes are 0 and resources -1 when unknown. */
struct gt_kernel {
	char *symbol; /* as the program has it, perhaps mangled */
	enum gt_kind kind;
	size_t source;
	uint64_t work_items[3], group_size[3];
	int64_t registers, shared_bytes, scratch_bytes;
};

/* Something that was read from a source. */
struct gt_counter {
	char *name, *unit;
	char *dimensions; /* of its instances, slowest first, as "XCC=8 INSTANCE=16"; or NULL */
	size_t source;
	bool ratio; /* the vendor computed it, and a sum over launches means nothing */
};

/*
 * Why values are missing, or are not plain measurements. It covers a source, or one kernel of it,
 * and one metric or counter, or with a NULL name all that need a counter. The states
 * not_collected and unsupported explain a missing value; the others qualify one that is there.
 */
struct gt_caveat {
	size_t source;
	int64_t kernel; /* or GT_UNKNOWN for all */
	char *name;
	enum gt_state state;
	char *why;
};

struct gt_notice {
	enum gt_level level;
	char *code, *text;
};

struct gt_run {
	int64_t id; /* in the ledger, or GT_UNKNOWN */
	char *source, *started, *mode;
	struct gt_strings command;
	int64_t wall_ns;
	enum gt_ending ending;
	/* The signal's number for GT_ENDED_SIGNAL, else the exit status. GT_UNKNOWN: no end seen.
	 */
	int64_t ending_code;
	int64_t pass_count;
	struct gt_pairs tags;
	struct gt_pairs settings;  /* how it was collected: passes, per_kernel, filters */
	struct gt_strings request; /* the names asked for, groups among them */
	struct gt_strings metrics; /* the same with the groups spelt out */
	struct gt_strings ranges;
	GT_ARRAY(struct gt_device) devices;
	GT_ARRAY(struct gt_source) sources;
	GT_ARRAY(struct gt_process) processes;
	GT_ARRAY(struct gt_kernel) kernels;
	GT_ARRAY(struct gt_counter) counters;
	GT_ARRAY(struct gt_caveat) caveats;
	GT_ARRAY(struct gt_notice) notices;
	struct gt_map *kernel_positions, *counter_positions, *caveat_positions;
};

/* A counter's values for one launch. */
struct gt_reading {
	size_t counter;
	int64_t pass;
	gt_number value; /* the sum over its instances */
	size_t instance_count;
	const double *instances; /* NULL unless there are several */
};

/* In a reading, the duration of the launch in that pass, where it is not the launch's own. */
#define GT_TIME_COUNTER "time_ns"

struct gt_launch {
	size_t kernel, process;
	int64_t sequence; /* rises with the order of submission in its process */
	int64_t queue, start_ns, duration_ns, range; /* each may be GT_UNKNOWN */
	uint32_t flags;                              /* enum gt_launch_flag */
	size_t reading_count;
	const struct gt_reading *readings;
	/* From a digest: so many more launches were like this one in all but queue and start. */
	int64_t copies;
	/* With GT_LAUNCH_SPARED: the mean of those just before it. Any start is a guess. */
	int64_t likely_ns;
};

/* Spools and files have one field for both durations, and the flag says which it holds. */
static inline int64_t gt_launch_stored_ns(const struct gt_launch *launch)
{
	return launch->flags & GT_LAUNCH_SPARED ? launch->likely_ns : launch->duration_ns;
}

static inline void gt_launch_restore_ns(struct gt_launch *launch, int64_t stored_ns)
{
	bool spared = launch->flags & GT_LAUNCH_SPARED;

	launch->duration_ns = spared ? GT_UNKNOWN : stored_ns;
	launch->likely_ns = spared && stored_ns > 0 ? stored_ns : 0;
}

void gt_run_init(struct gt_run *run);
void gt_run_free(struct gt_run *run);

/* Each of these finds the part, or adds a copy of it, and gives its position. */
size_t gt_run_device(struct gt_run *run, const struct gt_device *device);
size_t gt_run_source(struct gt_run *run, size_t device, const char *backend, const char *chip);
size_t gt_run_kernel(struct gt_run *run, const struct gt_kernel *kernel);
size_t gt_run_counter(struct gt_run *run, const struct gt_counter *counter);
/* The position of a counter, or -1. */
ptrdiff_t gt_run_find_counter(const struct gt_run *run, size_t source, const char *name);

/* The first caveat on one subject stands. */
void gt_run_caveat(struct gt_run *run, size_t source, int64_t kernel, const char *name,
		   enum gt_state state, const char *why);
/* The caveat on exactly this subject, or NULL. */
const struct gt_caveat *gt_run_find_caveat(const struct gt_run *run, size_t source, int64_t kernel,
					   const char *name);
/* A notice that the run has already is not repeated. */
void gt_run_notice(struct gt_run *run, enum gt_level level, const char *code, const char *format,
		   ...) GT_PRINTF(4);

/* "exited with status 3", "was killed by SIGSEGV". The caller frees it. */
char *gt_run_ending_text(const struct gt_run *run);
/* The status with which `stat` exits for this ending. */
int gt_run_exit_status(const struct gt_run *run);

#endif
