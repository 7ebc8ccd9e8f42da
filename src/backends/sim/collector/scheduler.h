/*
 * Plays the traces of a launch on the compute units. As many groups are resident as the chip
 * would hold, and each of their waves issues one instruction in turn. Traces may come from any
 * thread in any order, and are played in the order of their groups, so the counts never vary.
 */
#ifndef GT_BACKENDS_SIM_COLLECTOR_SCHEDULER_H
#define GT_BACKENDS_SIM_COLLECTOR_SCHEDULER_H

#include "backends/sim/collector/trace.h"

/* One launch at a time. `in_order` lets only one group run at once, for a kernel with atomics. */
void gt_scheduler_begin(struct gt_memory *memory, uint64_t group_size, uint64_t shared_bytes,
			bool in_order);
/* Waits until a group may run. Its trace must follow. */
void gt_scheduler_await(uint64_t group);
/* Takes over the trace. NULL stands for one that could not be made. */
void gt_scheduler_take(struct gt_trace *trace);
/* Leaves the counts in the memory. False if they do not cover `group_count` whole groups. */
bool gt_scheduler_end(uint64_t group_count);

#endif
