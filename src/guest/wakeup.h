/* Tells a device's sampler that a new kernel is coming, so that a fine window may catch it. */
#ifndef GT_GUEST_WAKEUP_H
#define GT_GUEST_WAKEUP_H

#include "guest/collect.h"

/* An idle sampler has its window open within this long. */
#define GT_HEAD_START_NS INT64_C(3000000)

/* Waits for at most `patience_ns` until a window is open. That time is charged to the budget. */
void gt_wakeup_announce(const struct gt_collect_device *device, int64_t patience_ns);
/* The launch is with the device, so that the window may soon end. */
void gt_wakeup_launched(const struct gt_collect_device *device);

/* Call for each launch of a shape that has been announced. A loop of several is worth a long
 * window. */
void gt_wakeup_follow(struct gt_collect_shape *shape);
/* A context is about to end, which keeps a sampler out of the driver. It first ends its window. */
void gt_wakeup_leave(const struct gt_collect_device *device);

#endif
