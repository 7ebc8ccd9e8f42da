/* The processes that descend from the keeper, which are the program and all that it started. */
#ifndef GT_RECORD_FAMILY_H
#define GT_RECORD_FAMILY_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct gt_pids {
	pid_t *items;
	size_t count, capacity;
};

struct gt_relative {
	pid_t pid, parent;
	char name[16];
	bool is_running, has_ended;
};

struct gt_family {
	struct gt_relative *items;
	size_t count, capacity;
};

/* Every process that there is, in rising order. The caller frees `items`, here and below. */
struct gt_pids gt_processes_list(void);
/* `strangers`, from before the root began, are not looked at. Those that are gone are dropped. */
struct gt_family gt_family_survey(pid_t root, struct gt_pids *strangers);
/* A root of 0 has none. */
struct gt_pids gt_family_list(pid_t root);
/* Signals each of them, and gives their number. */
size_t gt_family_signal(pid_t root, int signal_number);

#endif
