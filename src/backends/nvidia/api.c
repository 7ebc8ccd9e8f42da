#include "backends/nvidia/api.h"

#include <ctype.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/shared/symbols.h"

struct gt_nvidia_api gt_nv;

#define ROW(name) GT_SYMBOL(gt_nv, name),

static const struct gt_symbol driver_symbols[] = {GT_DRIVER_FUNCTIONS(ROW){0}};
static const struct gt_symbol timing_symbols[] = {GT_TIMING_FUNCTIONS(ROW){0}};
static const struct gt_symbol counting_symbols[] = {GT_COUNTING_FUNCTIONS(ROW){0}};

bool gt_nvidia_load_driver(void)
{
	gt_nv.driver = dlopen("libcuda.so.1", RTLD_NOW);
	return gt_nv.driver && !gt_load_symbols(gt_nv.driver, driver_symbols);
}

/* CUPTI opens these through its run path, which is lost when a sanitizer wraps dlopen(). */
static void load_companions(const char *path)
{
	static const char *const names[] = {"libnvperf_host.so", "libnvperf_target.so"};
	const char *slash = strrchr(path, '/');
	char beside[PATH_MAX];

	for (size_t i = 0; slash && i < sizeof(names) / sizeof(*names); i++) {
		snprintf(beside, sizeof(beside), "%.*s/%s", (int)(slash - path), path, names[i]);
		dlopen(beside, RTLD_LAZY);
	}
}

bool gt_nvidia_load_cupti(const char *path)
{
	gt_nv.cupti = dlopen(path, RTLD_NOW);

	bool can_time = gt_nv.cupti && !gt_load_symbols(gt_nv.cupti, timing_symbols);

	gt_nv.can_count = can_time && !gt_load_symbols(gt_nv.cupti, counting_symbols);
	if (gt_nv.can_count)
		load_companions(path);
	return can_time;
}

const char *gt_cupti_result_name(CUptiResult result)
{
	const char *name = NULL;

	gt_nv.cuptiGetResultString(result, &name);
	return name ? name : "an unknown error";
}

static void lower_case(char *text)
{
	for (; *text; text++)
		*text = (char)tolower((unsigned char)*text);
}

bool gt_nvidia_identify(struct gt_nvidia_identity *identity, int ordinal)
{
	CUdevice device;

	*identity = (struct gt_nvidia_identity){0};
	if (gt_nv.cuDeviceGet(&device, ordinal) ||
	    gt_nv.cuDeviceGetPCIBusId(identity->key, sizeof(identity->key), device) ||
	    gt_nv.cuDeviceGetName(identity->name, sizeof(identity->name), device))
		return false;
	lower_case(identity->key);
	return true;
}

CUptiResult gt_nvidia_chip_name(char *chip, size_t size, int ordinal)
{
	CUpti_Device_GetChipName_Params name = {GT_SIZED(CUpti_Device_GetChipName_Params),
						.deviceIndex = (size_t)ordinal};
	CUptiResult result = CUPTI_ERROR_API_NOT_IMPLEMENTED;

	if (gt_nv.can_count)
		result = gt_nv.cuptiProfilerInitialize(GT_PARAMS(CUpti_Profiler_Initialize_Params));
	if (!result)
		result = gt_nv.cuptiDeviceGetChipName(&name);
	snprintf(chip, size, "%s", result ? "" : name.pChipName);
	lower_case(chip);
	return result;
}

struct gt_nvidia_trouble gt_nvidia_trouble(CUptiResult result)
{
	switch (result) {
	case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
	case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
		return (struct gt_nvidia_trouble){
			"no-permission",
			"the NVIDIA driver lets only administrators read the counters",
			"run as root (in a container, with --cap-add SYS_ADMIN), or put 'options "
			"nvidia NVreg_RestrictProfilingToAdminUsers=0' in /etc/modprobe.d/ and "
			"reboot"};
	case CUPTI_ERROR_HARDWARE_BUSY:
	case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
	case CUPTI_ERROR_OLD_PROFILER_API_INITIALIZED:
		return (struct gt_nvidia_trouble){
			"counters-busy", "another profiler or process holds the GPU's counters",
			"stop it and run again; for DCGM, use `dcgmi profile --pause`"};
	case CUPTI_ERROR_NOT_INITIALIZED:
	case CUPTI_ERROR_NOT_COMPATIBLE:
	case CUPTI_ERROR_INVALID_CHIP_NAME:
	case CUPTI_ERROR_API_NOT_IMPLEMENTED:
		return (struct gt_nvidia_trouble){"cupti-mismatch",
						  "this CUPTI does not fit the driver or the GPU",
						  "set GPUTALLY_CUPTI to the libcupti.so of CUDA "
						  "12.6.2 or later, and no later than "
						  "the CUDA version that nvidia-smi shows"};
	case CUPTI_ERROR_NOT_SUPPORTED:
	case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
	case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
	case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED:
	case CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED:
	case CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED:
		return (struct gt_nvidia_trouble){
			"device-cannot-count", "CUPTI cannot count on this GPU as it is set up",
			"use a whole GPU, without vGPU, MPS, SLI or confidential computing"};
	case CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED:
		return (struct gt_nvidia_trouble){"device-cannot-count",
						  "CUPTI cannot count under this WSL",
						  "use WSL 2 on Windows 11 with a driver from 525 "
						  "on, and allow access to the "
						  "counters in the NVIDIA Control Panel"};
	default:
		return (struct gt_nvidia_trouble){"cupti-failed", "CUPTI failed",
						  "check that the program runs without errors, and "
						  "that no other profiler is at work"};
	}
}
