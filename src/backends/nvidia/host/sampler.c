/*
 * In the sampler's child: CUPTI's PM sampling. The counters run on between a stop and the next
 * start, so every pause is itself a sample. A configuration holds until the sampler is disabled.
 */
#include <cupti_pmsampling.h>
#include <dlfcn.h>
#include <link.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backends/nvidia/host/host.h"
#include "backends/nvidia/host/sampling.h"
#include "base/shared/symbols.h"

/*
 * A decoded sample takes 30 KB, and one in the device's buffer 8 KB. A stop can be held up by the
 * program's own calls into the driver, so there is room for far more than a window should have.
 */
#define CAPACITY 2400
#define USUAL_IMAGE 1500
#define LARGEST_IMAGE 8000
#define DEVICE_BUFFER_BYTES ((size_t)256 << 20)
#define COARSE_NS 100000
/* The narrowest counter could wrap around in a longer sample. */
#define LONGEST_SAMPLE_NS (1100 * GT_NS_PER_MS)

/* clang-format off */
#define FUNCTIONS(X) \
	X(cuptiPmSamplingEnable) X(cuptiPmSamplingDisable) X(cuptiPmSamplingSetConfig) \
	X(cuptiPmSamplingStart) X(cuptiPmSamplingStop) X(cuptiPmSamplingDecodeData) \
	X(cuptiPmSamplingGetCounterDataSize) X(cuptiPmSamplingCounterDataImageInitialize) \
	X(cuptiPmSamplingGetCounterDataInfo) X(cuptiPmSamplingCounterDataGetSampleInfo)
/* clang-format on */

static struct {
	FUNCTIONS(GT_FUNCTION_FIELD)
} pm;

#define ROW(name) GT_SYMBOL(pm, name),
static const struct gt_symbol symbols[] = {FUNCTIONS(ROW){0}};

struct sampler {
	int ordinal;
	CUpti_PmSampling_Object *object;
	GT_ARRAY(struct gt_nvidia_sample_set) sets;
	struct gt_nvidia_sample_set *set; /* that is configured, or NULL */
	/* The first sample of a configuration claims to start before the counters did. */
	bool fresh;
	uint8_t *image;
	size_t image_size, room, given; /* the last two in samples */
	int64_t interval_ns, unread_since_ns;
};

static int check(CUptiResult result, const char *doing)
{
	struct gt_nvidia_trouble trouble = gt_nvidia_trouble(result);

	return result ? gt_fail("%s (%s in %s); %s", trouble.cause, gt_cupti_result_name(result),
				doing, trouble.remedy)
		      : 0;
}

static void release_zero_pages(uintptr_t from, uintptr_t to)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	GT_AUTO_FREE char *zeros = gt_alloc(page, 1);
	char *run =
		(char *)((from + page - 1) / page * page); /* NOLINT(performance-no-int-to-ptr) */

	for (char *at = run; (uintptr_t)at < to; at += page) {
		if ((uintptr_t)at + page < to && !memcmp(at, zeros, page))
			continue;
		if (at > run)
			madvise(run, (size_t)(at - run), MADV_DONTNEED);
		run = at + page;
	}
}

/*
 * On loading, CUPTI's companions write zeros over 140 MB of their static data. Those pages read the
 * same once they are given back, which is safe while no other thread is in these libraries.
 */
static int slim_library(struct dl_phdr_info *library, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	for (int i = 0; strstr(library->dlpi_name, "libnvperf_") && i < library->dlpi_phnum; i++) {
		const ElfW(Phdr) *part = &library->dlpi_phdr[i];
		uintptr_t start = library->dlpi_addr + part->p_vaddr;

		if (part->p_type == PT_LOAD)
			release_zero_pages(start + part->p_filesz, start + part->p_memsz);
	}
	return 0;
}

static int load(const struct gt_machine *machine)
{
	GT_AUTO_FREE char *cupti = gt_nvidia_choose_cupti(machine);

	unsetenv("CUDA_VISIBLE_DEVICES");
	unsetenv("CUDA_INJECTION64_PATH");
	if (!cupti)
		return -1;
	if (!gt_nvidia_load_driver() || gt_nv.cuInit(0))
		return gt_fail("NVIDIA's driver did not start; see nvidia-smi");
	if (gt_nvidia_load_for_host(cupti))
		return -1;
	dl_iterate_phdr(slim_library, NULL);
	return check(gt_load_symbols(gt_nv.cupti, symbols) ? CUPTI_ERROR_API_NOT_IMPLEMENTED
							   : CUPTI_SUCCESS,
		     "loading");
}

static int find_ordinal(const char *key)
{
	struct gt_nvidia_identity identity;

	for (int ordinal = 0; gt_nvidia_identify(&identity, ordinal); ordinal++)
		if (gt_same(identity.key, key))
			return ordinal;
	return gt_fail("NVIDIA's driver no longer has the GPU at %s; see nvidia-smi", key);
}

