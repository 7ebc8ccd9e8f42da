/*
 * The control page, by which the session configures collectors. It is a file in the session's
 * folder that each collector maps, and it may change while the program runs.
 */
#ifndef GT_BASE_SHARED_CONFIG_H
#define GT_BASE_SHARED_CONFIG_H

#include <stdint.h>

#define GT_SESSION_VARIABLE "GPUTALLY_SESSION" /* names the folder */
#define GT_CONTROL_FILE "control"

struct gt_control_page {
	uint64_t generation; /* rises with each change, and is odd while one is being made */
	uint64_t length;
	/* The run's budget: when it began, and what collectors have spent. They write the second.
	 */
	int64_t started_ns, spent_ns;
	int64_t setup_ns; /* for starting the counters, which no budget can avoid */
	char text[];      /* NUL-ended keys and values in turn. A key may come more than once. */
};

/* A change of these takes effect at the next launch. */
#define GT_CONFIG_KERNEL "kernel"           /* only kernels that match this */
#define GT_CONFIG_NEVER_COUNT "never-count" /* time these, but never serialise them */
#define GT_CONFIG_ONLY_COUNT "only-count"   /* count only these, and time the rest */
#define GT_CONFIG_UNCOUNTED "uncounted"     /* time these, and do not count them */
#define GT_CONFIG_SKIP "skip"
#define GT_CONFIG_COUNT "count"
#define GT_CONFIG_PER_KERNEL "per-kernel"
#define GT_CONFIG_OVERHEAD "overhead" /* in millionths of the run's time; no limit if negative */
/*
 * Each of these has a device's key. A sampler starts only on a device that the program uses. So a
 * collector that has announced one of the first waits for the second, and then heeds the third.
 */
#define GT_CONFIG_MAY_SAMPLE "may-sample"
#define GT_CONFIG_SETTLED "settled"
#define GT_CONFIG_SAMPLED "sampled"
/*
 * The session holds a device's clocks, since it outlives every process of the program, and does so
 * only on devices that the program uses. So with the first of these, a collector that has announced
 * a device waits until the second comes with that device's key.
 */
#define GT_CONFIG_AWAIT_CLOCKS "await-clocks"
#define GT_CONFIG_CLOCKS_READY "clocks-ready"

/* The rest hold as they were when the collector attached. */
#define GT_CONFIG_SPARE_TIMERS "spare-timers" /* count nothing that the program is timing */
#define GT_CONFIG_RANKS "ranks"               /* only these count */
#define GT_CONFIG_ONLY_DEVICE "only-device"   /* a device's key */
#define GT_CONFIG_ONLY_PASS "only-pass"       /* the pass for this run of the program */
#define GT_CONFIG_SKIP_TIMING "skip-timing"   /* launches may go untimed where timing slows them */
#define GT_CONFIG_RANGE "range"               /* only launches inside a range of this name */
#define GT_CONFIG_BY_RANGE "by-range"         /* count each kernel in each range */
#define GT_CONFIG_TRACE "trace"               /* record spans */
#define GT_TRACE_VARIABLE "GPUTALLY_TRACE"    /* the same, for a collector that has not attached */

/* A folder with a FIFO for each device's key, on which a sampler hears that a new kernel comes. */
#define GT_CONFIG_WAKEUPS "wakeups"
#define GT_WAKEUP_PREFIX "wakeup-"
/* The bytes in it. The sampler takes them out only while a window is open. */
#define GT_WAKEUP_COMING 'c'
#define GT_WAKEUP_LAUNCHED 'l'
#define GT_WAKEUP_LOOP 'o' /* several kernels take turns, and none of them is new */
#define GT_WAKEUP_LEAVING 'x'

/* "BACKEND KEY" opens the plan for a device. Passes follow, each followed by its counters. */
#define GT_CONFIG_PLAN "plan"
#define GT_CONFIG_PASS "pass" /* its value is how often a launch must run for it, mostly 1 */
#define GT_CONFIG_COUNTER "counter"
/* The lines of gt_list_events() for all plans. */
#define GT_CONFIG_EVENTS "events"

#endif
