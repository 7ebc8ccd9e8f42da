/* The processes that descend from the keeper, which are the program and all that it started. */
#ifndef GT_RECORD_FAMILY_H
#define GT_RECORD_FAMILY_H

#include <stddef.h>
#include <sys/types.h>

struct gt_pids {
	pid_t *items;
	size_t count, capacity;
};

/* A root of 0 has none. The caller frees `items`. */
struct gt_pids gt_family_list(pid_t root);
/* Signals each of them, and gives their number. */
size_t gt_family_signal(pid_t root, int signal_number);

#endif
