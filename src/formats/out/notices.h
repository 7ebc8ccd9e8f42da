/* A run's notices, for people and for scripts. */
#ifndef GT_FORMATS_OUT_NOTICES_H
#define GT_FORMATS_OUT_NOTICES_H

#include "base/json_writer.h"
#include "base/terminal.h"
#include "run/model.h"

/* Gives each notice once. One that differs from an earlier in its device alone is added to that. */
void gt_each_notice(const struct gt_run *run,
		    void (*show)(void *context, enum gt_level level, const char *text),
		    void *context);
void gt_put_notices(FILE *out, const struct gt_style *style, const struct gt_run *run);
void gt_json_notices(struct gt_json *json, const struct gt_run *run);

#endif
