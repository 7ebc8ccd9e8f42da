/* What a user asks of a run. Texts are borrowed, and NULL when not given. Lists are its own. */
#ifndef GT_RECORD_REQUEST_H
#define GT_RECORD_REQUEST_H

#include "backends/clocks.h"
#include "base/pairs.h"
#include "metrics/definition.h"
#include "record/launcher.h"
#include "run/model.h"

#define GT_DEFAULT_OVERHEAD_PPM 20000

/* What to count, and how. */
struct gt_counting {
	struct gt_strings metrics;         /* names and groups; none means the default group */
	struct gt_definitions definitions; /* the user's own metrics */
	enum gt_mode mode;
	int64_t per_kernel;   /* may be GT_EVERY_LAUNCH or GT_SPREAD_LAUNCHES */
	int64_t overhead_ppm; /* in millionths of the program's time, or GT_UNKNOWN */
	enum gt_passes passes;
	struct gt_strings sets; /* see struct gt_plan */
	bool fewest_passes;     /* even if a metric's counters are parted */
	enum gt_clock_policy clocks;
	int64_t interval_ns; /* between samples; 0 to let the sampler choose */
	const char *ranks;   /* that count, as "0,8-15" */
	/* Patterns. The other kernels are still timed. With no `never_count`, the back ends say. */
	const char *never_count, *only_count, *leave_uncounted;
	bool by_range, by_launch; /* the report has a row for each */
};

/* Which launches. */
struct gt_filter {
	const char *kernel, *range;
	int64_t skip, count; /* the last may be GT_EVERY_LAUNCH */
};

/* Which devices. */
struct gt_where {
	const char *backend, *arch, *sysfs;
	bool cold_caches;
	struct gt_strings devices;      /* numbers, as text; none means all */
	struct gt_strings file_devices; /* from a counter file, which may name absent ones */
};

struct gt_tracing {
	bool on;                 /* record calls, copies and ranges too */
	int64_t cpu_interval_ns; /* between samples of the CPU's stacks; 0 for none */
};

struct gt_keeping {
	struct gt_pairs tags;
	bool no_ledger;
	int64_t launches;    /* past which the run is thinned; 0 or less keeps each */
	const char *scratch; /* a folder for the session's files, instead of $TMPDIR */
};

struct gt_request {
	struct gt_strings command;
	struct gt_counting counting;
	struct gt_filter filter;
	struct gt_where where;
	struct gt_tracing tracing;
	struct gt_supervision limits;
	struct gt_keeping keeping;
	struct gt_strings kept; /* texts that came from files, for the fields above */
	int64_t repeats; /* how often the program is run, each time as a run of its own; 0 is 1 */
	bool is_trial;   /* gputally itself asks for the run */
	bool bare;       /* no collector is put into the program */
};

struct gt_request gt_request_default(void);
void gt_request_free(struct gt_request *request);
/* What counting may cost, or GT_UNKNOWN for no limit. */
int64_t gt_overhead_ppm(const struct gt_counting *counting);
/* Whether the filter leaves any launch out. */
bool gt_filter_is_set(const struct gt_filter *filter);
/* The options that bear on counting, as one would type them. The caller frees it. */
char *gt_recipe_of(const struct gt_request *request);
/* Notes in a run what was asked. */
void gt_request_describe(const struct gt_request *request, struct gt_run *run);

#endif
