/*
 * One GPU's range profiler. A pass that fits the hardware runs with "user replay", in which nothing
 * is replayed, and so no memory is saved or restored. That is most of what Nsight Compute pays for.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backends/nvidia/collector/collector.h"
#include "backends/nvidia/collector/trace.h"
#include "backends/nvidia/config.h"
#include "guest/budget.h"

/* The image of a window is initialised each time, at about 25 us a launch that it can hold. */
#define SMALL_WINDOW 64
#define LARGE_WINDOW 1024

struct pass {
	struct gt_nvidia_config config;
	struct gt_collect_reading *readings;
	double *values;
};

struct gt_profiler {
	char chip[32];
	/* Only one context of a GPU can have the profiler. The rest is what that one is set to. */
	CUcontext context;
	CUpti_RangeProfiler_Object *object;
	int pass;
	enum gt_kind kind;
	uint8_t *image;
	size_t image_size;
	struct pass passes[];
};

size_t gt_profiler_capacity(void)
{
	return gt_budget_counts_every_launch() ? LARGE_WINDOW : SMALL_WINDOW;
}

static CUptiResult prepare_pass(struct gt_gpu *gpu, int position)
{
	const struct gt_collect_pass *planned = &gpu->device->passes[position];
	struct pass *pass = &gpu->profiler->passes[position];

	if (pass->config.host)
		return CUPTI_SUCCESS;
	pass->readings = calloc(planned->counter_count, sizeof(*pass->readings));
	pass->values = calloc(planned->counter_count + 1, sizeof(*pass->values));
	if (!pass->readings || !pass->values)
		return CUPTI_ERROR_OUT_OF_MEMORY;
	for (size_t i = 0; i < planned->counter_count; i++)
		pass->readings[i] = (struct gt_collect_reading){
			gt_collect_counter(gpu->device, planned->counters[i], NULL), 1,
			&pass->values[i]};
	gt_nvidia_config_for_gpu(gpu->profiler->chip, CUPTI_PROFILER_TYPE_RANGE_PROFILER,
				 gpu->ordinal);
	return gt_nvidia_config_make(&pass->config, gpu->profiler->chip,
				     CUPTI_PROFILER_TYPE_RANGE_PROFILER, planned->counters,
				     planned->counter_count);
}

static void disable(struct gt_profiler *profiler)
{
	CUcontext ignored;

	if (!profiler->object)
		return;
	gt_nv.cuCtxPushCurrent_v2(profiler->context);
	gt_nv.cuptiRangeProfilerDisable(GT_PARAMS(CUpti_RangeProfiler_Disable_Params,
						  .pRangeProfilerObject = profiler->object));
	gt_nv.cuCtxPopCurrent_v2(&ignored);
	free(profiler->image);
	profiler->image = NULL;
	profiler->object = NULL;
	profiler->context = NULL;
}

static CUptiResult clear_image(const struct gt_profiler *profiler)
{
	return gt_nv.cuptiRangeProfilerCounterDataImageInitialize(GT_PARAMS(
		CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
		.pRangeProfilerObject = profiler->object, .counterDataSize = profiler->image_size,
		.pCounterData = profiler->image));
}

static CUptiResult make_image(struct gt_profiler *profiler, const struct gt_nvidia_config *config,
			      size_t ranges)
{
	CUpti_RangeProfiler_GetCounterDataSize_Params size = {
		GT_SIZED(CUpti_RangeProfiler_GetCounterDataSize_Params),
		.pRangeProfilerObject = profiler->object,
		.pMetricNames = (const char **)config->names,
		.numMetrics = config->name_count,
		.maxNumOfRanges = ranges,
		.maxNumRangeTreeNodes = (uint32_t)ranges};
	CUptiResult result = gt_nv.cuptiRangeProfilerGetCounterDataSize(&size);

	if (result)
		return result;
	profiler->image_size = size.counterDataSize;
	profiler->image = calloc(profiler->image_size, 1);
	return profiler->image ? clear_image(profiler) : CUPTI_ERROR_OUT_OF_MEMORY;
}

