/* The part of a report that only a traced run has. For any other run the first two write nothing.
 */
#ifndef GT_FORMATS_OUT_OVERVIEW_H
#define GT_FORMATS_OUT_OVERVIEW_H

#include "analysis/gaps.h"
#include "base/json_writer.h"
#include "base/terminal.h"
#include "run/runfile.h"

int gt_put_overview(FILE *out, const struct gt_style *style, struct gt_runfile *file);
/* The member "trace". */
int gt_json_overview(struct gt_json *json, struct gt_runfile *file);

/* Adds why the device was idle, and what came next. */
void gt_describe_gap(struct gt_text *text, const struct gt_gap *gap);

#endif
