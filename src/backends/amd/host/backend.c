#include <string.h>

#include "backends/amd/host/definitions.h"
#include "backends/amd/host/host.h"
#include "backends/amd/sdk_definitions.h"
#include "backends/backend.h"
#include "base/files.h"

/* The SDK hears only its own roctx, which serves programs that were linked to the old one too. */
static void preload_markers(struct gt_setup *setup)
{
	GT_AUTO_FREE char *path = gt_amd_beside_sdk(setup->machine, "librocprofiler-sdk-roctx.so*");

	if (path && !strpbrk(path, ": "))
		gt_setup_prepend(setup, "LD_PRELOAD", path);
}

static int prepare(struct gt_setup *setup)
{
	const char *sdk = gt_pairs_get(&setup->machine->facts, GT_FACT_SDK);
	GT_AUTO_FREE char *collector = sdk ? gt_setup_collector(setup, "amd") : NULL;

	if (!collector)
		return sdk ? -1 : 0;
	gt_setup_prepend(setup, "ROCP_TOOL_LIBRARIES", collector);

	/* The SDK drops the last of several tools unless a colon follows it. */
	const char *tools = gt_pairs_get(&setup->environment, "ROCP_TOOL_LIBRARIES");
	GT_AUTO_FREE char *closed = gt_format("%s%s", tools, gt_ends_with(tools, ":") ? "" : ":");

	gt_pairs_set(&setup->environment, "ROCP_TOOL_LIBRARIES", closed);
	gt_pairs_set(&setup->environment, "ROCPROFILER_REGISTER_LIBRARY", sdk);
	/* A copy that the program starts itself, as PyTorch does, must win: two in one process
	 * fail. */
	gt_pairs_set(&setup->environment, "ROCPROFILER_FORCE_ROCPROFILER_REGISTER_LIBRARY", "1");
	gt_pairs_set(&setup->environment, "ROCPROFILER_REGISTER_ENABLED", "1");
	gt_pairs_set(&setup->environment, "HSA_TOOLS_DISABLE_REGISTER", "0");

	GT_AUTO_FREE char *blank = gt_installed_file(GT_AMD_BLANK_FOLDER);

	if (blank)
		gt_pairs_set(&setup->config, GT_CONFIG_AMD_BLANK, blank);
	if (setup->wants_ranges)
		preload_markers(setup);
	return 0;
}

static int plan_passes(struct gt_plan *plan, struct gt_catalog *catalog,
		       const struct gt_machine *machine, enum gt_passes how)
{
	int failed = gt_plan_by_blocks(plan, catalog, machine, how);

	if (!failed && how == GT_REPLAY && plan->passes.count > 1)
		gt_say("warning: a launch cannot be replayed on %s, so its passes rotate; for a "
		       "kernel that is launched once, use --passes rerun",
		       catalog->chip);
	return failed;
}

const struct gt_backend gt_backend_amd = {
	.name = "amd",
	.api = "HIP/HSA",
	.libraries = (const char *const[]){"libamdhip64.so", "libhsa-runtime64.so", NULL},
	.when_absent = "either it never started HSA, or found no GPU, or its libhsa-runtime64 was "
		       "built without rocprofiler-register; `gputally doctor` checks these",
	.never_count = "[Nn]ccl|rccl|mscclKernel|rocshmem|cross_device_reduce",
	.vendor_files = "librocprofiler* libhsa* libamd* libhiprtc* libdrm*",
	.variables = "ROC* HIP_* HSA_*",
	.fingerprint = "driver_version rocprofiler_sdk clock_state",
	.for_containers = "--device /dev/kfd --device /dev/dri for AMD",
	.probe = gt_amd_probe,
	.examine = gt_amd_examine,
	.prepare = prepare,
	.settle_clocks = gt_amd_settle_clocks,
	.why_no_counters = "rocprofiler-sdk cannot count on this GPU; `gputally doctor` says why",
	.counts_whole_device = true,
	.list_users = gt_amd_list_users,
	.vendor = "amd",
	.sample_chips = (const char *const[]){"gfx950", "gfx942", "gfx90a", "gfx908", "gfx1201",
					      "gfx1100", "gfx1030", "gfx906", NULL},
	.extend_catalog = gt_amd_extend_catalog,
	.plan = plan_passes,
	.sampler = &gt_amd_sampler,
};
