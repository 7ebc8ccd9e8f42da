/* Other profilers' files as a run. */
#ifndef GT_FORMATS_IN_IMPORT_H
#define GT_FORMATS_IN_IMPORT_H

#include "formats/in/options.h"
#include "run/runfile.h"

/* Reads files and folders, or "-" for standard input. Gives the judged run, or NULL. */
struct gt_runfile *gt_import(const struct gt_strings *paths,
			     const struct gt_import_options *options);

#endif
