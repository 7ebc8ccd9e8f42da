/* Reads the YAML files of data/ into a catalog. */
#ifndef GT_METRICS_DEFINITIONS_H
#define GT_METRICS_DEFINITIONS_H

#include "base/text.h"
#include "metrics/catalog.h"

/*
 * The portable metrics, and all that data/ says of `chip`, which may be NULL or unknown. It needs
 * no vendor library.
 */
struct gt_catalog *gt_catalog_open(const char *chip);

/* Adds the names that are not there yet to `metrics`, with groups and NAME[0-31] spelt out. */
int gt_groups_expand(const struct gt_strings *names, struct gt_strings *metrics);
void gt_groups_list(struct gt_strings *groups);

#endif
