/* Says what an imported run holds, once its launches are in: devices, metrics and faults. */
#ifndef GT_FORMATS_IN_DESCRIBE_H
#define GT_FORMATS_IN_DESCRIBE_H

#include "formats/in/sink.h"

int gt_describe_run(struct gt_sink *sink);

#endif
