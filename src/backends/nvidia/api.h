/* The CUDA driver and CUPTI, found at run time. For the helper and the collector: libc alone. */
#ifndef GT_BACKENDS_NVIDIA_API_H
#define GT_BACKENDS_NVIDIA_API_H

#include <cuda.h>
#include <cupti.h>
#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <stdbool.h>
#include <stddef.h>

/* The setting that lists CUPTI's paths, best first, with colons between. */
#define GT_CONFIG_CUPTI "cupti"

/* As cuptiGetVersion() gives them. */
#define GT_CUPTI_12_8 26
#define GT_CUPTI_12_9 27
#define GT_CUPTI_13_0_0 130000

/* clang-format off */
#define GT_DRIVER_FUNCTIONS(X) \
	X(cuInit) X(cuDriverGetVersion) X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) \
	X(cuDeviceGetPCIBusId) X(cuDeviceGetAttribute) X(cuCtxSynchronize) X(cuCtxPushCurrent_v2) \
	X(cuCtxPopCurrent_v2) X(cuStreamIsCapturing) X(cuEventCreate) X(cuEventRecord) \
	X(cuEventQuery) X(cuStreamQuery) X(cuFuncGetAttribute)

#define GT_TIMING_FUNCTIONS(X) \
	X(cuptiGetVersion) X(cuptiGetResultString) X(cuptiSubscribe) X(cuptiUnsubscribe) \
	X(cuptiEnableCallback) X(cuptiGetDeviceId) X(cuptiGetStreamId) X(cuptiGetTimestamp) \
	X(cuptiActivityEnable) X(cuptiActivityDisable) X(cuptiActivityRegisterCallbacks) \
	X(cuptiActivityFlushAll) X(cuptiActivityGetNextRecord) X(cuptiActivityGetNumDroppedRecords)

/* These came with CUDA 12.6 Update 2. */
#define GT_COUNTING_FUNCTIONS(X) \
	X(cuptiProfilerInitialize) X(cuptiDeviceGetChipName) X(cuptiProfilerDeviceSupported) \
	X(cuptiProfilerHostInitialize) X(cuptiProfilerHostDeinitialize) \
	X(cuptiProfilerHostGetSupportedChips) X(cuptiProfilerHostGetBaseMetrics) \
	X(cuptiProfilerHostGetSubMetrics) X(cuptiProfilerHostGetMetricProperties) \
	X(cuptiProfilerHostConfigAddMetrics) X(cuptiProfilerHostGetConfigImageSize) \
	X(cuptiProfilerHostGetConfigImage) X(cuptiProfilerHostGetNumOfPasses) \
	X(cuptiProfilerHostEvaluateToGpuValues) X(cuptiRangeProfilerEnable) \
	X(cuptiRangeProfilerDisable) X(cuptiRangeProfilerGetCounterDataSize) \
	X(cuptiRangeProfilerCounterDataImageInitialize) X(cuptiRangeProfilerSetConfig) \
	X(cuptiRangeProfilerStart) X(cuptiRangeProfilerStop) X(cuptiRangeProfilerPushRange) \
	X(cuptiRangeProfilerPopRange) X(cuptiRangeProfilerDecodeData) \
	X(cuptiRangeProfilerGetCounterDataInfo) X(cuptiProfilerGetCounterAvailability) \
	X(cuptiPmSamplingGetCounterAvailability)
/* clang-format on */

#define GT_FUNCTION_FIELD(name) __typeof__(name) *name;

struct gt_nvidia_api {
	GT_DRIVER_FUNCTIONS(GT_FUNCTION_FIELD)
	GT_TIMING_FUNCTIONS(GT_FUNCTION_FIELD)
	GT_COUNTING_FUNCTIONS(GT_FUNCTION_FIELD)
	void *driver, *cupti; /* for dlsym() */
	bool can_count;       /* it has the counting functions */
};

extern struct gt_nvidia_api gt_nv;

/*
 * CUPTI takes a block of any earlier version's size, and of no later one. So those that have grown
 * are sent as 12.6 has them, whatever headers this is built with.
 */
#undef CUpti_PmSampling_SetConfig_Params_STRUCT_SIZE
#define CUpti_PmSampling_SetConfig_Params_STRUCT_SIZE                                              \
	CUPTI_PROFILER_STRUCT_SIZE(CUpti_PmSampling_SetConfig_Params, triggerMode)
#undef CUpti_Profiler_DeviceSupported_Params_STRUCT_SIZE
#define CUpti_Profiler_DeviceSupported_Params_STRUCT_SIZE                                          \
	CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_DeviceSupported_Params, api)
#undef CUpti_Profiler_GetCounterAvailability_Params_STRUCT_SIZE
#define CUpti_Profiler_GetCounterAvailability_Params_STRUCT_SIZE                                   \
	CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_GetCounterAvailability_Params,                   \
				   pCounterAvailabilityImage)
#undef CUpti_Profiler_Host_GetMetricProperties_Params_STRUCT_SIZE
#define CUpti_Profiler_Host_GetMetricProperties_Params_STRUCT_SIZE                                 \
	CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_Host_GetMetricProperties_Params, metricType)
#undef CUpti_Profiler_Host_Initialize_Params_STRUCT_SIZE
#define CUpti_Profiler_Host_Initialize_Params_STRUCT_SIZE                                          \
	CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_Host_Initialize_Params, pHostObject)

/* The start of an initialiser. CUPTI refuses a plain sizeof, which includes padding. */
#define GT_SIZED(type) .structSize = type##_STRUCT_SIZE
/*
 * A pointer to a parameter block of that type, which lasts to the end of the enclosing braces. A
 * later CUPTI clears the fields that it has added, beyond the size that it was told.
 */
#define GT_PARAMS(type, ...)                                                                       \
	(&(struct {                                                                                \
		  type block;                                                                      \
		  char later_fields[64];                                                           \
	  }){.block = {GT_SIZED(type), __VA_ARGS__}}                                               \
		  .block)

bool gt_nvidia_load_driver(void);
/* False when it cannot be loaded, or cannot even time kernels. */
bool gt_nvidia_load_cupti(const char *path);
const char *gt_cupti_result_name(CUptiResult result);

struct gt_nvidia_identity {
	char key[32], name[256];
};

bool gt_nvidia_identify(struct gt_nvidia_identity *identity, int ordinal);
/* In lower case. It starts CUPTI's profiler, without which there is no answer. */
CUptiResult gt_nvidia_chip_name(char *chip, size_t size, int ordinal);

/* Why counting failed, in terms that a user can act on. */
struct gt_nvidia_trouble {
	const char *code, *cause, *remedy;
};

struct gt_nvidia_trouble gt_nvidia_trouble(CUptiResult result);

#endif
