/*
 * One GPU's range profiler. A pass that fits the hardware runs with "user replay", in which nothing
 * is replayed, and so no memory is saved or restored. That is most of what Nsight Compute pays for.
 */
#include <dlfcn.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/nvidia/collector/collector.h"
#include "backends/nvidia/collector/trace.h"
#include "backends/nvidia/config.h"
#include "base/shared/clock.h"
#include "guest/budget.h"
#include "guest/hash.h"

/* A configuration takes about 2 ms for each launch that a window can hold. */
#define SMALL_WINDOW 64
#define LARGE_WINDOW 256
/* A replay saves and restores all memory in use. */
#define REPLAY_NS (300 * GT_NS_PER_MS)
#define SAVED_BYTES_PER_NS 3.6

struct pass {
	struct gt_nvidia_config config;
	struct gt_collect_reading *readings;
	double *values;
	int place; /* in the joined configuration, or GT_NO_PASS */
};

struct gt_profiler {
	char chip[32];
	/*
	 * Under a later driver, CUPTI 12 makes no range of its own for a launch. One that we make
	 * has the right counts, but starts and ends on the host's time.
	 */
	bool makes_ranges;
	CUptiResult failure; /* in making the configurations */
	/* All passes that need no replay. To change among them takes 10 ms, and a new configuration
	 * 300. */
	struct gt_nvidia_config joined;
	struct gt_hash *likely_ns; /* by shape and context, for passes that cannot take the time */
	/* Only one context of a GPU can have the profiler. The rest is what that one is set to. */
	CUcontext context;
	CUpti_RangeProfiler_Object *object;
	const struct gt_nvidia_config *config;
	size_t next_place; /* CUPTI goes through a configuration's passes in turn, one for each
			      start */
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

bool gt_profiler_affords(struct gt_gpu *gpu, int pass)
{
	const struct gt_collect_pass *planned = &gpu->device->passes[pass];

	if (planned->replays == 1)
		return true;

	__typeof__(cuMemGetInfo_v2) *memory_info = dlsym(gt_nv.driver, "cuMemGetInfo_v2");
	size_t free_bytes = 0, bytes = 0;

	if (!memory_info || memory_info(&free_bytes, &bytes) ||
	    gt_budget_affords(REPLAY_NS +
			      (int64_t)((double)(bytes - free_bytes) / SAVED_BYTES_PER_NS)))
		return true;
	for (size_t i = 0; i < planned->counter_count && !gpu->explained_replay; i++)
		gt_collect_caveat(
			gpu->device, NULL, planned->counters[i], GT_NOT_COLLECTED,
			"it needs a replay, and to save the memory in use would cost more than "
			"--overhead allows; --passes replay does it all the same");
	gpu->explained_replay = true;
	return false;
}

/*
 * A counter that lives in the cores costs 1 ms a launch to read out, and one that the chip streams
 * out a twentieth of that. Instructions are counted both ways.
 */
static bool make_streamed(struct gt_nvidia_config *config, const char *chip,
			  const struct gt_collect_pass *planned)
{
	const char **names = (const char **)calloc(planned->counter_count, sizeof(*names));
	bool all_stream = names, any_changed = false;

	for (size_t i = 0; all_stream && i < planned->counter_count; i++) {
		const char *name = planned->counters[i];
		bool changes = !strcmp(name, "smsp__inst_executed.sum") ||
			       !strcmp(name, "sm__inst_executed.sum");

		names[i] = changes ? "TPC.TriageCompute.sm__inst_executed_realtime.sum" : name;
		all_stream =
			changes ? !any_changed : !fnmatch("@(dram|lts|gpu)__*", name, FNM_EXTMATCH);
		any_changed |= changes;
	}

	bool made = all_stream && any_changed && !strncmp(chip, "gh", 2) &&
		    !gt_nvidia_config_make(config, chip, CUPTI_PROFILER_TYPE_RANGE_PROFILER, names,
					   planned->counter_count) &&
		    config->pass_count == 1;

	if (!made)
		gt_nvidia_config_free(config);
	free((void *)names);
	return made;
}

static CUptiResult prepare_pass(struct gt_gpu *gpu, int position)
{
	const struct gt_collect_pass *planned = &gpu->device->passes[position];
	struct pass *pass = &gpu->profiler->passes[position];

	pass->place = GT_NO_PASS;
	pass->readings = calloc(planned->counter_count, sizeof(*pass->readings));
	pass->values = calloc(planned->counter_count + 1, sizeof(*pass->values));
	if (!pass->readings || !pass->values)
		return CUPTI_ERROR_OUT_OF_MEMORY;
	for (size_t i = 0; i < planned->counter_count; i++)
		pass->readings[i] = (struct gt_collect_reading){
			gt_collect_counter(gpu->device, planned->counters[i], NULL), 1,
			&pass->values[i]};
	if (make_streamed(&pass->config, gpu->profiler->chip, planned))
		return CUPTI_SUCCESS;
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
static CUptiResult enable(struct gt_profiler *profiler, CUcontext context,
			  const struct gt_nvidia_config *config, enum gt_kind kind)
{
	CUpti_RangeProfiler_Enable_Params enabling = {GT_SIZED(CUpti_RangeProfiler_Enable_Params),
						      .ctx = context};

	disable(profiler);

	CUptiResult result = gt_nv.cuptiRangeProfilerEnable(&enabling);

	if (result)
		return result;
	profiler->context = context;
	profiler->object = enabling.pRangeProfilerObject;
	profiler->config = config;
	profiler->next_place = 0;
	profiler->kind = kind;
	return make_image(profiler, config, kind == GT_GRAPH ? 1 : gt_profiler_capacity());
}

static CUptiResult set_config(const struct gt_profiler *profiler)
{
	const struct gt_nvidia_config *config = profiler->config;
	bool is_graph = profiler->kind == GT_GRAPH,
	     replays = config != &profiler->joined && config->pass_count > 1;

	return gt_nv.cuptiRangeProfilerSetConfig(GT_PARAMS(
		CUpti_RangeProfiler_SetConfig_Params, .pRangeProfilerObject = profiler->object,
		.configSize = config->image_size, .pConfig = config->image,
		.counterDataImageSize = profiler->image_size, .pCounterDataImage = profiler->image,
		.range = is_graph || (profiler->makes_ranges && !replays) ? CUPTI_UserRange
									  : CUPTI_AutoRange,
		.replayMode = replays ? CUPTI_KernelReplay : CUPTI_UserReplay,
		.maxRangesPerPass = is_graph ? 1 : gt_profiler_capacity(), .numNestingLevels = 1,
		.minNestingLevel = 1, .passIndex = profiler->next_place, .targetNestingLevel = 1));
}

/* Passes that CUPTI will not join keep a configuration each. */
static void join_passes(struct gt_profiler *profiler, size_t pass_count)
{
	const struct gt_nvidia_config **parts = (const struct gt_nvidia_config **)calloc(
		pass_count, sizeof(struct gt_nvidia_config *));
	size_t count = 0;

	for (size_t i = 0; parts && i < pass_count; i++)
		if (profiler->passes[i].config.pass_count <= 1)
			parts[count++] = &profiler->passes[i].config;
	if (count > 1 && !gt_nvidia_config_join(&profiler->joined, profiler->chip, parts, count))
		for (size_t i = 0, place = 0; i < pass_count; i++)
			if (profiler->passes[i].config.pass_count <= 1)
				profiler->passes[i].place = (int)place++;
	free((void *)parts);
}

static CUptiResult create(struct gt_gpu *gpu)
{
	size_t pass_count = gpu->device->pass_count;
	uint32_t version = 0;
	int driver = 0;

	gpu->profiler = calloc(1, sizeof(*gpu->profiler) + pass_count * sizeof(struct pass));
	if (!gpu->profiler)
		return CUPTI_ERROR_OUT_OF_MEMORY;

	CUptiResult result =
		gt_nvidia_chip_name(gpu->profiler->chip, sizeof(gpu->profiler->chip), gpu->ordinal);

	if (!result)
		gt_nvidia_config_for_gpu(gpu->profiler->chip, CUPTI_PROFILER_TYPE_RANGE_PROFILER,
					 gpu->ordinal);
	for (size_t i = 0; i < pass_count && !result; i++)
		result = prepare_pass(gpu, (int)i);
	gt_nv.cuptiGetVersion(&version);
	gt_nv.cuDriverGetVersion(&driver);
	gpu->profiler->makes_ranges = version < GT_CUPTI_13_0_0 && driver >= 13000;
	/* CUPTI 12 has not been seen to give the passes of one configuration apart. */
	if (!result && version >= GT_CUPTI_13_0_0)
		join_passes(gpu->profiler, pass_count);
	return gpu->profiler->failure = result;
}

static CUptiResult start(const struct gt_profiler *profiler)
{
	return gt_nv.cuptiRangeProfilerStart(GT_PARAMS(CUpti_RangeProfiler_Start_Params,
						       .pRangeProfilerObject = profiler->object));
}

static CUptiResult stop(struct gt_profiler *profiler)
{
	CUpti_RangeProfiler_Stop_Params *stopping = GT_PARAMS(
		CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = profiler->object);
	CUptiResult result = gt_nv.cuptiRangeProfilerStop(stopping);

	profiler->next_place = profiler->config == &profiler->joined ? stopping->passIndex : 0;
	return result ? result
		      : gt_nv.cuptiRangeProfilerDecodeData(
				GT_PARAMS(CUpti_RangeProfiler_DecodeData_Params,
					  .pRangeProfilerObject = profiler->object));
}

/* The passes before it are run with no launch in them. */
static CUptiResult turn_to(struct gt_profiler *profiler, size_t place)
{
	CUptiResult result = set_config(profiler);

	for (size_t turns = 0; !result && profiler->next_place != place; turns++) {
		result = turns == profiler->joined.pass_count ? CUPTI_ERROR_UNKNOWN
							      : start(profiler);
		result = result ? result : stop(profiler);
		result = result ? result : clear_image(profiler);
		result = result ? result : set_config(profiler);
	}
	return result;
}

CUptiResult gt_profiler_start(struct gt_gpu *gpu, CUcontext context, int pass, enum gt_kind kind)
{
	CUptiResult result = gpu->profiler ? gpu->profiler->failure : create(gpu);

	if (result)
		return result;

	struct gt_profiler *profiler = gpu->profiler;
	int place = profiler->passes[pass].place;
	const struct gt_nvidia_config *config =
		place == GT_NO_PASS ? &profiler->passes[pass].config : &profiler->joined;
	bool is_enabled = profiler->context == context && profiler->config == config &&
			  profiler->kind == kind;

	profiler->pass = pass;
	result = is_enabled ? clear_image(profiler) : enable(profiler, context, config, kind);
	if (!result && (!is_enabled || place != GT_NO_PASS))
		result = turn_to(profiler, place == GT_NO_PASS ? 0 : (size_t)place);
	if (!result)
		result = start(profiler);
	if (!result && kind == GT_GRAPH)
		result = gt_nv.cuptiRangeProfilerPushRange(
			GT_PARAMS(CUpti_RangeProfiler_PushRange_Params,
				  .pRangeProfilerObject = profiler->object, .pRangeName = "graph"));
	if (result)
		disable(profiler);
	return result;
}

static bool has_own_ranges(const struct gt_profiler *profiler)
{
	return profiler->makes_ranges && profiler->kind == GT_KERNEL &&
	       profiler->config->pass_count <= 1;
}

bool gt_profiler_needs_records(const struct gt_gpu *gpu)
{
	return has_own_ranges(gpu->profiler);
}

void gt_profiler_enter(const struct gt_gpu *gpu, size_t number)
{
	char name[24];

	if (!has_own_ranges(gpu->profiler))
		return;
	/* Ranges of one name would be added up. */
	snprintf(name, sizeof(name), "%zu", number);
	gt_nv.cuptiRangeProfilerPushRange(GT_PARAMS(CUpti_RangeProfiler_PushRange_Params,
						    .pRangeProfilerObject = gpu->profiler->object,
						    .pRangeName = name));
}

void gt_profiler_exit(const struct gt_gpu *gpu)
{
	if (has_own_ranges(gpu->profiler))
		gt_nv.cuptiRangeProfilerPopRange(
			GT_PARAMS(CUpti_RangeProfiler_PopRange_Params,
				  .pRangeProfilerObject = gpu->profiler->object));
}

static CUptiResult decode(struct gt_profiler *profiler, size_t *range_count)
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
		result = stop(profiler);
	if (!result)
		result = gt_nv.cuptiRangeProfilerGetCounterDataInfo(&info);
	*range_count = info.numTotalRanges;
	return result;
}

/* A range of ours starts and ends on the host's time, so what is measured against time is off. */
static void qualify(const struct gt_gpu *gpu, const struct gt_collect_shape *shape)
{
	const struct gt_collect_pass *pass = &gpu->device->passes[gpu->profiler->pass];
	const char *why = shape ? "a counted graph's time includes the delays of starting and "
				  "stopping the counters"
				: "CUPTI 12 counts for longer than a launch lasts under this "
				  "driver; set GPUTALLY_CUPTI to a CUPTI 13";

	if (shape)
		gt_collect_caveat(gpu->device, shape, "time_ns", GT_NOT_COLLECTED, why);
	for (size_t i = 0; i < pass->counter_count; i++)
		if (strstr(pass->counters[i], "elapsed") || strstr(pass->counters[i], "__time_") ||
		    strstr(pass->counters[i], "per_second") ||
		    strstr(pass->counters[i], "throughput"))
			gt_collect_caveat(gpu->device, shape, pass->counters[i], GT_SUSPECT, why);
}

/* A launch in a pass that cannot take the time is taken to be like the last in its context. */
static void note_time(struct gt_profiler *profiler, const struct gt_ranged_launch *ranged,
		      struct gt_record_launch *launch)
{
	const uint64_t keys[][2] = {{ranged->shape->id, ranged->context}, {ranged->shape->id, 0}};

