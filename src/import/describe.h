/* Says what an imported run holds, once its launches are in: devices, metrics, and what is amiss.
 */
#ifndef GT_IMPORT_DESCRIBE_H
#define GT_IMPORT_DESCRIBE_H

#include "import/sink.h"

/* `unmatched` has a flag for each kernel whose passes differ, or is NULL. */
int gt_describe_run(struct gt_sink *sink, const bool *unmatched);

#endif
