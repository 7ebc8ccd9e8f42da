#include "backends/nvidia/config.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Which counters the GPU of the next configuration has, or NULL for all that its chip has. */
static uint8_t *available;

static CUptiResult ask_available(CUpti_ProfilerType type, int ordinal, size_t *size)
{
	CUpti_Profiler_GetCounterAvailability_Params *exact = GT_PARAMS(
		CUpti_Profiler_GetCounterAvailability_Params, .counterAvailabilityImageSize = *size,
		.pCounterAvailabilityImage = available);
	CUpti_PmSampling_GetCounterAvailability_Params *sampled = GT_PARAMS(
		CUpti_PmSampling_GetCounterAvailability_Params, .deviceIndex = (size_t)ordinal,
		.counterAvailabilityImageSize = *size, .pCounterAvailabilityImage = available);
	bool samples = type == CUPTI_PROFILER_TYPE_PM_SAMPLING;
	CUptiResult result = samples ? gt_nv.cuptiPmSamplingGetCounterAvailability(sampled)
				     : gt_nv.cuptiProfilerGetCounterAvailability(exact);

	*size = samples ? sampled->counterAvailabilityImageSize
			: exact->counterAvailabilityImageSize;
	return result;
}

void gt_nvidia_config_for_gpu(const char *chip, CUpti_ProfilerType type, int ordinal)
{
	size_t size = 0;

	free(available);
	available = NULL;
	/* Asking takes the counters for a moment, and up to Hopper a chip's name says it all. */
	if (!fnmatch("@(gv|tu|ga|ad|gh)*", chip, FNM_EXTMATCH) ||
	    ask_available(type, ordinal, &size))
		return;
	available = calloc(size, 1);
	if (available && ask_available(type, ordinal, &size)) {
		free(available);
		available = NULL;
	}
}

CUptiResult gt_nvidia_host_open(CUpti_Profiler_Host_Object **host, const char *chip,
				CUpti_ProfilerType type)
{
	char capitals[32] = "";

	for (size_t i = 0; chip[i] && i + 1 < sizeof(capitals); i++)
		capitals[i] = (char)toupper((unsigned char)chip[i]);

	CUpti_Profiler_Host_Initialize_Params *open =
		GT_PARAMS(CUpti_Profiler_Host_Initialize_Params, .profilerType = type,
			  .pChipName = capitals, .pCounterAvailabilityImage = available);
	CUptiResult result = gt_nv.cuptiProfilerHostInitialize(open);

	*host = result ? NULL : open->pHostObject;
	return result;
}

const char *gt_nvidia_default_suffix(CUpti_MetricType type)
{
	if (type == CUPTI_METRIC_TYPE_COUNTER)
		return ".sum";
	return type == CUPTI_METRIC_TYPE_RATIO ? ".ratio" : ".avg.pct_of_peak_sustained_elapsed";
}

char *gt_nvidia_describe(CUpti_Profiler_Host_GetMetricProperties_Params *about,
			 CUpti_Profiler_Host_Object *host, const char *base, CUpti_MetricType type)
{
	char *full;

	if (asprintf(&full, "%s%s", base, gt_nvidia_default_suffix(type)) < 0)
		return NULL;
	*about = (CUpti_Profiler_Host_GetMetricProperties_Params){
		GT_SIZED(CUpti_Profiler_Host_GetMetricProperties_Params), .pHostObject = host,
		.pMetricName = full};
	if (!gt_nv.cuptiProfilerHostGetMetricProperties(about) && about->metricType == type)
		return full;
	free(full);
	return NULL;
}

static char *full_name(CUpti_Profiler_Host_Object *host, const char *name)
{
	const char *last_dot = strrchr(name, '.');
	/* A base name may have dots too, but only before its "unit__". */
	bool is_bare = !last_dot || strstr(last_dot, "__");
	CUpti_Profiler_Host_GetMetricProperties_Params about;
	char *full = NULL;

	for (CUpti_MetricType type = 0; is_bare && !full && type < CUPTI_METRIC_TYPE__COUNT; type++)
		full = gt_nvidia_describe(&about, host, name, type);
	return full ? full : strdup(name);
}

static CUptiResult add_names(struct gt_nvidia_config *config, const char *const *names,
			     size_t count)
{
	config->names = calloc(count + 1, sizeof(*config->names));
	if (!config->names)
		return CUPTI_ERROR_OUT_OF_MEMORY;
	for (size_t i = 0; i < count + config->has_duration; i++) {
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

static CUptiResult make(struct gt_nvidia_config *config, const char *chip, CUpti_ProfilerType type,
			const char *const *names, size_t count)
{
	CUptiResult result = gt_nvidia_host_open(&config->host, chip, type);

	if (!result)
		result = add_names(config, names, count);
	return result ? result : make_image(config);
}

CUptiResult gt_nvidia_config_make(struct gt_nvidia_config *config, const char *chip,
				  CUpti_ProfilerType type, const char *const *names, size_t count)
{
	struct gt_nvidia_config untimed = {0};
	bool all_patched = type == CUPTI_PROFILER_TYPE_RANGE_PROFILER && count;

	*config = (struct gt_nvidia_config){.has_duration = true};
	for (size_t i = 0; i < count; i++)
		all_patched = all_patched && strstr(names[i], "__sass_");
	/* Counters that patch the kernel share no pass with the time, which would force a replay.
	 */
	if (all_patched && !make(&untimed, chip, type, names, count) && untimed.pass_count == 1) {
		*config = untimed;
		return CUPTI_SUCCESS;
	}
	gt_nvidia_config_free(&untimed);
	return make(config, chip, type, names, count);
}

static bool has_name(const struct gt_nvidia_config *config, const char *name)
{
	for (size_t i = 0; i < config->name_count; i++)
		if (!strcmp(config->names[i], name))
			return true;
	return false;
}

/* Metrics that are added in one call get a pass of their own. */
CUptiResult gt_nvidia_config_join(struct gt_nvidia_config *config, const char *chip,
				  const struct gt_nvidia_config *const *parts, size_t count)
{
	size_t most = 0;

	for (size_t i = 0; i < count; i++)
		most += parts[i]->name_count;
	*config = (struct gt_nvidia_config){.names = calloc(most + 1, sizeof(*config->names))};

	CUptiResult result = config->names ? gt_nvidia_host_open(&config->host, chip,
								 CUPTI_PROFILER_TYPE_RANGE_PROFILER)
					   : CUPTI_ERROR_OUT_OF_MEMORY;

	for (size_t i = 0; i < count && !result; i++) {
		result = gt_nv.cuptiProfilerHostConfigAddMetrics(GT_PARAMS(
			CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = config->host,
			.ppMetricNames = (const char **)parts[i]->names,
			.numMetrics = parts[i]->name_count));
		for (size_t at = 0; at < parts[i]->name_count && !result; at++)
			if (!has_name(config, parts[i]->names[at]) &&
			    !(config->names[config->name_count++] = strdup(parts[i]->names[at])))
				result = CUPTI_ERROR_OUT_OF_MEMORY;
	}
	if (!result)
		result = make_image(config);
	return !result && config->pass_count != count ? CUPTI_ERROR_NOT_SUPPORTED : result;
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