static void *open_sampler(const struct gt_machine *machine, const struct gt_source *source,
			  const struct gt_plan *plan)
{
	static struct sampler sampler;
	const char *bus_bits =
		gt_pairs_get(&machine->devices.items[source->device].properties, "memory_bus_bits");
	char chip[32];

	if (load(machine) ||
	    (sampler.ordinal = find_ordinal(machine->devices.items[source->device].key)) < 0 ||
	    check(gt_nvidia_chip_name(chip, sizeof(chip), sampler.ordinal), "starting"))
		return NULL;
	gt_nvidia_config_for_gpu(chip, CUPTI_PROFILER_TYPE_PM_SAMPLING, sampler.ordinal);
	GT_EACH(pass, plan->passes)
		if (check(gt_nvidia_sample_set_make(GT_PUSH(sampler.sets), chip, &pass->counters),
			  "planning"))
			return NULL;
	GT_EACH(set, sampler.sets)
		set->memory_bus_bits = (int)strtol(bus_bits ? bus_bits : "", NULL, 10);
	return &sampler;
}

static CUptiResult clear_image(struct sampler *sampler)
{
	sampler->given = 0;
	return pm.cuptiPmSamplingCounterDataImageInitialize(
		GT_PARAMS(CUpti_PmSampling_CounterDataImage_Initialize_Params,
			  .pPmSamplingObject = sampler->object,
			  .counterDataSize = sampler->image_size, .pCounterData = sampler->image));
}

static CUptiResult make_image(struct sampler *sampler, const struct gt_nvidia_config *config,
			      uint32_t samples)
{
	CUpti_PmSampling_GetCounterDataSize_Params size = {
		GT_SIZED(CUpti_PmSampling_GetCounterDataSize_Params),
		.pPmSamplingObject = sampler->object, .pMetricNames = (const char **)config->names,
		.numMetrics = config->name_count, .maxSamples = samples};
	CUptiResult result = pm.cuptiPmSamplingGetCounterDataSize(&size);

	if (result)
		return result;
	sampler->image_size = size.counterDataSize;
	sampler->room = samples;
	sampler->image = gt_realloc(sampler->image, sampler->image_size, 1);
	return clear_image(sampler);
}

static CUptiResult enable(struct sampler *sampler)
{
	CUpti_PmSampling_Enable_Params enabling = {GT_SIZED(CUpti_PmSampling_Enable_Params),
						   .deviceIndex = (size_t)sampler->ordinal};

	if (sampler->object)
		pm.cuptiPmSamplingDisable(GT_PARAMS(CUpti_PmSampling_Disable_Params,
						    .pPmSamplingObject = sampler->object));

	CUptiResult result = pm.cuptiPmSamplingEnable(&enabling);

	sampler->object = result ? NULL : enabling.pPmSamplingObject;
	return result;
}

/* Clearing the image costs time for each sample that it can hold, used or not. */
static uint32_t usual_room(const struct sampler *sampler)
{
	return sampler->interval_ns > 10 * (int64_t)COARSE_NS ? USUAL_IMAGE / 10 : USUAL_IMAGE;
}

/* Samples are added to those in the image. Any that find no room are lost. */
static CUptiResult make_room(struct sampler *sampler)
{
	int64_t now = gt_now_ns();
	uint32_t coming = (uint32_t)gt_clamp(
		(now - sampler->unread_since_ns) / sampler->interval_ns * 21 / 20 + 16, 0,
		LARGEST_IMAGE);
	uint32_t room = coming > usual_room(sampler) ? coming : usual_room(sampler);

	sampler->unread_since_ns = now;
	if (sampler->given + coming <= sampler->room)
		return CUPTI_SUCCESS;
	return room == sampler->room ? clear_image(sampler)
				     : make_image(sampler, &sampler->set->config, room);
}

/* Turing and GA100 have no timer, but tick with their system clock, at about one for each ns. */
static CUptiResult configure(struct sampler *sampler, struct gt_nvidia_sample_set *set,
			     int64_t interval_ns)
{
	CUpti_PmSampling_SetConfig_Params setting = {
		GT_SIZED(CUpti_PmSampling_SetConfig_Params), .configSize = set->config.image_size,
		.pConfig = set->config.image, .hardwareBufferSize = DEVICE_BUFFER_BYTES,
		.samplingInterval = (uint64_t)interval_ns};
	CUptiResult result = CUPTI_ERROR_NOT_SUPPORTED;

	for (int by_clock = 0; result && by_clock < 2; by_clock++) {
		setting.triggerMode = by_clock ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL
					       : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL;
		result = enable(sampler);
		setting.pPmSamplingObject = sampler->object;
		result = result ? result : pm.cuptiPmSamplingSetConfig(&setting);
	}
	sampler->interval_ns = interval_ns;
	if (!result)
		result = make_image(sampler, &set->config, usual_room(sampler));
	sampler->set = result ? NULL : set;
	sampler->fresh = true;
	return result;
}

