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
};

CUptiResult gt_nvidia_host_open(CUpti_Profiler_Host_Object **host, const char *chip,
				CUpti_ProfilerType type);
/* What a name with no suffix stands for. */
const char *gt_nvidia_default_suffix(CUpti_MetricType type);

/* Release with gt_nvidia_config_free(), also after a failure. */
CUptiResult gt_nvidia_config_make(struct gt_nvidia_config *config, const char *chip,
				  CUpti_ProfilerType type, const char *const *names, size_t count);
void gt_nvidia_config_free(struct gt_nvidia_config *config);

#endif
