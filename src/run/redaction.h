/* Keeps secrets out of runs: before they are stored, and on reading those that were stored whole.
 */
#ifndef GT_RUN_REDACTION_H
#define GT_RUN_REDACTION_H

#include <sqlite3.h>

#include "run/model.h"

/* Its command and tags. Says whether it changed any. Notices are redacted as they are made. */
bool gt_run_redact(struct gt_run *run);
/* Writes the command and tags of `run` into the run file, and leaves no old bytes there. */
int gt_redact_file(const char *path, const struct gt_run *run);
/* Gives SQL redact_line(line), redact_text(text) and redact_value(name, value). */
void gt_sql_add_redaction(sqlite3 *database);

#endif
