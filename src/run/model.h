/*
 * The run model: everything about a run that grows with its kernels. Launches and readings, which
 * grow with its length, stream through the store. Parts refer to each other by position.
 */
#ifndef GT_RUN_MODEL_H
#define GT_RUN_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/device.h"
#include "base/interner.h"
#include "base/shared/key.h"
#include "base/shared/registers.h"
#include "base/shared/vocabulary.h"
#include "base/text.h"
#include "base/units.h"
#include "run/callers.h"

enum gt_ending {
	GT_ENDED_EXIT,
	GT_ENDED_SIGNAL,
	GT_ENDED_TIMEOUT,
	GT_ENDED_STALL,
	GT_ENDED_INTERRUPTED,
	GT_ENDING_COUNT
};

extern const char *const gt_ending_names[GT_ENDING_COUNT];

struct gt_process {
	int64_t pid, rank;
	int64_t attempt; /* which run of the program, from 0, under --passes rerun */
	char *name, *host;
};

/* A setting: for how long counting held the program up. */
#define GT_SETTING_OVERHEAD "overhead_ns"

/* Facts of a source. The judge and the recorder go by these, and know no back end. */
#define GT_SOURCE_RUNS_ON "runs_on"           /* back ends that see the same launches, by blanks */
#define GT_SOURCE_WHOLE_DEVICE "whole_device" /* every process sets and feeds its counters */
#define GT_SOURCE_GATED "clocks_gated"        /* the clock state, if counters may read 0 in it */
#define GT_SOURCE_FAILED "failed "            /* and a name: the calibration that it failed */

/* Resources are GT_UNKNOWN where they are not known. */
struct gt_kernel {
	struct gt_key key;
	/* The texts behind the key. The symbol is the program's; the code may be NULL. */
	const char *symbol, *code;
	int64_t registers, shared_bytes, scratch_bytes;
	struct gt_register_kinds register_kinds;
};

#define GT_NO_RESOURCES                                                                            \
	.registers = GT_UNKNOWN, .shared_bytes = GT_UNKNOWN, .scratch_bytes = GT_UNKNOWN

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

static inline bool gt_state_is_missing(enum gt_state state)
{
	return state >= GT_NOT_COLLECTED;
}

/* Either may be NULL. Of two that are as grave, the first. */
static inline const struct gt_caveat *gt_graver(const struct gt_caveat *first,
						const struct gt_caveat *second)
{
	return !first || (second && second->state > first->state) ? second : first;
}

/* How often a process entered a range. */
struct gt_entries {
	size_t process, range;
	int64_t count;
	uint64_t edit; /* the run's `entry_edits` when it last rose */
};

struct gt_notice {
	enum gt_level level;
	char *code, *text;
};

struct gt_run {
	int64_t id; /* in the ledger, or GT_UNKNOWN */
	char *source, *started;
	enum gt_mode mode;
	struct gt_strings command;
	int64_t wall_ns;
	enum gt_ending ending;
	/* The signal's number or the exit status, or GT_UNKNOWN if no end was seen. */
	int64_t ending_code;
	int64_t pass_count;
	struct gt_pairs tags;
	struct gt_pairs settings;  /* how it was collected: passes, per_kernel, filters */
	struct gt_strings request; /* the names asked for, groups among them */
	struct gt_strings metrics; /* the same with the groups spelt out */
	struct gt_interner names, ranges;
	GT_ARRAY(struct gt_device) devices;
	GT_ARRAY(struct gt_source) sources;
	GT_ARRAY(struct gt_process) processes;
	GT_ARRAY(struct gt_kernel) kernels;
	GT_ARRAY(struct gt_caller) callers;
	GT_ARRAY(struct gt_entries) entries;
	GT_ARRAY(struct gt_counter) counters;
	GT_ARRAY(struct gt_caveat) caveats;
	GT_ARRAY(struct gt_notice) notices;
	struct gt_map *kernel_positions, *caller_positions, *counter_positions, *caveat_positions;
	struct gt_map *entry_positions;
	uint64_t entry_edits;
	size_t indexed_kernels;
	bool has_caveats[2][2]; /* on missing values, and on single kernels; spares look-ups */
	uint64_t caveat_edits;  /* rises when one is changed, and not merely added */
};

/* A counter's values for one launch. */
struct gt_reading {
	size_t counter;
	int64_t pass;
	gt_number value; /* the sum over its instances */
	size_t instance_count;
	const double *instances; /* NULL unless there are several */
};

