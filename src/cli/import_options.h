/* What another profiler's files leave unsaid. */
#ifndef GT_CLI_IMPORT_OPTIONS_H
#define GT_CLI_IMPORT_OPTIONS_H

#include "cli/options.h"
#include "formats/in/options.h"

/* --arch and --decimal, for a struct gt_import_options. The caller frees its `arch`. */
extern const struct gt_option gt_import_file_options[];

#endif
