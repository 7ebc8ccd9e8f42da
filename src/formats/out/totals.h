/* The bounds of estimates, and what a sampled run knows of all its launches together. */
#ifndef GT_FORMATS_OUT_TOTALS_H
#define GT_FORMATS_OUT_TOTALS_H

#include "analysis/summary.h"
#include "base/json_writer.h"
#include "base/terminal.h"

/* "within 3.1%". For a value that has a margin. */
struct gt_label gt_bound_label(const struct gt_value *value);
bool gt_bound_is_wide(const struct gt_value *value);

/* Both write nothing for a run that was not sampled. */
void gt_totals_json(struct gt_json *json, const struct gt_summary *summary);
void gt_totals_put(FILE *out, const struct gt_style *style, const struct gt_summary *summary);

#endif
