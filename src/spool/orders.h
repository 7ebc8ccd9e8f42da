/*
 * Orders: how the session tells collectors what to do. The variable names the session's folder,
 * and the file in it is a row of NUL-ended keys and values. A key may come more than once.
 */
#ifndef GT_SPOOL_ORDERS_H
#define GT_SPOOL_ORDERS_H

#define GT_SESSION_VARIABLE "GPUTALLY_SESSION"
#define GT_ORDERS_FILE "orders"

#define GT_ORDER_KERNEL "kernel"           /* only kernels that match this */
#define GT_ORDER_NEVER_COUNT "never-count" /* time these, but never serialise them */
#define GT_ORDER_ONLY_COUNT "only-count"   /* count only these, and time the rest */
#define GT_ORDER_UNCOUNTED "uncounted"     /* time these, and do not count them */
#define GT_ORDER_SKIP "skip"
#define GT_ORDER_COUNT "count"
#define GT_ORDER_PER_KERNEL "per-kernel"
#define GT_ORDER_RANKS "ranks"             /* only these count */
#define GT_ORDER_ONLY_DEVICE "only-device" /* a device's key */
#define GT_ORDER_ONLY_PASS "only-pass"     /* the pass for this run of the program */
#define GT_ORDER_SPARE "spare"             /* launches may go untimed where timing slows them */

/* A folder with a FIFO for each device's key, on which a sampler hears that a new kernel comes. */
#define GT_ORDER_BELLS "bells"
#define GT_BELL_PREFIX "bell-"

/* "BACKEND KEY" opens the plan for a device. Passes follow, each followed by its counters. */
#define GT_ORDER_PLAN "plan"
#define GT_ORDER_PASS "pass" /* its value is how often a launch must run for it, mostly 1 */
#define GT_ORDER_COUNTER "counter"

#endif
