/* What reading an imported run adds: its file was not planned by us, and may be a summary. */
#ifndef GT_ANALYSIS_IMPORTED_H
#define GT_ANALYSIS_IMPORTED_H

#include "analysis/summary.h"
#include "catalog/catalog.h"

/* A setting that every imported run has: the formats of its files. */
#define GT_SETTING_IMPORTED "imported"
/* A setting for a file with no single launches: "means", or "extremes" if it has those too. */
#define GT_SETTING_SUMMARY "summary"

/* Whether the run has all that the catalog's formula for `name` needs on this source. */
bool gt_run_feeds(const struct gt_run *run, size_t source, struct gt_catalog *catalog,
		  const char *name);
/* Where the run lacks what a formula needs, takes the first of data/import.yaml that it can feed.
 */
void gt_imported_formulas(const struct gt_run *run, size_t source, struct gt_catalog *catalog);
/* Applies a caveat on the source's times, and takes away what a summary does not know. */
void gt_imported_times(const struct gt_run *run, size_t source, struct gt_times *times);

#endif
