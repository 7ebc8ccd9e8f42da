/* Other profilers' files as a run. */
#ifndef GT_IMPORT_IMPORT_H
#define GT_IMPORT_IMPORT_H

#include "store/runfile.h"

/* What the files do not say, or say ambiguously. Zeroed memory leaves it all to the files. */
struct gt_import_options {
	char *arch;
	char decimal; /* '.', ',' or 0 */
	struct gt_pairs tags;
	int64_t most_summarised; /* launches that a summary may stand for; 0 for the usual limit */
};

/*
 * Reads files and folders, or "-" for standard input, into a run file in `work_folder`, which the
 * caller removes. Gives the file's path, which the caller frees, or NULL.
 */
char *gt_import(const struct gt_strings *paths, const struct gt_import_options *options,
		const char *work_folder);

#endif
