/* A graph lasts from its first kernel's start to its last one's end. For this room. */
#ifndef GT_RUN_GRAPHS_H
#define GT_RUN_GRAPHS_H

#include <sqlite3.h>

#include "run/model.h"

/* Takes in the launches from id `first` on. The rest are for when it has seen them all. */
int gt_time_graphs(sqlite3 *database, int64_t first);
/* A graph with no kernel never ran. */
int gt_drop_empty_graphs(sqlite3 *database);

typedef int gt_graph_visitor(void *context, int64_t id, const struct gt_launch *launch);
/*
 * For the launches that came with neither a time nor readings, and without reading their scattered
 * rows. Gives their number, or -1. Those that never ran are counted but not visited.
 */
int64_t gt_visit_bare_graphs(sqlite3 *database, gt_graph_visitor *visit, void *context);

#endif
