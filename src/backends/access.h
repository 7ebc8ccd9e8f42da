/* Whether this user may use a device, and where the system keeps its libraries. */
#ifndef GT_BACKENDS_ACCESS_H
#define GT_BACKENDS_ACCESS_H

#include "backends/machine.h"

bool gt_machine_is_container(const struct gt_machine *machine);
/*
 * Whether `node`, such as /dev/kfd, can be opened to read and write. If not, it files `finding`
 * with the cause and its remedy. `for_container` is the option that gives a container the node.
 */
bool gt_machine_check_node(struct gt_machine *machine, struct gt_finding finding, const char *node,
			   const char *for_container);
/* Adds the files that match `pattern` in LD_LIBRARY_PATH and the system's library folders. */
void gt_machine_find_library(struct gt_strings *paths, const struct gt_machine *machine,
			     const char *pattern);
/* Files a finding if `variable` is set, since it hides devices or numbers them anew. */
void gt_machine_check_visibility(struct gt_machine *machine, const char *backend,
				 const char *variable);

#endif
