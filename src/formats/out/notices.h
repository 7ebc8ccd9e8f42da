/* A run's notices, for people and for scripts. */
#ifndef GT_FORMATS_OUT_NOTICES_H
#define GT_FORMATS_OUT_NOTICES_H

#include "base/json_writer.h"
#include "base/terminal.h"
#include "run/model.h"

void gt_put_notices(FILE *out, const struct gt_style *style, const struct gt_run *run);
void gt_json_notices(struct gt_json *json, const struct gt_run *run);

#endif
