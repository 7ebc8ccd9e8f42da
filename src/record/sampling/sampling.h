/* Which devices are sampled. A sampler then reads a device's counters, and its collectors only
 * time. */
#ifndef GT_RECORD_SAMPLING_SAMPLING_H
#define GT_RECORD_SAMPLING_SAMPLING_H

#include "base/pairs.h"
#include "guest/record.h"
#include "record/control.h"
#include "record/request.h"
#include "record/sampling/sampled_device.h"
#include "record/targets.h"
#include "run/recorder.h"

/* Start with the first three fields. */
struct gt_sampling {
	const struct gt_request *request;
	struct gt_targets *targets;
	struct gt_recorder *recorder;
	GT_ARRAY(struct gt_sampled_device) devices; /* complete before the first one starts */
	size_t sources_seen;
	uint64_t untimed; /* launches */
	int64_t began_ns, save_at_ns;
	bool any_counted, replaces_counting;
	bool at_once; /* before the program, not when it needs it */
};

/* Decides which devices may be sampled, and marks the targets that will be. */
int gt_sampling_choose(struct gt_sampling *sampling);
/* Starts those that start at once, and tells the collectors. */
void gt_sampling_start(struct gt_sampling *sampling, struct gt_pairs *config);
/* Says whether a device has been settled, so that the collectors must be told. */
bool gt_sampling_read(struct gt_sampling *sampling);
void gt_sampling_tell(const struct gt_sampling *sampling, struct gt_control *control);
/* Now and then, it stores the estimates so far. It then says so, and a checkpoint should follow. */
bool gt_sampling_save(struct gt_sampling *sampling);
void gt_sampling_take_other_work(struct gt_sampling *sampling, size_t source,
				 const struct gt_record_other_work *work);
void gt_sampling_take_launch(struct gt_sampling *sampling, const struct gt_launch *launch);
/* Shares out the samples, and stores the estimates. */
void gt_sampling_finish(struct gt_sampling *sampling);
void gt_sampling_close(struct gt_sampling *sampling);

#endif
