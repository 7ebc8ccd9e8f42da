/* How other profilers' files are to be imported. */
#ifndef GT_FORMATS_IN_OPTIONS_H
#define GT_FORMATS_IN_OPTIONS_H

#include "base/pairs.h"
#include "run/recorder.h"

/* What the files do not say, or say ambiguously. Zeroed memory leaves it all to the files. */
struct gt_import_options {
	char *arch;
	char decimal; /* '.', ',' or 0 */
	struct gt_pairs tags;
	enum gt_entry_time ledger;
	int64_t most_summarised; /* launches that a summary may stand for; 0 for the usual limit */
};

#endif
