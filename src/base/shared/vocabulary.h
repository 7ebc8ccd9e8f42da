/* The enumerations that collectors, run files and reports share. Their values are stored. */
#ifndef GT_BASE_SHARED_VOCABULARY_H
#define GT_BASE_SHARED_VOCABULARY_H

/* How a value was obtained. Of two inputs, the later state here is that of the result. */
enum gt_state {
	GT_MEASURED,
	GT_ESTIMATED,
	GT_SIMULATED,
	GT_UNDEFINED,
	GT_SUSPECT,
	GT_NOT_COLLECTED,
	GT_UNSUPPORTED,
	GT_STATE_COUNT
};

enum gt_kind {
	GT_KERNEL,
	GT_GRAPH,
	GT_RENDER_PASS,
	GT_KIND_COUNT
};

enum gt_level {
	GT_INFO,
	GT_WARNING,
	GT_ERROR,
	GT_LEVEL_COUNT
};

/* What is done when the counters do not fit one pass. */
enum gt_passes {
	GT_ROTATE,
	GT_REPLAY,
	GT_RERUN,
	GT_PASSES_COUNT
};

enum gt_mode {
	GT_MODE_UNSET, /* --mode auto; its name is NULL */
	GT_MODE_EXACT,
	GT_MODE_SAMPLE,
	GT_MODE_WATCH,
	GT_MODE_MIXED, /* of a run with devices of both kinds */
	GT_MODE_COUNT
};

enum gt_launch_flag {
	/* It ran alone, as counted launches do, so its time is not that of a free run. */
	GT_LAUNCH_SERIALISED = 1,
	/* Part of the graph launch that has the same process and sequence number. */
	GT_LAUNCH_IN_GRAPH = 2,
	/* From a later run of the program. It brings readings, and is no further launch. */
	GT_LAUNCH_REPEAT = 4,
	/* Left untimed to keep the program's speed. See `likely_ns` in struct gt_launch. */
	GT_LAUNCH_UNTIMED = 8,
	/* It was timed in a way that adds nothing to its counts. */
	GT_LAUNCH_UNPATCHED = 64,
};

/* A duration, start, size or identifier that is not known. */
#define GT_UNKNOWN (-1)

/* `--per-kernel all` */
#define GT_EVERY_LAUNCH (-1)
/* No --per-kernel: counted launches are spread over the run, within its budget. */
#define GT_SPREAD_LAUNCHES (-2)

extern const char *const gt_state_names[GT_STATE_COUNT];
extern const char *const gt_kind_names[GT_KIND_COUNT];
extern const char *const gt_level_names[GT_LEVEL_COUNT];
extern const char *const gt_passes_names[GT_PASSES_COUNT];
extern const char *const gt_mode_names[GT_MODE_COUNT];

#endif