struct gt_launch {
	size_t kernel, process;
	int64_t sequence; /* rises with the order of submission in its process */
	int64_t queue, start_ns, duration_ns, range; /* each may be GT_UNKNOWN */
	uint32_t caller;                             /* from 1, or 0 */
	uint32_t flags;                              /* enum gt_launch_flag */
	size_t reading_count;
	const struct gt_reading *readings;
	const struct gt_doubted *doubted; /* see run/doubts.h */
	/* From a digest: so many more launches were like this one in all but queue and start. */
	int64_t copies;
	/* With GT_LAUNCH_UNTIMED: the mean of those just before it. Any start is a guess. */
	int64_t likely_ns;
};

/* Spools and files have one field for both durations, and the flag says which it holds. */
static inline int64_t gt_launch_stored_ns(const struct gt_launch *launch)
{
	return launch->flags & GT_LAUNCH_UNTIMED ? launch->likely_ns : launch->duration_ns;
}

static inline void gt_launch_restore_ns(struct gt_launch *launch, int64_t stored_ns)
{
	bool untimed = launch->flags & GT_LAUNCH_UNTIMED;

	launch->duration_ns = untimed ? GT_UNKNOWN : stored_ns;
	launch->likely_ns = untimed && stored_ns > 0 ? stored_ns : 0;
}

void gt_run_init(struct gt_run *run);
void gt_run_free(struct gt_run *run);

/* Each of these finds the part, or adds a copy of it, and gives its position. */
size_t gt_run_device(struct gt_run *run, const struct gt_device *device);
size_t gt_run_source(struct gt_run *run, size_t device, const char *backend, const char *chip);
/* The numbers of its texts in the key are filled in. */
size_t gt_run_kernel(struct gt_run *run, const struct gt_kernel *kernel);
size_t gt_run_counter(struct gt_run *run, const struct gt_counter *counter);
/* The same for a caller, but it gives its number. The depth is filled in. */
uint32_t gt_run_caller(struct gt_run *run, const struct gt_caller *caller);
/* False for a process or a range that the run lacks, or an impossible count. */
bool gt_run_enter(struct gt_run *run, size_t process, size_t range, int64_t count);
int64_t gt_run_entries(const struct gt_run *run, size_t process, size_t range);
/* Frees memory that a run which is only read does not need. gt_run_kernel() rebuilds it. */
void gt_run_drop_kernel_index(struct gt_run *run);
/* The position of a counter, or -1. */
ptrdiff_t gt_run_find_counter(const struct gt_run *run, size_t source, const char *name);

/* The key of a launch, with all its parts. */
struct gt_key gt_launch_key(const struct gt_run *run, const struct gt_launch *launch);

static inline const struct gt_caller *gt_caller_at(const struct gt_run *run, uint32_t number)
{
	return number ? &run->callers.items[number - 1] : NULL;
}

const struct gt_device *gt_source_device(const struct gt_run *run, size_t source);

/* A subject has one caveat for a missing value and one for a value that is there: the gravest. */
void gt_run_caveat(struct gt_run *run, size_t source, int64_t kernel, const char *name,
		   enum gt_state state, const char *why);
/* That on exactly this subject, or NULL. */
const struct gt_caveat *gt_run_find_caveat(const struct gt_run *run, size_t source, int64_t kernel,
					   const char *name, bool on_missing);
/* The graver of that and the one on the whole source. */
const struct gt_caveat *gt_run_caveat_on(const struct gt_run *run, size_t source, int64_t kernel,
					 const char *name, bool on_missing);
/* Takes back what was said of all of a source's counters, when they come from elsewhere. */
void gt_run_withdraw_caveats(struct gt_run *run, size_t source);
/* A notice that the run has already is not repeated. */
void gt_run_notice(struct gt_run *run, enum gt_level level, const char *code, const char *format,
		   ...) GT_PRINTF(4);

/* For how long counting held the program up, or GT_UNKNOWN for a run that does not say. */
int64_t gt_run_overhead_ns(const struct gt_run *run);
/* "exited with status 3", "was killed by SIGSEGV". The caller frees it. */
char *gt_run_ending_text(const struct gt_run *run);
/* The status with which `stat` exits for this ending. */
int gt_run_exit_status(const struct gt_run *run);
/* By a signal for a fault of its own, or under a shell that reported one. */
bool gt_run_has_crashed(const struct gt_run *run);

#endif
