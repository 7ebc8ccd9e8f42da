/* The part of a report that only a traced run has. For any other run these write nothing. */
#ifndef GT_REPORT_OVERVIEW_H
#define GT_REPORT_OVERVIEW_H

#include "report/format.h"
#include "report/json_writer.h"

int gt_put_overview(FILE *out, const struct gt_style *style, struct gt_runfile *file);
/* The member "trace". */
int gt_json_overview(struct gt_json *json, struct gt_runfile *file);

#endif
