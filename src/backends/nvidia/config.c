#include "backends/nvidia/config.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

CUptiResult gt_nvidia_host_open(CUpti_Profiler_Host_Object **host, const char *chip,
				CUpti_ProfilerType type)
{
	char capitals[32] = "";

	for (size_t i = 0; chip[i] && i + 1 < sizeof(capitals); i++)
		capitals[i] = (char)toupper((unsigned char)chip[i]);

	CUpti_Profiler_Host_Initialize_Params open = {
		GT_SIZED(CUpti_Profiler_Host_Initialize_Params), .profilerType = type,
		.pChipName = capitals};
	CUptiResult result = gt_nv.cuptiProfilerHostInitialize(&open);

	*host = result ? NULL : open.pHostObject;
	return result;
}

const char *gt_nvidia_default_suffix(CUpti_MetricType type)
{
	if (type == CUPTI_METRIC_TYPE_COUNTER)
		return ".sum";
	return type == CUPTI_METRIC_TYPE_RATIO ? ".ratio" : ".avg.pct_of_peak_sustained_elapsed";
}

static char *full_name(CUpti_Profiler_Host_Object *host, const char *name)
{
	const char *last_dot = strrchr(name, '.');
	CUpti_Profiler_Host_GetMetricProperties_Params properties = {
		GT_SIZED(CUpti_Profiler_Host_GetMetricProperties_Params), .pHostObject = host,
		.pMetricName = name};
	/* A base name may have dots too, but only before its "unit__". */
	bool is_bare = (!last_dot || strstr(last_dot, "__")) &&
		       !gt_nv.cuptiProfilerHostGetMetricProperties(&properties);
	char *full;

	return asprintf(&full, "%s%s", name,
			is_bare ? gt_nvidia_default_suffix(properties.metricType) : "") < 0
		       ? NULL
		       : full;
}

static CUptiResult add_names(struct gt_nvidia_config *config, const char *const *names,
			     size_t count)
{
	config->names = calloc(count + 1, sizeof(*config->names));
	if (!config->names)
		return CUPTI_ERROR_OUT_OF_MEMORY;
	for (size_t i = 0; i <= count; i++) {
		config->names[i] =
			full_name(config->host, i < count ? names[i] : GT_NVIDIA_DURATION);
		if (!config->names[config->name_count++])
			return CUPTI_ERROR_OUT_OF_MEMORY;
	}
	return gt_nv.cuptiProfilerHostConfigAddMetrics(GT_PARAMS(
		CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = config->host,
		.ppMetricNames = (const char **)config->names, .numMetrics = config->name_count));
}

static CUptiResult make_image(struct gt_nvidia_config *config)
{
	CUpti_Profiler_Host_GetConfigImageSize_Params size = {
		GT_SIZED(CUpti_Profiler_Host_GetConfigImageSize_Params),
		.pHostObject = config->host};
	CUptiResult result = gt_nv.cuptiProfilerHostGetConfigImageSize(&size);

	if (result)
		return result;
	config->image_size = size.configImageSize;
	config->image = calloc(config->image_size, 1);
	if (!config->image)
		return CUPTI_ERROR_OUT_OF_MEMORY;
	result = gt_nv.cuptiProfilerHostGetConfigImage(
		GT_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = config->host,
			  .configImageSize = config->image_size, .pConfigImage = config->image));

	CUpti_Profiler_Host_GetNumOfPasses_Params passes = {
		GT_SIZED(CUpti_Profiler_Host_GetNumOfPasses_Params),
		.configImageSize = config->image_size, .pConfigImage = config->image};

	if (!result)
		result = gt_nv.cuptiProfilerHostGetNumOfPasses(&passes);
	config->pass_count = passes.numOfPasses;
	return result;
}

CUptiResult gt_nvidia_config_make(struct gt_nvidia_config *config, const char *chip,
				  CUpti_ProfilerType type, const char *const *names, size_t count)
{
	*config = (struct gt_nvidia_config){0};

	CUptiResult result = gt_nvidia_host_open(&config->host, chip, type);

	if (!result)
		result = add_names(config, names, count);
	return result ? result : make_image(config);
}

void gt_nvidia_config_free(struct gt_nvidia_config *config)
{
	if (config->host)
		gt_nv.cuptiProfilerHostDeinitialize(GT_PARAMS(
			CUpti_Profiler_Host_Deinitialize_Params, .pHostObject = config->host));
	for (size_t i = 0; i < config->name_count; i++)
		free(config->names[i]);
	free(config->names);
	free(config->image);
	*config = (struct gt_nvidia_config){0};
}
