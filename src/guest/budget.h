/* The launch budget: which launches are counted, and with which pass. */
#ifndef GT_GUEST_BUDGET_H
#define GT_GUEST_BUDGET_H

#include "guest/collect.h"

#define GT_NO_PASS (-1)

void gt_budget_init(struct gt_collect_device *device);
/* Whether any later launch of this shape may still be counted. */
bool gt_budget_is_open(const struct gt_collect_shape *shape);
/* The pass that this launch gets, which is then booked, or GT_NO_PASS to let it run free. */
int gt_budget_take(struct gt_collect_shape *shape);
/* The same where only this pass can be had. */
int gt_budget_take_pass(struct gt_collect_shape *shape, int pass);
bool gt_budget_counts_every_launch(void);

#endif
