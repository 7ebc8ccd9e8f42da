/* In the sampler's child: when to start, stop and read, and the messages that go to the command. */
#ifndef GT_RECORD_SAMPLING_SCHEDULE_H
#define GT_RECORD_SAMPLING_SCHEDULE_H

#include <sys/types.h>

#include "backends/sampler.h"

struct gt_sampling_job {
	const struct gt_sampler *sampler;
	const struct gt_machine *machine;
	const struct gt_source *source;
	const struct gt_sampling_plan *plan;
	int64_t interval_ns;
	const char
		*wakeup; /* a FIFO that collectors write to when a new kernel is coming, or NULL */
	bool short_windows; /* they see more places in the program, but show the clocks less well */
};

enum gt_message_kind {
	GT_MESSAGE_READY,
	GT_MESSAGE_WINDOW, /* its edges and then its values follow */
	GT_MESSAGE_OVERRUN,
	GT_MESSAGE_END, /* the text of a failure may follow */
};

struct gt_message {
	uint32_t kind, pass, fine, count;
	uint64_t size; /* of what follows; a multiple of 8 */
};

/* Samples until a byte comes on `control`, and writes messages to `samples`. */
void gt_schedule_run(const struct gt_sampling_job *job, int samples, int control);

#endif
