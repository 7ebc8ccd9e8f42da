/* What reading an imported run adds: labels for names, and times from a summary. */
#ifndef GT_ANALYSIS_IMPORTED_H
#define GT_ANALYSIS_IMPORTED_H

#include "analysis/value.h"
#include "run/model.h"

/* Stands for the back end in the sources of an imported run. */
#define GT_IMPORT_BACKEND "import"
/* A setting that every imported run has: the paths of its files. */
#define GT_SETTING_IMPORTED "imported"
/* A setting for a file with no single launches: "means", or "extremes" if it has those too. */
#define GT_SETTING_SUMMARY "summary"

/*
 * Spells out the groups in `words`, or with none gives the run's own metrics. Lists are split at
 * blanks, so it also puts together again a label such as "Elapsed Cycles".
 */
int gt_expand_for_run(const struct gt_run *run, const struct gt_strings *words,
		      struct gt_strings *names);
/* Applies a caveat on the source's times, and takes away what a summary does not know. */
void gt_imported_times(const struct gt_run *run, size_t source, struct gt_times *times);

#endif
