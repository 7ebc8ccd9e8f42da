/* A graph lasts from its first kernel's start to its last one's end. For this room. */
#ifndef GT_RUN_GRAPHS_H
#define GT_RUN_GRAPHS_H

#include <sqlite3.h>

#include "run/model.h"

/* Takes in the launches from id `first` on. The rest are for when it has seen them all. */
int gt_time_graphs(sqlite3 *database, int64_t first);
/* A graph with no kernel never ran. */
int gt_drop_empty_graphs(sqlite3 *database);

/* Kernels of one launch of a graph that are not stored. */
struct gt_graph_piece {
	int64_t process, sequence, kernels, timed, first_ns, last_ns;
};

/* Zeroed memory is none. */
struct gt_graph_pieces {
	struct gt_graph_piece *items;
	size_t count, capacity;
};

void gt_graph_pieces_add(struct gt_graph_pieces *pieces, const struct gt_launch *kernel);
/* Takes them in, and empties the list. Call it before gt_time_graphs(). */
int gt_graph_pieces_save(struct gt_graph_pieces *pieces, sqlite3 *database);
/* For a file that is reopened without all of its kernels: its graphs keep their times. */
int gt_recall_graph_times(sqlite3 *database);

typedef int gt_graph_visitor(void *context, int64_t id, const struct gt_launch *launch);
/*
 * For the launches that came with neither a time nor readings, and without reading their scattered
 * rows. Gives their number, or -1. Those that never ran are counted but not visited.
 */
int64_t gt_visit_bare_graphs(sqlite3 *database, gt_graph_visitor *visit, void *context);

#endif