	for (size_t i = 0; i < 2 && !(launch->flags & GT_LAUNCH_UNTIMED); i++) {
		int64_t *ns = gt_hash_find(profiler->likely_ns, keys[i], sizeof(keys[i]));

		if (launch->duration_ns != GT_UNKNOWN &&
		    (ns || (ns = gt_hash_add(&profiler->likely_ns, keys[i], sizeof(keys[i]),
					     sizeof(*ns))))) {
			*ns = launch->duration_ns;
		} else if (ns) {
			launch->flags |= GT_LAUNCH_UNTIMED;
			launch->duration_ns = *ns;
		}
	}
}

/* Gives its time, or 0. */
static int64_t record(const struct gt_gpu *gpu, const struct gt_ranged_launch *ranged, size_t range,
		      bool readable)
{
	struct gt_profiler *profiler = gpu->profiler;
	const struct pass *pass = &profiler->passes[profiler->pass];
	size_t counter_count = pass->config.name_count - pass->config.has_duration;
	struct gt_record_launch launch = {
		.shape = ranged->shape->id,
		.flags = GT_LAUNCH_SERIALISED,
		.pass = (uint32_t)profiler->pass,
		.sequence = ranged->sequence,
		.queue = ranged->queue,
		.start_ns = ranged->start_ns,
		.duration_ns = GT_UNKNOWN,
		.call = (uint32_t)ranged->sequence,
		.caller = gt_nvtx_caller_of((uint32_t)ranged->sequence),
		.range = gt_label_id(gt_nvtx_range_of((uint32_t)ranged->sequence))};

	if (readable &&
	    !gt_nv.cuptiProfilerHostEvaluateToGpuValues(GT_PARAMS(
		    CUpti_Profiler_Host_EvaluateToGpuValues_Params,
		    .pHostObject = profiler->config->host, .pCounterDataImage = profiler->image,
		    .counterDataImageSize = profiler->image_size, .rangeIndex = range,
		    .ppMetricNames = (const char **)pass->config.names,
		    .numMetrics = pass->config.name_count, .pMetricValues = pass->values)) &&
	    isfinite(pass->values[pass->config.name_count - 1])) {
		launch.reading_count = ranged->wanted ? (uint32_t)counter_count : 0;
		if (profiler->kind == GT_GRAPH)
			qualify(gpu, ranged->shape);
		else if (pass->config.has_duration && has_own_ranges(profiler))
			launch.duration_ns = gt_activity_time_of((uint32_t)ranged->sequence);
		else if (pass->config.has_duration)
			launch.duration_ns = (int64_t)(pass->values[counter_count] + 0.5);
		if (profiler->kind != GT_GRAPH && gpu->device->pass_count > 1)
			note_time(profiler, ranged, &launch);
	}
	gt_collect_launch(&launch, pass->readings);
	return launch.duration_ns > 0 ? launch.duration_ns : 0;
}

int64_t gt_profiler_stop(struct gt_gpu *gpu, const struct gt_ranged_launch *launches, size_t count)
{
	struct gt_profiler *profiler = gpu->profiler;
	size_t range_count = 0;
	int64_t own_ns = 0;
	CUcontext ignored;

	gt_nv.cuCtxPushCurrent_v2(profiler->context);

	CUptiResult result = decode(profiler, &range_count);

	gt_nv.cuCtxPopCurrent_v2(&ignored);
	if (!result && has_own_ranges(profiler)) {
		gt_activity_flush(false);
		qualify(gpu, NULL);
	}
	if (result)
		gt_gpu_fail(gpu, result, "reading the counters");
	else if (count && range_count != count)
		gt_collect_notice(GT_WARNING, "ranges-differ",
				  "CUPTI counted %zu launches where gputally saw %zu. Their values "
				  "were dropped, since they could be credited to the wrong kernel",
				  range_count, count);
	for (size_t i = 0; i < count; i++)
		if (launches[i].shape)
			own_ns += record(gpu, &launches[i], i, !result && range_count == count);
	for (size_t i = 0; profiler->config == &profiler->joined && i < gpu->device->pass_count;
	     i++)
		if (profiler->passes[i].place == (int)profiler->next_place)
			gt_budget_suggest_pass(gpu->device, (int)i);
	return own_ns;
}

void gt_profiler_forget_context(struct gt_gpu *gpu, CUcontext context)
{
	if (gpu->profiler && gpu->profiler->context == context)
		disable(gpu->profiler);
}
