/* A set of metrics as CUPTI configures it. It needs no GPU. For the helper and the collector. */
#ifndef GT_BACKENDS_NVIDIA_CONFIG_H
#define GT_BACKENDS_NVIDIA_CONFIG_H

#include <stdint.h>

#include "backends/nvidia/api.h"

/* A counted launch has no activity record, so every pass has this as its last metric. */
#define GT_NVIDIA_DURATION "gpu__time_duration.sum"

struct gt_nvidia_config {
	CUpti_Profiler_Host_Object *host;
	char **names; /* in full, and then the duration */
	size_t name_count;
	uint8_t *image;
	size_t image_size, pass_count;
	bool has_duration; /* as the last name */
};

/*
 * Fits the configurations that follow to one GPU, which may lack counters of its chip. For the
 * range profiler, a context of that GPU must be current.
 */
void gt_nvidia_config_for_gpu(const char *chip, CUpti_ProfilerType type, int ordinal);
CUptiResult gt_nvidia_host_open(CUpti_Profiler_Host_Object **host, const char *chip,
				CUpti_ProfilerType type);
/* What a name with no suffix stands for. */
const char *gt_nvidia_default_suffix(CUpti_MetricType type);
/*
 * Asks about a base name with that suffix, since CUPTI 12 knows no bare name. Gives the full name,
 * which the caller frees, or NULL if there is no such metric of this type.
 */
char *gt_nvidia_describe(CUpti_Profiler_Host_GetMetricProperties_Params *about,
			 CUpti_Profiler_Host_Object *host, const char *base, CUpti_MetricType type);

/* Release with gt_nvidia_config_free(), also after a failure. */
CUptiResult gt_nvidia_config_make(struct gt_nvidia_config *config, const char *chip,
				  CUpti_ProfilerType type, const char *const *names, size_t count);
/* One configuration whose passes are these, which have one each. Release it in any case. */
CUptiResult gt_nvidia_config_join(struct gt_nvidia_config *config, const char *chip,
				  const struct gt_nvidia_config *const *parts, size_t count);
void gt_nvidia_config_free(struct gt_nvidia_config *config);

#endif
