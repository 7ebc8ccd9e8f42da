/* The processes that descend from the keeper, which are the program and all that it started. */
#ifndef GT_SESSION_FAMILY_H
#define GT_SESSION_FAMILY_H

#include <stddef.h>
#include <sys/types.h>

struct gt_pids {
	pid_t *items;
	size_t count, capacity;
};

void gt_family_set_keeper(pid_t keeper);
/* The caller frees `items`. */
struct gt_pids gt_family_list(void);
/* Signals each of them, and gives their number. */
size_t gt_family_signal(int signal_number);

#endif
