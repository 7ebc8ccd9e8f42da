/* The sampling of one device while a program runs, and what goes from it into the run. */
#ifndef GT_RECORD_SAMPLING_SAMPLED_DEVICE_H
#define GT_RECORD_SAMPLING_SAMPLED_DEVICE_H

#include "record/sampling/attribution.h"
#include "record/sampling/device_sampler.h"
#include "record/sampling/history.h"
#include "run/writer.h"

/* The launches of a kernel inside those of a graph. */
struct gt_graph_part {
	size_t graph, kernel;
	double launches;
};

struct gt_graph_launch {
	size_t graph, process;
	int64_t sequence;
};

/* Fill in the sampler, and leave the rest zeroed. */
struct gt_sampled_device {
	struct gt_device_sampler sampler;
	struct gt_attribution *attribution;
	GT_ARRAY(struct gt_history) histories;      /* one for each pass */
	struct gt_graph_launch *recent_graphs;      /* by sequence number */
	GT_ARRAY(struct gt_graph_part) graph_parts; /* and for each graph, one that is itself */
	struct gt_map *graph_part_positions;
	double activity_before, ns_before; /* on the device, before the program started */
	bool program_started, filtered, joined_late;
};

/* For a struct gt_window_reader whose context is the sampled device. */
void gt_sampled_device_take_window(void *context, const struct gt_window *window);
void gt_sampled_device_take_launch(struct gt_sampled_device *sampled, const struct gt_run *run,
				   const struct gt_launch *launch);
/* Shares out what is left, and stores it with caveats and notices. `device` is the run's. */
void gt_sampled_device_conclude(struct gt_sampled_device *sampled, struct gt_run *run,
				size_t device, struct gt_writer *writer);
void gt_sampled_device_close(struct gt_sampled_device *sampled);

/* device_notices.c. The share of the time between launches in which others used the device. */
double gt_sampled_device_other_work(const struct gt_sampled_device *sampled);
/* Says why a kernel has no estimate from some pass. */
void gt_sampled_device_explain_miss(const struct gt_sampled_device *sampled, struct gt_run *run,
				    size_t kernel);
void gt_sampled_device_explain(const struct gt_sampled_device *sampled, struct gt_run *run,
			       size_t device);

#endif
