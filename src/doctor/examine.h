/* All that `doctor` finds out about a machine. */
#ifndef GT_DOCTOR_EXAMINE_H
#define GT_DOCTOR_EXAMINE_H

#include "backends/machine.h"

/* Probes a scanned machine for at most `limit_ns`, and adds every finding and name. */
void gt_examine(struct gt_machine *machine, int64_t limit_ns);
/* Whether counters can be read through this source. */
bool gt_source_can_count(const struct gt_machine *machine, const struct gt_source *source);

#endif
