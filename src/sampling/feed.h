/* One device's sampler, run in a child so that its crashes and hangs are not ours. */
#ifndef GT_SAMPLING_FEED_H
#define GT_SAMPLING_FEED_H

#include "sampling/schedule.h"

struct gt_feed_reader {
	/* The window holds until this returns. */
	void (*take)(void *context, const struct gt_window *window);
	void *context;
};

/* Zeroed memory is one that was never started. */
struct gt_sample_feed {
	pid_t child; /* 0 once it is over */
	int samples, control;
	const struct gt_plan *plan;
	struct gt_text unread;
	bool ready;
	int64_t overruns; /* how often the device made more samples than it could keep */
	char *failure;    /* why it ended before its time, or NULL */
};

/* The job's plan must outlive the feed. Like all that follows, a failure sets `failure`. */
void gt_feed_start(struct gt_sample_feed *feed, const struct gt_sampling_job *job);
/* Takes what has come, without waiting. */
void gt_feed_read(struct gt_sample_feed *feed, const struct gt_feed_reader *reader);
/* Reads until the counters are running. */
void gt_feed_await(struct gt_sample_feed *feed, const struct gt_feed_reader *reader);
/* Asks for the last samples. gt_feed_finish() does so too, but then feeds end one by one. */
void gt_feed_wind_up(struct gt_sample_feed *feed);
void gt_feed_finish(struct gt_sample_feed *feed, const struct gt_feed_reader *reader);
void gt_feed_close(struct gt_sample_feed *feed);

#endif
