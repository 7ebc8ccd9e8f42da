/* What tells the rows of one kernel apart, for people. The caller frees each text, which may be
 * empty. */
#ifndef GT_FORMATS_OUT_ROW_LABELS_H
#define GT_FORMATS_OUT_ROW_LABELS_H

#include "analysis/summary.h"

/* "768x66/384": work items and group. */
char *gt_shape_label(const struct gt_row *row);
/* "2x66/384": the same as CUDA's grid and block, for its launches alone. */
char *gt_grid_label(const struct gt_run *run, const struct gt_row *row);

/* The symbols that stand for more than one code. Release it with gt_map_free(, NULL). */
struct gt_map *gt_symbols_with_twins(const struct gt_run *run);
/* "e761c8b7 (98 regs, 32.8 kB shared)", where the row's symbol is one of those. */
char *gt_code_label(const struct gt_map *twins, const struct gt_row *row);

#endif
