/*
 * Rebuilds waves. Oclgrind runs the items of a group one by one, from barrier to barrier. Where
 * the lanes of a wave each run an instruction for the n-th time, they are taken to run it together.
 * Each of Oclgrind's threads has a recorder.
 */
#ifndef GT_BACKENDS_SIM_COLLECTOR_RECORDER_H
#define GT_BACKENDS_SIM_COLLECTOR_RECORDER_H

#include "backends/sim/collector/oclgrind.h"
#include "backends/sim/collector/trace.h"

struct gt_sim_recorder;

/* NULL when memory has run out. */
struct gt_sim_recorder *gt_sim_recorder_open(const struct gt_sim_chip *chip);
void gt_sim_recorder_close(struct gt_sim_recorder *recorder);

/* False when memory has run out. The functions below then do nothing. */
bool gt_sim_recorder_begin_group(struct gt_sim_recorder *recorder, uint64_t number,
				 struct gt_size3 size);
void gt_sim_recorder_instruction(struct gt_sim_recorder *recorder, const void *item,
				 const void *instruction, const struct gt_typed_value *result);
/* `item` is NULL for a copy that the whole group makes. */
void gt_sim_recorder_access(struct gt_sim_recorder *recorder, const void *item,
			    enum gt_access access, bool shared, uint64_t address, size_t size);
void gt_sim_recorder_barrier(struct gt_sim_recorder *recorder);
/* Hands over the group's trace, or NULL if no group is open. */
struct gt_trace *gt_sim_recorder_end_group(struct gt_sim_recorder *recorder);

#endif
