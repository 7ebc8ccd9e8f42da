/* CUPTI's range profiler. An image holds each range's work, from which metrics are worked out. */
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <dlfcn.h>
#include <math.h>
#include <string.h>

#include "standin.h"

#define MOST_RANGES 1024
#define HOST_DELAY_NS 8000

struct range {
	double items, instructions, ns, work;
};

struct image {
	size_t count;
	struct range ranges[];
};

struct CUpti_RangeProfiler_Object {
	bool enabled, started, pushed, spoilt;
	CUpti_ProfilerRange kind;
	const uint8_t *config;
	size_t pass_count, pass, asked_pass;
	struct image *image;
	size_t most, count;
	struct range ranges[MOST_RANGES];
};

static CUpti_RangeProfiler_Object profilers[STANDIN_GPUS];

_Atomic uint64_t standin_counted_launches;

#define CHECK_SIZE(parameters, type)                                                               \
	if ((parameters)->structSize != type##_STRUCT_SIZE)                                        \
	return CUPTI_ERROR_INVALID_PARAMETER

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *pParams)
{
	return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *pParams)
{
	CHECK_SIZE(pParams, CUpti_Device_GetChipName_Params);
	pParams->pChipName = "GH100";
	return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerDeviceSupported(CUpti_Profiler_DeviceSupported_Params *pParams)
{
	pParams->isSupported = pParams->wsl = standin_misbehaves("wsl")
						      ? CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED
						      : CUPTI_PROFILER_CONFIGURATION_SUPPORTED;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params *pParams)
{
	CUpti_RangeProfiler_Object *profiler = &profilers[pParams->ctx->device];

	CHECK_SIZE(pParams, CUpti_RangeProfiler_Enable_Params);
	if (standin_misbehaves("no-permission"))
		return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
	if (standin_misbehaves("busy") || profiler->enabled)
		return CUPTI_ERROR_HARDWARE_BUSY;
	memset(profiler, 0, sizeof(*profiler));
	profiler->enabled = true;
	pParams->pRangeProfilerObject = profiler;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params *pParams)
{
	pParams->pRangeProfilerObject->enabled = pParams->pRangeProfilerObject->started = false;
	return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params *pParams)
{
	CHECK_SIZE(pParams, CUpti_RangeProfiler_GetCounterDataSize_Params);
	pParams->counterDataSize =
		sizeof(struct image) + pParams->maxNumOfRanges * sizeof(struct range);
	return pParams->maxNumOfRanges <= MOST_RANGES ? CUPTI_SUCCESS
						      : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiRangeProfilerCounterDataImageInitialize(
	CUpti_RangeProfiler_CounterDataImage_Initialize_Params *pParams)
{
	memset(pParams->pCounterData, 0, pParams->counterDataSize);
	return CUPTI_SUCCESS;
}

static size_t passes_of(const CUpti_RangeProfiler_SetConfig_Params *setting)
{
	__typeof__(cuptiProfilerHostGetNumOfPasses) *ask =
		dlsym(RTLD_NEXT, "cuptiProfilerHostGetNumOfPasses");
	CUpti_Profiler_Host_GetNumOfPasses_Params asking = {
		CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE,
		.configImageSize = setting->configSize,
		.pConfigImage = (uint8_t *)setting->pConfig};

	if (!ask || ask(&asking))
		standin_violation("the configuration has no passes");
	return asking.numOfPasses;
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params *pParams)
{
	CUpti_RangeProfiler_Object *profiler = pParams->pRangeProfilerObject;

	CHECK_SIZE(pParams, CUpti_RangeProfiler_SetConfig_Params);
	profiler->spoilt = profiler->config && profiler->config != pParams->pConfig;
	profiler->config = pParams->pConfig;
	profiler->pass_count = pParams->replayMode == CUPTI_UserReplay ? passes_of(pParams) : 1;
	profiler->asked_pass = pParams->passIndex;
	profiler->image = (struct image *)pParams->pCounterDataImage;
	profiler->kind = pParams->range;
	profiler->most =
		(pParams->counterDataImageSize - sizeof(struct image)) / sizeof(struct range);
	return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params *pParams)
{
	CUpti_RangeProfiler_Object *profiler = pParams->pRangeProfilerObject;

	if (!profiler->enabled || !profiler->image || profiler->started)
		return CUPTI_ERROR_INVALID_OPERATION;
	profiler->started = true;
	if (profiler->asked_pass != profiler->pass)
		standin_violation("passes come in turn, whichever is asked for");
	/* As when a library launches through a call that has no callback. */
	if (standin_misbehaves("extra-range"))
		profiler->ranges[profiler->count++] = (struct range){32, 20, 1000, 32};
	return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params *pParams)
{
	CUpti_RangeProfiler_Object *profiler = pParams->pRangeProfilerObject;

	profiler->started = false;
	pParams->passIndex = profiler->pass = (profiler->pass + 1) % profiler->pass_count;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerPushRange(CUpti_RangeProfiler_PushRange_Params *pParams)
{
	CUpti_RangeProfiler_Object *profiler = pParams->pRangeProfilerObject;

	if (standin_is_capturing())
		standin_violation("a range was pushed during a stream capture");
	profiler->pushed = true;
	profiler->ranges[profiler->count++] = (struct range){.ns = HOST_DELAY_NS};
	return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerPopRange(CUpti_RangeProfiler_PopRange_Params *pParams)
{
	pParams->pRangeProfilerObject->pushed = false;
	return CUPTI_SUCCESS;
}

void standin_count(const struct standin_launch *launch)
{
	CUpti_RangeProfiler_Object *profiler = &profilers[launch->device];
	double items = (double)launch->grid * launch->block,
	       work = items * (double)launch->function->work;

	if (!profiler->started)
		return;
	standin_counted_launches++;
	if (standin_is_green)
		standin_violation("a kernel in a green context was counted");
	if (launch->function->waits_for_peer)
		standin_violation("a kernel that waits for this process was run alone");
	if (profiler->kind == CUPTI_AutoRange && standin_misbehaves("12.6"))
		return;
	if (profiler->kind == CUPTI_AutoRange) {
		profiler->spoilt |= launch->graph != 0;
		if (profiler->count == profiler->most)
			return;
		profiler->ranges[profiler->count++] = (struct range){0};
	} else if (!profiler->pushed) {
		return;
	}

	struct range *range = &profiler->ranges[profiler->count - 1];

	range->items += items;
	range->work += work;
	range->instructions += work / 32 * (standin_traces_concurrently() ? 28 : 20);
	range->ns += (double)launch->function->ns;
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params *pParams)
{
	CUpti_RangeProfiler_Object *profiler = pParams->pRangeProfilerObject;
	struct image *image = profiler->image;

	for (size_t i = 0; i < profiler->count && image->count < profiler->most; i++)
		image->ranges[image->count++] =
			profiler->spoilt ? (struct range){NAN, NAN, NAN, NAN} : profiler->ranges[i];
	profiler->count = 0;
	return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerGetCounterDataInfo(CUpti_RangeProfiler_GetCounterDataInfo_Params *pParams)
{
	pParams->numTotalRanges = ((const struct image *)pParams->pCounterDataImage)->count;
	return CUPTI_SUCCESS;
}

static double value_of(const char *metric, const struct range *range)
{
	if (strstr(metric, "time_duration") || strstr(metric, "cycles"))
		return range->ns;
	if (strstr(metric, "warps_launched"))
		return range->items / 32;
	if (strstr(metric, "inst_executed"))
		return range->instructions;
	if (strstr(metric, "bytes"))
		return range->work * (strstr(metric, "write") ? 4 : 8);
	/* Half of all look-ups hit. */
	return range->work / (strstr(metric, "lookup_") ? 8 : 4);
}

CUptiResult
cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params *pParams)
{
	const struct image *image = (const struct image *)pParams->pCounterDataImage;

	CHECK_SIZE(pParams, CUpti_Profiler_Host_EvaluateToGpuValues_Params);
	if (pParams->rangeIndex >= image->count)
		return CUPTI_ERROR_INVALID_PARAMETER;
	for (size_t i = 0; i < pParams->numMetrics; i++)
		pParams->pMetricValues[i] =
			value_of(pParams->ppMetricNames[i], &image->ranges[pParams->rangeIndex]);
	return CUPTI_SUCCESS;
}
