/* A row's caller, in words and in JSON. */
#ifndef GT_FORMATS_OUT_CALLERS_H
#define GT_FORMATS_OUT_CALLERS_H

#include "analysis/summary.h"
#include "base/json_writer.h"

/* For a view that is by range or by a caller's parts. The caller frees each. */
char *gt_part_heading(const struct gt_summary *summary);
char *gt_part_label(const struct gt_summary *summary, const struct gt_row *row, size_t columns);

/* For flame graphs: the view with the same filters, and a row's frames from the outermost to its
 * kernel. */
struct gt_view gt_flame_view(const struct gt_view *view);
struct gt_strings gt_flame_frames(const struct gt_run *run, const struct gt_row *row);
/* The total of a value, or with NULL of the time. NAN if it has none. A graph's kernels stand for
 * it. */
gt_number gt_flame_weight(const struct gt_row *row, const struct gt_value *value);

void gt_json_caller(struct gt_json *json, const struct gt_summary *summary,
		    const struct gt_row *row);

#endif
