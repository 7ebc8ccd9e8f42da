/* The sampling of one device while a program runs, and what goes from it into the run. */
#ifndef GT_RECORD_SAMPLING_SAMPLED_DEVICE_H
#define GT_RECORD_SAMPLING_SAMPLED_DEVICE_H

#include "record/sampling/attribution.h"
#include "record/sampling/device_sampler.h"
#include "record/sampling/history.h"
#include "run/writer.h"

/* What the attribution takes for one kernel: the launches of one class, or some kind of copy. */
struct gt_work {
	size_t kernel; /* in the run, or the kind of other work */
	int32_t class;
	uint16_t is_other, unpatched;
};

/* The launches of one kind of work inside those of a graph. */
struct gt_graph_part {
	size_t graph, work; /* the last is SIZE_MAX for the graph's own */
	double launches;
};

struct gt_graph_launch {
	size_t graph, process;
	int64_t sequence;
};

enum gt_sampler_state {
	GT_SAMPLER_UNUSED,
	GT_SAMPLER_STARTING,
	GT_SAMPLER_AT_WORK,  /* or failed, with no other way to the counters */
	GT_SAMPLER_DECLINED, /* the device's collectors count instead */
};

/* Fill in the sampler, and leave the rest zeroed. */
struct gt_sampled_device {
	struct gt_device_sampler sampler;
	struct gt_attribution *attribution;
	GT_ARRAY(struct gt_history) histories; /* one for each pass */
	struct gt_graph_launch *recent_graphs; /* by sequence number */
	GT_ARRAY(struct gt_graph_part) graph_parts;
	GT_ARRAY(struct gt_work) works;
	struct gt_map *graph_part_positions, *work_positions;
	double activity_before, ns_before; /* on the device, before the program started */
	enum gt_sampler_state state;
	bool program_started;
	bool filtered;    /* launches that the filters leave out go unreported */
	bool may_decline; /* its first API can count too */
};

/* For a struct gt_window_reader whose context is the sampled device. */
void gt_sampled_device_take_window(void *context, const struct gt_window *window);
void gt_sampled_device_take_launch(struct gt_sampled_device *sampled, const struct gt_run *run,
				   const struct gt_launch *launch);
void gt_sampled_device_take_other_work(struct gt_sampled_device *sampled, uint32_t kind,
				       int64_t start_ns, int64_t end_ns);
/* Stores the estimates so far, for a recovery. */
void gt_sampled_device_save(struct gt_sampled_device *sampled, struct gt_run *run, size_t device,
			    struct gt_writer *writer);
/* Shares out what is left, and stores it with caveats and notices. `device` is the run's. */
void gt_sampled_device_conclude(struct gt_sampled_device *sampled, struct gt_run *run,
				size_t device, struct gt_writer *writer);
void gt_sampled_device_close(struct gt_sampled_device *sampled);

/* device_notices.c. The share of the time between launches in which others used the device. */
double gt_sampled_device_other_work(const struct gt_sampled_device *sampled);
/* Whether something kept the device busy before the program could. */
bool gt_sampled_device_was_busy(const struct gt_sampled_device *sampled);
/* Says why a kernel has no estimate from some pass. `all` are some of its launches. */
void gt_sampled_device_explain_miss(const struct gt_sampled_device *sampled, struct gt_run *run,
				    size_t kernel, struct gt_population all);
void gt_sampled_device_explain(const struct gt_sampled_device *sampled, struct gt_run *run,
			       size_t device);

#endif
