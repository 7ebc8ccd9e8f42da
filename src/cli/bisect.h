/* `doctor --bisect`, which has options of its own. */
#ifndef GT_CLI_BISECT_H
#define GT_CLI_BISECT_H

#include "cli/command.h"

extern const struct gt_command gt_bisect_command;

/* Whether doctor's arguments have --bisect before any --. */
bool gt_asks_to_bisect(int count, char **arguments);

#endif
