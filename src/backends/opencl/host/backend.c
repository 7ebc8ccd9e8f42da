#include <dlfcn.h>

#include "backends/backend.h"
#include "backends/opencl/host/loaders.h"
#include "backends/opencl/identity.h"
#include "backends/opencl/loader.h"
#include "base/shared/symbols.h"

#define MOST_PLATFORMS 16
#define MOST_DEVICES 64

static int list_devices(void *context, FILE *answer)
{
	void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);

	(void)context;
	if (!loader)
		return 0;

	cl_api_clGetPlatformIDs get_platforms;
	cl_api_clGetDeviceIDs get_devices;
	cl_api_clGetDeviceInfo get_info;
	const struct gt_symbol symbols[] = {{"clGetPlatformIDs", (void *)&get_platforms},
					    {"clGetDeviceIDs", (void *)&get_devices},
					    {"clGetDeviceInfo", (void *)&get_info},
					    {0}};
	cl_platform_id platforms[MOST_PLATFORMS];
	cl_uint platform_count = 0;

	if (gt_load_symbols(loader, symbols))
		return gt_fail("libOpenCL.so.1 is no OpenCL loader");
	get_platforms(MOST_PLATFORMS, platforms, &platform_count);
	for (cl_uint platform = 0; platform < platform_count && platform < MOST_PLATFORMS;
	     platform++) {
		cl_device_id devices[MOST_DEVICES];
		cl_uint count = 0;

		get_devices(platforms[platform], CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count);
		for (cl_uint i = 0; i < count && i < MOST_DEVICES; i++) {
			struct gt_opencl_identity identity;

			gt_opencl_identify(&identity, get_info, devices[i]);
			GT_HELPER_ROW(answer, "device", identity.key, identity.vendor,
				      identity.name);
			GT_HELPER_ROW(answer, "property", "opencl_driver", identity.driver);
		}
	}
	return 0;
}

static void probe(struct gt_machine *machine)
{
	gt_probe_in_helper(machine, "opencl", list_devices);
}

static int prepare(struct gt_setup *setup)
{
	GT_AUTO_FREE char *layer = gt_setup_collector(setup, "opencl");

	if (!layer)
		return -1;
	gt_setup_prepend(setup, GT_LAYERS_VARIABLE, layer);
	return gt_opencl_pose_as_driver(setup, layer);
}

static const struct gt_loader loader = {
	.library = "libOpenCL.so*",
	.package = "ocl-icd-libopencl1",
	.variables = {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"},
	.drivers = {{"amd", "rocm-opencl-icd"},
		    {"intel", "intel-opencl-icd"},
		    {"nvidia", "nvidia-opencl-icd"}},
};

const struct gt_backend gt_backend_opencl = {
	.name = "opencl",
	.api = "OpenCL",
	.libraries = (const char *const[]){"libOpenCL.so", NULL},
	.when_absent =
		"either it made no OpenCL call, or it reaches its driver with no loader, or it "
		"clears OPENCL_LAYERS and OCL_ICD_FILENAMES",
	.runs_on = "amd vulkan",
	.vendor_files = "libOpenCL* libpocl* libigdrcl* libRusticl* libnvidia-*",
	.fingerprint = "opencl_driver* clock_state",
	.loader = &loader,
	.probe = probe,
	.prepare = prepare,
	.why_no_counters =
		"OpenCL gives times, and no hardware counters; --backend sim models the caches",
};
