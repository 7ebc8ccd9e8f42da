/* One device's sampler, run in a child so that its crashes and hangs are not ours. */
#ifndef GT_RECORD_SAMPLING_PROCESS_H
#define GT_RECORD_SAMPLING_PROCESS_H

#include "record/sampling/schedule.h"
#include "record/sampling/window.h"

struct gt_window_reader {
	/* The window holds until this returns. */
	void (*take)(void *context, const struct gt_window *window);
	void *context;
};

/* Zeroed memory is one that was never started. */
struct gt_sampler_process {
	pid_t child; /* 0 once it is over */
	int samples, control;
	const struct gt_plan *plan;
	struct gt_text unread;
	bool ready;
	int64_t started_ns;
	int64_t overruns; /* how often the device made more samples than it could keep */
	char *failure;    /* why it ended before its time, or NULL */
	uint64_t samples_taken;
	int64_t sampled_ns;
};

/* The job's plan must outlive the process. Like all that follows, a failure sets `failure`. */
void gt_sampler_process_start(struct gt_sampler_process *process,
			      const struct gt_sampling_job *job);
/* Takes what has come, without waiting. */
void gt_sampler_process_read(struct gt_sampler_process *process,
			     const struct gt_window_reader *reader);
/* Whether the counters are running, or never will. A child that takes too long is ended. */
bool gt_sampler_process_has_started(struct gt_sampler_process *process);
/* Reads until then. */
void gt_sampler_process_await(struct gt_sampler_process *process,
			      const struct gt_window_reader *reader);
/* Asks for the last samples without waiting, so that several samplers end side by side. */
void gt_sampler_process_wind_up(struct gt_sampler_process *process);
void gt_sampler_process_finish(struct gt_sampler_process *process,
			       const struct gt_window_reader *reader);
void gt_sampler_process_close(struct gt_sampler_process *process);

#endif
