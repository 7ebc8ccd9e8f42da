/* Advice on bottlenecks, in a table and in JSON. */
#ifndef GT_FORMATS_OUT_ADVICE_H
#define GT_FORMATS_OUT_ADVICE_H

#include "analysis/advice.h"
#include "base/json_writer.h"
#include "base/terminal.h"

/* For the first `style->advice` rows. It goes through the summary again. */
int gt_put_advice(FILE *out, const struct gt_style *style, struct gt_summary *summary);
/* As the member "advice" of a row's object. It writes nothing with a NULL advisor. */
void gt_json_advice(struct gt_json *json, struct gt_advisor *advisor, const struct gt_row *row);

#endif
