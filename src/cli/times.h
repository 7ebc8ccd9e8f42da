/* Moments in the past, as options give them. */
#ifndef GT_CLI_TIMES_H
#define GT_CLI_TIMES_H

#include "cli/options.h"

/*
 * Both fill a struct gt_label with a timestamp, from an age such as 3d, a date, or a date and time
 * in UTC. The first gives the start of that day, minute or second, and the second its end.
 */
gt_option_reader gt_read_moment, gt_read_end_of_moment;

#endif