static int start(void *state, size_t pass, int64_t interval_ns)
{
	struct sampler *sampler = state;
	struct gt_nvidia_sample_set *set = &sampler->sets.items[pass];
	CUptiResult result =
		set == sampler->set ? CUPTI_SUCCESS : configure(sampler, set, interval_ns);

	sampler->unread_since_ns = gt_now_ns();
	if (!result)
		result = pm.cuptiPmSamplingStart(GT_PARAMS(CUpti_PmSampling_Start_Params,
							   .pPmSamplingObject = sampler->object));
	/* This is all that CUPTI says when another process has the counters. */
	return check(result == CUPTI_ERROR_UNKNOWN ? CUPTI_ERROR_HARDWARE_BUSY : result,
		     "starting to sample");
}

static int stop(void *state)
{
	const struct sampler *sampler = state;

	return check(pm.cuptiPmSamplingStop(GT_PARAMS(CUpti_PmSampling_Stop_Params,
						      .pPmSamplingObject = sampler->object)),
		     "stopping");
}

static void cook(const struct gt_nvidia_sample_set *set, const double *metrics, double *values)
{
	GT_EACH(own_pass, set->passes) {
		/* The ratio of nothing is NaN, which fmax() takes for missing. */
		double share = own_pass->ratio < 0 ? 1 : fmin(fmax(metrics[own_pass->ratio], 0), 1);

		*values++ = gt_nvidia_sampled_count(set, own_pass, metrics) *
			    (own_pass->rest ? 1 - share : share);
	}
}

static CUptiResult give(struct sampler *sampler, size_t count, const struct gt_sample_sink *sink)
{
	const struct gt_nvidia_config *config = &sampler->set->config;
	GT_AUTO_FREE double *metrics = gt_alloc(config->name_count, sizeof(double));
	GT_AUTO_FREE double *values = gt_alloc(sampler->set->passes.count, sizeof(double));
	CUptiResult result = CUPTI_SUCCESS;

	for (size_t i = sampler->given + sampler->fresh; i < count && !result; i++) {
		CUpti_PmSampling_CounterData_GetSampleInfo_Params times = {
			GT_SIZED(CUpti_PmSampling_CounterData_GetSampleInfo_Params),
			.pPmSamplingObject = sampler->object, .pCounterDataImage = sampler->image,
			.counterDataImageSize = sampler->image_size, .sampleIndex = i};

		result = pm.cuptiPmSamplingCounterDataGetSampleInfo(&times);
		if (!result)
			result = gt_nv.cuptiProfilerHostEvaluateToGpuValues(GT_PARAMS(
				CUpti_Profiler_Host_EvaluateToGpuValues_Params,
				.pHostObject = config->host, .pCounterDataImage = sampler->image,
				.counterDataImageSize = sampler->image_size, .rangeIndex = i,
				.ppMetricNames = (const char **)config->names,
				.numMetrics = config->name_count - 1, .pMetricValues = metrics));
		cook(sampler->set, metrics, values);
		if (!result && times.endTimestamp - times.startTimestamp <= LONGEST_SAMPLE_NS)
			sink->take(sink->context, (int64_t)times.startTimestamp,
				   (int64_t)times.endTimestamp, values);
	}
	sampler->fresh &= count == sampler->given;
	sampler->given = count;
	return result;
}

static int read_samples(void *state, const struct gt_sample_sink *sink)
{
	struct sampler *sampler = state;
	CUptiResult result = make_room(sampler);
	CUpti_PmSampling_DecodeData_Params decoding = {
		GT_SIZED(CUpti_PmSampling_DecodeData_Params), .pPmSamplingObject = sampler->object,
		.pCounterDataImage = sampler->image, .counterDataImageSize = sampler->image_size};
	CUpti_PmSampling_GetCounterDataInfo_Params held = {
		GT_SIZED(CUpti_PmSampling_GetCounterDataInfo_Params),
		.pCounterDataImage = sampler->image, .counterDataImageSize = sampler->image_size};

	if (!result)
		result = pm.cuptiPmSamplingDecodeData(&decoding);

	if (!result)
		result = pm.cuptiPmSamplingGetCounterDataInfo(&held);
	if (!result)
		result = give(sampler, held.numCompletedSamples, sink);
	/* After an overrun of either buffer, only a new configuration gives samples again. */
	if (decoding.overflow ||
	    decoding.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL) {
		stop(sampler);
		sampler->set = NULL;
		return 1;
	}
	return check(result, "decoding");
}

const struct gt_sampler gt_nvidia_sampler = {
	.coarse_ns = COARSE_NS,
	.fine_ns = 3000,
	.own_fine_ns = 8000,
	.shortest_ns = 2000,
	.capacity = CAPACITY,
	.longest_window = LARGEST_IMAGE * 3 / 4,
	.serves_other_apis = true,
	.sees_copies = true,
	.plan = gt_nvidia_plan_sampling,
	.tracing_cost = gt_nvidia_tracing_cost,
	.count_of_shape = gt_nvidia_count_of_shape,
	.open = open_sampler,
	.start = start,
	.stop = stop,
	.read = read_samples,
};