/* Another config needs a new profiler object: changing it in place gives NaN or a crash. */
static CUptiResult configure(struct gt_profiler *profiler, CUcontext context, int pass,
			     enum gt_kind kind)
{
	const struct gt_nvidia_config *config = &profiler->passes[pass].config;
	size_t ranges = kind == GT_GRAPH ? 1 : gt_profiler_capacity();
	CUpti_RangeProfiler_Enable_Params enable = {GT_SIZED(CUpti_RangeProfiler_Enable_Params),
						    .ctx = context};

	disable(profiler);

	CUptiResult result = gt_nv.cuptiRangeProfilerEnable(&enable);

	if (result)
		return result;
	profiler->context = context;
	profiler->object = enable.pRangeProfilerObject;
	profiler->pass = pass;
	profiler->kind = kind;
	result = make_image(profiler, config, ranges);
	if (result)
		return result;
	return gt_nv.cuptiRangeProfilerSetConfig(GT_PARAMS(
		CUpti_RangeProfiler_SetConfig_Params, .pRangeProfilerObject = profiler->object,
		.configSize = config->image_size, .pConfig = config->image,
		.counterDataImageSize = profiler->image_size, .pCounterDataImage = profiler->image,
		.range = kind == GT_GRAPH ? CUPTI_UserRange : CUPTI_AutoRange,
		.replayMode = config->pass_count > 1 ? CUPTI_KernelReplay : CUPTI_UserReplay,
		.maxRangesPerPass = ranges, .numNestingLevels = 1, .minNestingLevel = 1,
		.targetNestingLevel = 1));
}

static CUptiResult create(struct gt_gpu *gpu)
{
	gpu->profiler =
		calloc(1, sizeof(*gpu->profiler) + gpu->device->pass_count * sizeof(struct pass));
	if (!gpu->profiler)
		return CUPTI_ERROR_OUT_OF_MEMORY;
	return gt_nvidia_chip_name(gpu->profiler->chip, sizeof(gpu->profiler->chip), gpu->ordinal);
}

CUptiResult gt_profiler_start(struct gt_gpu *gpu, CUcontext context, int pass, enum gt_kind kind)
{
	CUptiResult result = gpu->profiler ? CUPTI_SUCCESS : create(gpu);

	if (result || (result = prepare_pass(gpu, pass)))
		return result;

	struct gt_profiler *profiler = gpu->profiler;
	bool is_set =
		profiler->context == context && profiler->pass == pass && profiler->kind == kind;

	result = is_set ? clear_image(profiler) : configure(profiler, context, pass, kind);
	if (!result)
		result = gt_nv.cuptiRangeProfilerStart(
			GT_PARAMS(CUpti_RangeProfiler_Start_Params,
				  .pRangeProfilerObject = profiler->object));
	if (!result && kind == GT_GRAPH)
		result = gt_nv.cuptiRangeProfilerPushRange(
			GT_PARAMS(CUpti_RangeProfiler_PushRange_Params,
				  .pRangeProfilerObject = profiler->object, .pRangeName = "graph"));
	if (result)
		disable(profiler);
	return result;
}

static CUptiResult decode(const struct gt_profiler *profiler, size_t *range_count)
{
	CUpti_RangeProfiler_GetCounterDataInfo_Params info = {
		GT_SIZED(CUpti_RangeProfiler_GetCounterDataInfo_Params),
		.pCounterDataImage = profiler->image, .counterDataImageSize = profiler->image_size};
	CUptiResult result = CUPTI_SUCCESS;

	/* A kernel that has crashed leaves the profiler in no state to be read. */
	if (gt_nv.cuCtxSynchronize())
		return CUPTI_ERROR_INVALID_CONTEXT;
	if (profiler->kind == GT_GRAPH)
		result = gt_nv.cuptiRangeProfilerPopRange(
			GT_PARAMS(CUpti_RangeProfiler_PopRange_Params,
				  .pRangeProfilerObject = profiler->object));
	if (!result)
		result = gt_nv.cuptiRangeProfilerStop(GT_PARAMS(
			CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = profiler->object));
	if (!result)
		result = gt_nv.cuptiRangeProfilerDecodeData(
			GT_PARAMS(CUpti_RangeProfiler_DecodeData_Params,
				  .pRangeProfilerObject = profiler->object));
	if (!result)
		result = gt_nv.cuptiRangeProfilerGetCounterDataInfo(&info);
	*range_count = info.numTotalRanges;
	return result;
}

