/* A pivot, in each format that can show one. */
#ifndef GT_FORMATS_OUT_SWEEP_H
#define GT_FORMATS_OUT_SWEEP_H

#include "analysis/pivot.h"
#include "base/json_writer.h"
#include "base/terminal.h"

void gt_sweep_table(FILE *out, const struct gt_pivot *pivot, const struct gt_style *style);
void gt_sweep_csv(FILE *out, const struct gt_pivot *pivot);
/* As the member "pivot" of an open object. */
void gt_sweep_json(struct gt_json *json, const struct gt_pivot *pivot);
/* The same with no more lines and steps than a plot can show, and the number of the others. */
void gt_sweep_json_for_plot(struct gt_json *json, const struct gt_pivot *pivot);

#endif
