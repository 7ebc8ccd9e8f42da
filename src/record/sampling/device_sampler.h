/* A sampler at work on one device, with its plan. For `stat` and `watch`. */
#ifndef GT_RECORD_SAMPLING_DEVICE_SAMPLER_H
#define GT_RECORD_SAMPLING_DEVICE_SAMPLER_H

#include "base/shared/clock.h"
#include "record/sampling/process.h"
#include "run/model.h"

#define GT_LONGEST_INTERVAL_NS GT_NS_PER_S

/* Fill in the first three. It must not move once it is started. */
struct gt_device_sampler {
	const struct gt_sampler *method;
	struct gt_source source; /* of the machine; its texts are borrowed */
	struct gt_catalog *catalog;
	struct gt_sampling_plan plan;
	struct gt_sampler_process process;
	int64_t interval_ns;
	bool short_windows; /* see struct gt_sampling_job */
};

/* A failure of either is in the process. */
void gt_device_sampler_plan(struct gt_device_sampler *sampler, const struct gt_machine *machine,
			    const struct gt_strings *metrics);
/* With no counter to read, nothing starts. See struct gt_sampling_job for `wakeup`. */
void gt_device_sampler_run(struct gt_device_sampler *sampler, const struct gt_machine *machine,
			   int64_t interval_ns, const char *wakeup);
/* The position in the run of a counter of a pass, which is added to that source if need be. */
size_t gt_device_sampler_counter(const struct gt_device_sampler *sampler, struct gt_run *run,
				 size_t source, size_t pass, size_t position);
/* Multiplies the ratios in a window by the lengths of their samples, so that all can be summed. */
void gt_device_sampler_weigh_ratios(const struct gt_device_sampler *sampler,
				    const struct gt_window *window);
void gt_device_sampler_close(struct gt_device_sampler *sampler);

#endif
