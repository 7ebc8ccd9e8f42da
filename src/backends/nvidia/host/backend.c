#include "backends/backend.h"
#include "backends/nvidia/api.h"
#include "backends/nvidia/host/host.h"
#include "backends/nvidia/host/sampling.h"

static int prepare(struct gt_setup *setup)
{
	const char *fitting = gt_pairs_get(&setup->machine->facts, GT_FACT_CUPTI);
	GT_AUTO_FREE char *collector = gt_collector_path("nvidia");
	struct gt_strings paths = {0};

	if (!collector)
		return -1;
	gt_pairs_set(&setup->environment, "CUDA_INJECTION64_PATH", collector);
	gt_pairs_set(&setup->environment, "NVTX_INJECTION64_PATH", collector);
	if (fitting)
		gt_strings_add(&paths, fitting);
	gt_nvidia_find_cupti(&paths, setup->machine);

	GT_AUTO_FREE char *list = gt_strings_join(&paths, ":");

	gt_pairs_set(&setup->config, GT_CONFIG_CUPTI, list);
	gt_strings_free(&paths);
	return 0;
}

const struct gt_backend gt_backend_nvidia = {
	.name = "nvidia",
	.api = "CUDA",
	.libraries = (const char *const[]){"libcuda.so", "libcudart.so", NULL},
	.when_absent =
		"either it never started CUDA, or it found no driver or GPU (see nvidia-smi), or "
		"something cleared CUDA_INJECTION64_PATH",
	.never_count = "[Nn]ccl|nvshmem|cross_device_reduce|stream_executor.*DelayKernel",
	.vendor_files = "libcuda.* libcupti* libnvperf* libnvidia-* libcudart* libGLX_nvidia*",
	.variables = "CUDA_*",
	.fingerprint = "driver_version cuda_driver cupti clock_state",
	.for_containers = "--gpus all --cap-add SYS_ADMIN for NVIDIA",
	.probe = gt_nvidia_probe,
	.examine = gt_nvidia_examine,
	.prepare = prepare,
	.why_no_counters = "CUPTI cannot count on this GPU; the warnings say why",
	.vendor = "nvidia",
	.sample_chips =
		(const char *const[]){"gh100", "gb100", "gb202", "ad102", "ga100", "tu102", NULL},
	.extend_catalog = gt_nvidia_extend_catalog,
	.plan = gt_nvidia_plan,
	.sampler = &gt_nvidia_sampler,
	.level_sampler = &gt_nvidia_level_sampler,
};
