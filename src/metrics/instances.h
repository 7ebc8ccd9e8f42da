/*
 * Names that are made from a counter's: NAME[3], NAME_sum, _avr, _min and _max, NAME_ACCUM,
 * accumulate(NAME,HIGH_RES), BLOCK:EVENT, and its spellings in other tools.
 */
#ifndef GT_METRICS_INSTANCES_H
#define GT_METRICS_INSTANCES_H

#include "base/text.h"
#include "metrics/catalog.h"

/* A catalog's `complete` and `offer`. Its facts map the start of a name to another spelling. */
struct gt_metric *gt_instances_complete(struct gt_catalog *catalog, const char *name);
void gt_instances_offer(struct gt_catalog *catalog, struct gt_nearest *nearest);

/* Adds `name` unless it is there. NAME[0-31] becomes a name for each instance. */
void gt_instances_spell_out(struct gt_strings *names, const char *name);

#endif
