#include "cli/request_options.h"

#include "backends/clocks.h"
#include "base/error.h"
#include "base/shared/ranks.h"
#include "record/request.h"

#define MOST_OVERHEAD 100000
#define FIELD(name) offsetof(struct gt_request, name)

static int read_passes(void *field, const char *text)
{
	int position = gt_choose_word(gt_passes_names, GT_PASSES_COUNT, text);

	if (position >= 0)
		*(enum gt_passes *)field = (enum gt_passes)position;
	return position < 0 ? -1 : 0;
}

static int read_mode(void *field, const char *text)
{
	const char *const names[] = {"auto", gt_mode_names[GT_MODE_EXACT],
				     gt_mode_names[GT_MODE_SAMPLE]};
	int position = gt_choose_word(names, GT_COUNT(names), text);

	if (position >= 0)
		*(enum gt_mode *)field = (enum gt_mode)position;
	return position < 0 ? -1 : 0;
}

static int read_overhead(void *field, const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || (*end && !gt_same(end, "%")) ||
	    !(percent >= 0 && percent <= MOST_OVERHEAD))
		return gt_fail("'%s' is not a percentage from 0 to %d, such as 2 or 0.5", text,
			       MOST_OVERHEAD);
	*(int64_t *)field = (int64_t)ceil(percent * 1e4 - 1e-6);
	return 0;
}

static int read_ranks(void *field, const char *text)
{
	if (gt_ranks_hold(text, 0) < 0)
		return gt_fail("'%s' is not a list of ranks such as 0,8-15", text);
	return gt_read_text(field, text);
}

static int read_linger(void *field, const char *text)
{
	*(int64_t *)field = GT_LINGER_FOR_ALL;
	if (!gt_same(text, "all") && gt_read_duration(field, text))
		return gt_fail("%s; `all` waits for every process", gt_error());
	return 0;
}

int gt_read_clocks(void *field, const char *text)
{
	int position = gt_choose_word(gt_clock_policy_names, GT_CLOCK_POLICY_COUNT, text);

	if (position >= 0)
		*(enum gt_clock_policy *)field = (enum gt_clock_policy)position;
	return position < 0 ? -1 : 0;
}

const struct gt_option gt_counting_options[] = {
	{"metrics", 'e', "A,B", gt_read_list, FIELD(counting.metrics),
	 "portable metrics, the vendor's own names, or the groups default, cache, memory, compute, "
	 "occupancy, roofline, bottlenecks and full; may be repeated"},
	{"per-kernel", 0, "N|all", gt_read_count_or_all, FIELD(counting.per_kernel),
	 "count the first N launches of each kernel and shape, for each pass, whatever that costs "
	 "(0 "
	 "gives times alone); with --mode sample, `all` leaves no launch untimed"},
	{"overhead", 0, "PERCENT", read_overhead, FIELD(counting.overhead_ppm),
	 "the share of the program's time that counting may cost (default 2); a run starts with "
	 "what 50 s would earn"},
	{"passes", 0, "HOW", read_passes, FIELD(counting.passes),
	 "when the counters do not fit one pass: rotate them over launches (the default), replay "
	 "each launch, or rerun the program"},
	{"ranks", 0, "LIST", read_ranks, FIELD(counting.ranks),
	 "count only on these ranks, such as 0,8-15; the others are timed"},
	{"mode", 0, "MODE", read_mode, FIELD(counting.mode),
	 "auto: the truest values that leave the program undisturbed (the default); exact: count "
	 "chosen launches one at a time; sample: read the counters on a timer, at full speed"},
	{"interval", 0, "TIME", gt_read_duration, FIELD(counting.interval_ns),
	 "between samples, such as 100us (default: short fine windows, and coarse samples between "
	 "them)"},
	{"clocks", 0, "HOW", gt_read_clocks, FIELD(counting.clocks),
	 "auto: hold the clocks stable during the run where the counters need that (the default); "
	 "stable: on any AMD GPU; leave: never"},
	{"never-count", 0, "REGEX", gt_read_text, FIELD(counting.never_count),
	 "time these kernels but never run them alone, since they wait for others (default: those "
	 "of NCCL, RCCL and the like)"},
	{0},
};

const struct gt_option gt_filter_options[] = {
	{"kernel", 'k', "REGEX", gt_read_text, FIELD(filter.kernel),
	 "only kernels whose names match"},
	{"range", 0, "NAME", gt_read_text, FIELD(filter.range),
	 "only launches made inside the program's range (NVTX, roctx, Vulkan label) of this name; "
	 "* and outer/inner work"},
	{"skip", 0, "N", gt_read_count, FIELD(filter.skip),
	 "leave out the first N matching launches of each process"},
	{"count", 0, "N", gt_read_count_or_all, FIELD(filter.count), "take N launches after those"},
	{"device", 'd', "N", gt_read_numbers, FIELD(where.devices),
	 "only this device; may be repeated"},
	{"backend", 0, "NAME", gt_read_text, FIELD(where.backend),
	 "only this back end; --version lists them"},
	{"arch", 0, "NAME", gt_read_text, FIELD(where.arch), "the chip that a simulator plays"},
	{"cold-caches", 0, NULL, gt_read_flag, FIELD(where.cold_caches),
	 "the simulator empties its caches before each launch"},
	{"sysfs", 0, "DIR", gt_read_text, FIELD(where.sysfs), "read devices from a copy of /sys"},
	{0},
};

const struct gt_option gt_supervision_options[] = {
	{"timeout", 0, "TIME", gt_read_duration, FIELD(limits.timeout_ns),
	 "end the run after this long: 90, 1.5s, 10m"},
	{"stall", 0, "TIME", gt_read_duration, FIELD(limits.stall_ns),
	 "end the run after this long inside one launch"},
	{"grace", 0, "TIME", gt_read_duration, FIELD(limits.grace_ns),
	 "between SIGTERM and SIGKILL (default 2s, and 10s for a signal sent to gputally)"},
	{"linger", 0, "TIME|all", read_linger, FIELD(limits.linger_ns),
	 "once the program has ended, how long to wait for another launch of its children before "
	 "reporting (default 3s); they run on unharmed"},
	{"locate", 0, NULL, gt_read_flag, FIELD(limits.locate),
	 "trace the program as a debugger does, to say where it is if it crashes"},
	{"no-ledger", 0, NULL, gt_read_flag, FIELD(keeping.no_ledger),
	 "keep this run out of the ledger, as a -o with %r, %h or %p does"},
	{"tag", 0, "KEY=VALUE", gt_read_pair, FIELD(keeping.tags),
	 "label the run; may be repeated"},
	{0},
};
