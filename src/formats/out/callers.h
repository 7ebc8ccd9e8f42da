/* A row's caller, in words and in JSON. */
#ifndef GT_FORMATS_OUT_CALLERS_H
#define GT_FORMATS_OUT_CALLERS_H

#include "analysis/summary.h"
#include "base/json_writer.h"

/* Adds the stack's frames, outermost first, as "train.py:42 step". */
void gt_stack_labels(struct gt_strings *labels, const struct gt_run *run, uint32_t stack);
/* For a view that is by range or by a caller's parts. The caller frees each. */
char *gt_part_heading(const struct gt_summary *summary);
char *gt_part_label(const struct gt_summary *summary, const struct gt_row *row, size_t columns);
void gt_json_caller(struct gt_json *json, const struct gt_summary *summary,
		    const struct gt_row *row);

#endif
