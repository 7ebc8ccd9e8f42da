/* The options that fill a struct gt_request, for every command that runs a program. */
#ifndef GT_CLI_REQUEST_OPTIONS_H
#define GT_CLI_REQUEST_OPTIONS_H

#include "cli/options.h"

gt_option_reader gt_read_clocks; /* enum gt_clock_policy */

extern const struct gt_option gt_counting_options[], gt_filter_options[], gt_supervision_options[];

#endif