/* A graph's range starts and ends on the host's time, so what is measured against time is off. */
static void qualify_graph(const struct gt_gpu *gpu, const struct gt_collect_shape *shape)
{
	static const char why[] =
		"a counted graph's time includes the delays of starting and stopping "
		"the counters";
	const struct gt_collect_pass *pass = &gpu->device->passes[gpu->profiler->pass];

	gt_collect_caveat(gpu->device, shape, "time_ns", GT_NOT_COLLECTED, why);
	for (size_t i = 0; i < pass->counter_count; i++)
		if (strstr(pass->counters[i], "elapsed") || strstr(pass->counters[i], "__time_") ||
		    strstr(pass->counters[i], "per_second") ||
		    strstr(pass->counters[i], "throughput"))
			gt_collect_caveat(gpu->device, shape, pass->counters[i], GT_SUSPECT, why);
}

static void record(const struct gt_gpu *gpu, const struct gt_ranged_launch *ranged, size_t range,
		   bool readable)
{
	const struct gt_profiler *profiler = gpu->profiler;
	const struct pass *pass = &profiler->passes[profiler->pass];
	size_t counter_count = pass->config.name_count - 1;
	struct gt_record_launch launch = {
		.shape = ranged->shape->id,
		.flags = GT_LAUNCH_SERIALISED,
		.pass = (uint32_t)profiler->pass,
		.sequence = ranged->sequence,
		.queue = ranged->queue,
		.start_ns = ranged->start_ns,
		.duration_ns = GT_UNKNOWN,
		.call = (uint32_t)ranged->sequence,
		.range = gt_label_id(gt_nvtx_range_of((uint32_t)ranged->sequence))};

	if (readable &&
	    !gt_nv.cuptiProfilerHostEvaluateToGpuValues(GT_PARAMS(
		    CUpti_Profiler_Host_EvaluateToGpuValues_Params,
		    .pHostObject = pass->config.host, .pCounterDataImage = profiler->image,
		    .counterDataImageSize = profiler->image_size, .rangeIndex = range,
		    .ppMetricNames = (const char **)pass->config.names,
		    .numMetrics = pass->config.name_count, .pMetricValues = pass->values)) &&
	    isfinite(pass->values[counter_count])) {
		launch.reading_count = ranged->wanted ? (uint32_t)counter_count : 0;
		if (profiler->kind == GT_GRAPH)
			qualify_graph(gpu, ranged->shape);
		else
			launch.duration_ns = (int64_t)(pass->values[counter_count] + 0.5);
	}
	gt_collect_launch(&launch, pass->readings);
}

void gt_profiler_stop(struct gt_gpu *gpu, const struct gt_ranged_launch *launches, size_t count)
{
	struct gt_profiler *profiler = gpu->profiler;
	size_t range_count = 0;
	CUcontext ignored;

	gt_nv.cuCtxPushCurrent_v2(profiler->context);

	CUptiResult result = decode(profiler, &range_count);

	gt_nv.cuCtxPopCurrent_v2(&ignored);
	if (result)
		gt_gpu_fail(gpu, result, "reading the counters");
	else if (count && range_count != count)
		gt_collect_notice(
			GT_WARNING, "ranges-differ",
			"CUPTI counted other launches than gputally saw. Their values were "
			"dropped, since they could be credited to the wrong kernel");
	for (size_t i = 0; i < count; i++)
		if (launches[i].shape)
			record(gpu, &launches[i], i, !result && range_count == count);
}

void gt_profiler_forget_context(struct gt_gpu *gpu, CUcontext context)
{
	if (gpu->profiler && gpu->profiler->context == context)
		disable(gpu->profiler);
}
