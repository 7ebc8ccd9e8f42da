/* What `watch` runs on: the devices' samplers, and their values tick by tick. */
#ifndef GT_RECORD_MONITOR_H
#define GT_RECORD_MONITOR_H

#include "analysis/tracks.h"
#include "backends/clocks.h"
#include "record/sampling/device_sampler.h"
#include "run/recorder.h"

struct gt_monitor;

struct gt_monitor_sampler {
	struct gt_device_sampler sampler;
	struct gt_monitor *monitor;
	size_t source; /* in the run */
	struct gt_clocks clocks;
	bool counts, failure_told;
};

/* What a counter has added up to since the last tick. */
struct gt_accrual {
	double sum, ns;
};

struct gt_monitor {
	struct gt_machine machine;
	struct gt_recorder recorder; /* its run has one source for each device */
	GT_ARRAY(struct gt_monitor_sampler) samplers;
	struct gt_accrual *accruals; /* one for each of the run's counters */
	struct gt_tracks tracks;

	/* The last tick. Its counts are one for each counter, and its values one for each track. */
	int64_t ticks, start_ns, end_ns;
	double *counts;
	gt_number *values;
	bool *rotated; /* for each source: its counters took turns, and are scaled up */
};

struct gt_monitor_request {
	struct gt_strings metrics, devices;
	const char *sysfs;
	int64_t interval_ns;
	enum gt_clock_policy clocks;
};

/* Starts the samplers. Close it also after a failure. */
int gt_monitor_open(struct gt_monitor *monitor, const struct gt_monitor_request *request);
/* Takes what the samplers have sent. False when none is left running. */
bool gt_monitor_read(struct gt_monitor *monitor);
void gt_monitor_tick(struct gt_monitor *monitor);
/* Stores the last tick as samples, and as a launch of a kernel that stands for the whole device. */
void gt_monitor_record(struct gt_monitor *monitor);
void gt_monitor_close(struct gt_monitor *monitor);

#endif
