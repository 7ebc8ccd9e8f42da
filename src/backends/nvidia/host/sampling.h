/* Sampling on NVIDIA: counters through CUPTI's PM sampling, and levels through NVML. */
#ifndef GT_BACKENDS_NVIDIA_HOST_SAMPLING_H
#define GT_BACKENDS_NVIDIA_HOST_SAMPLING_H

#include "backends/nvidia/config.h"
#include "backends/sampler.h"

extern const struct gt_sampler gt_nvidia_sampler, gt_nvidia_level_sampler;

/* A counter that we record, as positions among the metrics that CUPTI evaluates. */
struct gt_nvidia_sampling_pass {
	size_t count;
	ptrdiff_t ratio;   /* that takes a share of the count, or -1 */
	bool rest;         /* the other share */
	ptrdiff_t percent; /* of the peak, where the count is one of cycles, or -1 */
	double peak;       /* for each cycle */
	ptrdiff_t channel; /* the cycles of one channel, where the peak is the memory's, or -1 */
};

struct gt_nvidia_sample_set {
	struct gt_nvidia_config config;
	GT_ARRAY(struct gt_nvidia_sampling_pass) passes;
	int memory_bus_bits; /* set by the sampler */
};

/* With CUPTI loaded. Release the set also after a failure. */
CUptiResult gt_nvidia_sample_set_make(struct gt_nvidia_sample_set *set, const char *chip,
				      const struct gt_strings *counters);

/* A counter's count before any share is taken, from the metrics of one sample. */
double gt_nvidia_sampled_count(const struct gt_nvidia_sample_set *set,
			       const struct gt_nvidia_sampling_pass *pass, const double *metrics);

int gt_nvidia_plan_sampling(struct gt_sampling_plan *plan, struct gt_catalog *catalog,
			    const struct gt_strings *metrics, const struct gt_machine *machine,
			    const struct gt_device *device);
double gt_nvidia_count_of_shape(const char *counter, const struct gt_key *kernel);
double gt_nvidia_tracing_cost(const char *counter, const struct gt_key *kernel);

#endif
