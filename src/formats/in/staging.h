/*
 * A trace's launches and spans, which a file gives in any order. They wait on disk until all have
 * come. Then each launch gets the ranges and scopes that were open around its call, and all go to
 * the sink.
 */
#ifndef GT_FORMATS_IN_STAGING_H
#define GT_FORMATS_IN_STAGING_H

#include "formats/in/scopes.h"
#include "formats/in/sink.h"

struct gt_staging;

/* NULL on a failure. */
struct gt_staging *gt_staging_open(struct gt_sink *sink);
/* With `in_groups`, the launch's `work_items` are groups, as the grid of most APIs is. */
int gt_stage_launch(struct gt_staging *staging, const struct gt_imported_launch *imported,
		    bool in_groups);
/* A call's kind is set by its name. One with no start or duration is left out. */
int gt_stage_span(struct gt_staging *staging, const struct gt_imported_span *span);
int gt_stage_scope(struct gt_staging *staging, int64_t thread, const struct gt_scope_event *scope);
/* Hands them all over, unless `failed`, and releases it. Accepts NULL, as a failure. */
int gt_staging_close(struct gt_staging *staging, bool failed);

/* Our name for a copy, from one that has "HtoD", "Device-to-Host", "memset" or the like. */
const char *gt_copy_name(const char *theirs);

#endif
