/*
 * A back end's sampler: reads a whole device's counters on a timer, whoever is using it. All but
 * `plan` and `tracing_cost` run in a supervised child, one for each device, and may load vendor
 * libraries. They fail with -1 or NULL and gt_error().
 */
#ifndef GT_BACKENDS_SAMPLER_H
#define GT_BACKENDS_SAMPLER_H

#include "backends/machine.h"
#include "base/shared/key.h"
#include "metrics/plan/plan.h"

/*
 * Takes what happened between two times on CLOCK_REALTIME: one value for each counter of the pass
 * that was running, in its order, summed over instances. Time that no sample covers counts as lost.
 */
struct gt_sample_sink {
	void (*take)(void *context, int64_t start_ns, int64_t end_ns, const double *values);
	void *context;
};

struct gt_sampling_plan {
	/* Every pass has `replays` 1. Metrics that cannot be sampled are in `unsupported`. */
	struct gt_plan plan;
	/* A counter of every pass that stands still on an idle device, or NULL. */
	char *activity;
	/* By counter: how its sampled value differs from the one that exact mode gives. */
	struct gt_pairs remarks;
	struct gt_strings compute_only; /* counters that do not see a render pass */
};

struct gt_sampler {
	/* The interval that can be kept up for ever, and that of short windows, or 0 for none. */
	int64_t coarse_ns, fine_ns;
	int64_t own_fine_ns; /* for its own API, whose launches need no samples to find the clock;
				or 0 */
	int64_t shortest_ns; /* that --interval may ask for */
	/* The samples that the device keeps between reads. 0: each read takes one. */
	size_t capacity;
	size_t longest_window; /* in samples, for a device that is steadily at work; or 0 */
	/* OpenCL and Vulkan have no other way to these counters, so `stat` samples them unasked. */
	bool serves_other_apis;
	bool sees_copies; /* its own collector reports them, and the launches that get no row */
	bool has_blanks;  /* a value may be NAN; otherwise that spoils its sample */

	/* In the command. It may make a portable name of the catalog a counter. */
	int (*plan)(struct gt_sampling_plan *plan, struct gt_catalog *catalog,
		    const struct gt_strings *metrics, const struct gt_machine *machine,
		    const struct gt_device *device);
	/* What this back end's own collector adds to a counter in timing one launch. Optional. */
	double (*tracing_cost)(const char *counter, const struct gt_key *kernel);

	/* What a launch of this shape must count, or 0 if the shape does not tell. Optional. */
	double (*count_of_shape)(const char *counter, const struct gt_key *kernel);

	/* Gives the state for the others. The child ends without closing it. */
	void *(*open)(const struct gt_machine *machine, const struct gt_source *source,
		      const struct gt_plan *plan);
	int (*start)(void *state, size_t pass, int64_t interval_ns);
	int (*stop)(void *state); /* optional */
	/*
	 * Gives the samples that it has not given yet, and follows every stop. A device that goes
	 * on counting while it is stopped may give the pause as one sample after the next start. 1
	 * means that samples were lost and that it has stopped.
	 */
	int (*read)(void *state, const struct gt_sample_sink *sink);
};

void gt_sampling_plan_free(struct gt_sampling_plan *plan);

#endif
