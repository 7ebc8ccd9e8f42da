/* The tables of `nsys stats --format csv`, whose headings end in a unit: "Total Time (ns)". */
#ifndef GT_FORMATS_IN_NSYS_TABLE_H
#define GT_FORMATS_IN_NSYS_TABLE_H

#include "formats/in/sink.h"

/* The column of the first of the keys, as for gt_csv_column() but with any unit after it. */
size_t gt_nsys_column(const struct gt_csv_reader *table, const char *keys);
/* Sets `*ns` from the current row, to NAN for an empty cell or no column. */
int gt_nsys_time(struct gt_sink *sink, size_t column, gt_number *ns);
/* Whether a row of this name is a copy or a fill. */
bool gt_nsys_is_copy(const char *name);
/* False, with a notice, if another kind of table in this file has given its kernels already. */
bool gt_nsys_claim(struct gt_sink *sink);

#endif
