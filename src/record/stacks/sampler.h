/*
 * Samples the call stacks of the program from outside, on a thread of the command's. Running
 * threads are sampled by perf events where the kernel allows them. Sleeping ones, and without perf
 * events running ones too, are looked at on a timer, if they are followed.
 */
#ifndef GT_RECORD_STACKS_SAMPLER_H
#define GT_RECORD_STACKS_SAMPLER_H

#include <sys/types.h>

#include "base/shared/clock.h"
#include "run/model.h"
#include "run/writer.h"

#define GT_DEFAULT_CPU_INTERVAL_NS (2 * GT_NS_PER_MS)

struct gt_stack_sampler;

/* Fails on a processor whose registers we do not know. */
int gt_stack_sampler_check(void);
/* Before the program starts, which must descend from the calling thread. */
struct gt_stack_sampler *gt_stack_sampler_open(int64_t interval_ns);
/* Names, once, a thread whose sleep matters too, such as one that feeds the GPU. */
void gt_stack_sampler_follow(struct gt_stack_sampler *sampler, pid_t pid, pid_t thread);
/* Stores the samples so far. The first call starts the thread, so fork before it. */
void gt_stack_sampler_drain(struct gt_stack_sampler *sampler, struct gt_writer *writer);
/* Stops, stores the rest, and says in the run how the samples were taken. */
void gt_stack_sampler_finish(struct gt_stack_sampler *sampler, struct gt_writer *writer,
			     struct gt_run *run);
/* Accepts NULL. */
void gt_stack_sampler_close(struct gt_stack_sampler *sampler);

#endif
