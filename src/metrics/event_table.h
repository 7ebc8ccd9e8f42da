/* Counters that are events of hardware blocks: the tables of data/, and what follows from them. */
#ifndef GT_METRICS_EVENT_TABLE_H
#define GT_METRICS_EVENT_TABLE_H

#include "base/data.h"
#include "metrics/catalog.h"
#include "metrics/definition.h"

/* Adds the rows for the catalog's chip, and lets it take names such as NAME_sum and NAME[3]. */
void gt_event_table_load(struct gt_catalog *catalog, const struct gt_data_file *file);
/* The rows for one chip. */
struct gt_definitions gt_event_table_definitions(const struct gt_data_file *file, const char *chip);
/* Call after adding counters. Gives each the dimensions of its block. */
void gt_event_table_complete(struct gt_catalog *catalog);

#endif
