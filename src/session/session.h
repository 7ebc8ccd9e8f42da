/* A session: one profiled program, from the checking of the request to its run file. */
#ifndef GT_SESSION_SESSION_H
#define GT_SESSION_SESSION_H

#include "backends/clocks.h"
#include "catalog/custom.h"
#include "core/run.h"

#define GT_DEFAULT_PER_KERNEL 8
#define GT_DEFAULT_NEVER_COUNT "[Nn]ccl|rccl|mscclKernel|nvshmem|rocshmem|cross_device_reduce"

/* Texts are borrowed, and NULL when not given. Lists belong to the request. */
struct gt_request {
	struct gt_strings command;
	struct gt_strings metrics; /* names and groups; none means the default group */
	struct gt_strings devices; /* numbers, as text; none means all */
	struct gt_pairs tags;
	struct gt_definitions definitions; /* the user's own metrics */
	struct gt_strings file_devices;    /* from a counter file, which may name absent ones */
	struct gt_strings kept;            /* texts that came from files, for the fields below */
	bool fewest_passes;                /* even if a metric's counters are parted */
	const char *kernel, *never_count, *backend, *arch, *sysfs, *mode;
	const char *only_count, *leave_uncounted; /* patterns; the other kernels are still timed */
	const char *scratch;             /* a folder for the session's files, instead of $TMPDIR */
	const char *range;               /* only launches inside a range of this name */
	bool by_range;                   /* count each kernel in each range */
	bool by_launch;                  /* the report has a row for each launch */
	bool trace;                      /* record calls, copies and ranges too */
	int64_t cpu_interval_ns;         /* between samples of the CPU's stacks; 0 for none */
	int64_t skip, count, per_kernel; /* the last two may be GT_EVERY_LAUNCH */
	enum gt_passes passes;
	enum gt_clock_policy clocks;
	const char *ranks; /* that count, as "0,8-15" */
	bool no_ledger;
	bool locate;                  /* trace the program, to see where it crashes */
	const struct gt_trial *trial; /* when gputally itself asks for the run; else NULL */
	int64_t interval_ns;          /* between samples; 0 to let the sampler choose */
	int64_t timeout_ns, stall_ns; /* 0 for none */
	int64_t grace_ns;             /* between SIGTERM and SIGKILL; GT_UNKNOWN for the default */
	int64_t linger_ns;            /* how long idle children may outlive the program */
};

void gt_request_init(struct gt_request *request);
void gt_request_free(struct gt_request *request);

struct gt_session;

/* Checks and plans the request, which must outlive the session. Nothing is started. */
struct gt_session *gt_session_open(const struct gt_request *request);
/* How often the program will run. */
int64_t gt_session_attempts(const struct gt_session *session);
/* Runs the program and records the run. Gives the status to exit with, or -1 on our failure. */
int gt_session_run(struct gt_session *session);
/* The run file, which exists until the session is closed. NULL if the program never started. */
const char *gt_session_file(const struct gt_session *session);
/* Accepts NULL. */
void gt_session_close(struct gt_session *session);

/* Finishes the runs of gputally processes on this host that were killed, and says so. */
void gt_recover_runs(void);

#endif
