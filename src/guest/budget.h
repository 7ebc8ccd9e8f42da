/* Which launches are counted and with which pass, within the run's one budget of time. */
#ifndef GT_GUEST_BUDGET_H
#define GT_GUEST_BUDGET_H

#include "guest/collect.h"

#define GT_NO_PASS (-1)

void gt_budget_init(struct gt_collect_device *device);
/*
 * Call once for each launch that could be counted, in order. `arguments` is a hash of those that
 * may set its size, or 0. If it is wanted and then cannot be counted, the next launch is wanted.
 */
bool gt_budget_wants(struct gt_collect_shape *shape, uint64_t arguments);
/* The pass that a wanted launch gets, which is then booked, or GT_NO_PASS to let it run free. */
int gt_budget_take(struct gt_collect_shape *shape);
/* The same where only this pass can be had. */
int gt_budget_take_pass(struct gt_collect_shape *shape, int pass);
/* Says that counting has stopped, and that this pass would be the cheapest to go on with. */
void gt_budget_suggest_pass(struct gt_collect_device *device, int pass);
/* Says that it has gone on with this one. */
void gt_budget_keep_pass(struct gt_collect_device *device, int pass);
/* Whether a launch that is not wanted, but runs alone anyway, may keep its counts. */
bool gt_budget_takes_extras(void);
bool gt_budget_counts_every_launch(void);
/* Whether launches that the program is timing must be left alone. */
bool gt_budget_spares_timers(void);
/* A hash of what was known of the shape's latest launch before it ran, or 0. */
uint64_t gt_budget_context(const struct gt_collect_shape *shape);

/* Says that counting has held the program up for this long. */
void gt_budget_charge(int64_t ns);
/* The same for starting the counters, once in a process. It is reported, and not budgeted. */
void gt_budget_charge_setup(int64_t ns);
/* Whether something that would hold it up for this long fits what is left. */
bool gt_budget_affords(int64_t ns);

#endif
