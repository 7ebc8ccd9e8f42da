/* AMD's GPUs, and what stands between this user and their counters. */
#include <string.h>

#include "backends/access.h"
#include "backends/amd/counters.h"
#include "backends/amd/host/host.h"
#include "backends/backend.h"
#include "backends/libraries.h"
#include "base/files.h"

static bool is_in_kfd(const struct gt_device *device)
{
	return gt_pairs_get(&device->properties, "simd_count");
}

static void check_variables(struct gt_machine *machine)
{
	static const char *const hiding[] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
					     "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"};
	const char *pretence = getenv("HSA_OVERRIDE_GFX_VERSION");
	const char *tools = getenv("ROCP_TOOL_LIBRARIES");

	for (size_t i = 0; i < GT_COUNT(hiding); i++)
		gt_machine_check_visibility(machine, "amd", hiding[i]);
	if (pretence)
		gt_machine_report(
			machine,
			gt_amd_finding(GT_INFO, "chip-overridden", NULL,
				       "unset HSA_OVERRIDE_GFX_VERSION"),
			"HSA_OVERRIDE_GFX_VERSION is '%s', but the counters remain those of "
			"the real chip",
			pretence);
	if (tools && *tools && !strstr(tools, "libgputally"))
		gt_machine_report(machine,
				  gt_amd_finding(GT_WARNING, "other-profiler", NULL,
						 "unset ROCP_TOOL_LIBRARIES"),
				  "ROCP_TOOL_LIBRARIES names another tool, and only one can count");
}

static void add_source(struct gt_machine *machine, struct gt_device *device, const char *driver)
{
	const char *sdk = gt_pairs_get(&machine->facts, GT_FACT_SDK_VERSION);
	GT_AUTO_FREE char *node = gt_amd_render_node(device);
	struct gt_finding finding = gt_amd_finding(GT_ERROR, NULL, device, NULL);

	gt_device_note(device, "driver_version", driver);
	gt_device_note(device, "rocprofiler_sdk", sdk);
	if (!node || gt_machine_check_node(machine, finding, node, GT_AMD_FOR_CONTAINER))
		gt_machine_add_source(machine, device, "amd",
				      sdk || !machine->root ? device->arch : NULL);
}

/* The driver that comes with the kernel has no version of its own. */
static char *driver_version(const struct gt_machine *machine)
{
	char *version = gt_file_line(machine->sysfs, "module/amdgpu/version");

	if (!version && machine->root)
		version = gt_file_line(machine->root, "proc/sys/kernel/osrelease");
	return version;
}

void gt_amd_probe(struct gt_machine *machine)
{
	bool has_gpu = false;

	gt_amd_read_topology(machine);
	GT_EACH(device, machine->devices)
		has_gpu |= is_in_kfd(device);
	if (!has_gpu)
		return;
	gt_machine_check_node(machine, gt_amd_finding(GT_ERROR, NULL, NULL, NULL), "/dev/kfd",
			      GT_AMD_FOR_CONTAINER);
	if (machine->root || machine->program) {
		gt_amd_check_sdk(machine);
		check_variables(machine);
	}

	GT_AUTO_FREE char *driver = driver_version(machine);

	GT_EACH(device, machine->devices)
		if (is_in_kfd(device))
			add_source(machine, device, driver);
}

static void check_runtime(struct gt_machine *machine)
{
	GT_AUTO_STRINGS struct gt_strings paths = {0}, linked = {0};
	bool registers = false;

	gt_amd_find_library(&paths, machine, "libhsa-runtime64.so*");
	if (paths.count)
		gt_libraries_linked(&linked, paths.items[0]);
	GT_EACH(library, linked)
		registers |= gt_starts_with(*library, "librocprofiler-register");
	if (paths.count && !registers)
		gt_machine_report(
			machine,
			gt_amd_finding(GT_WARNING, "runtime-takes-no-tools", NULL,
				       "export LD_LIBRARY_PATH=/opt/rocm/lib:$LD_LIBRARY_PATH  "
				       "# AMD's own build, ROCm 6.2 or later"),
			"%s was built without rocprofiler-register, so a program that "
			"loads it cannot be profiled",
			paths.items[0]);
}

static bool has_counters(const struct gt_machine *machine, const char *chip)
{
	GT_AUTO_CATALOG struct gt_catalog *catalog =
		gt_backend_catalog(gt_backend_find("amd"), chip, machine);
	bool found = false;

	if (!catalog)
		return false;
	GT_EACH(metric, catalog->metrics)
		found |= (*metric)->kind == GT_METRIC_COUNTER && (*metric)->block;
	return found;
}

static void check_clocks(struct gt_machine *machine, struct gt_device *device, bool counts)
{
	struct gt_clocks clocks = {.policy = GT_CLOCKS_LEAVE};
	GT_AUTO_FREE char *to_auto = gt_amd_level_command(device, "auto");

	gt_amd_settle_clocks(&clocks, machine, device);
	gt_device_note(device, GT_PROPERTY_CLOCK_STATE, clocks.state);
	if (counts && clocks.gated && gt_same(clocks.state, "auto"))
		gt_machine_report(
			machine,
			gt_amd_finding(GT_INFO, "clocks-needed", device,
				       "gputally stat --per-kernel 0 -- PROGRAM  # for times at "
				       "the normal clocks"),
			"some of its counters read 0 at the normal clocks, so gputally holds "
			"them stable while it counts, which needs no root");
	else if (counts && clocks.gated && clocks.state)
		gt_machine_report(
			machine, gt_amd_finding(GT_WARNING, "clocks-gated", device, to_auto),
			"its performance level was set to '%s' by hand. Some counters read "
			"0 there, and gputally leaves such a level alone",
			clocks.state);
	else if (clocks.state && !gt_same(clocks.state, "auto"))
		gt_machine_report(machine, gt_amd_finding(GT_INFO, "clocks-set", device, to_auto),
				  "its performance level is '%s', so its times do not compare with "
				  "those at 'auto'",
				  clocks.state);
	gt_clocks_release(&clocks);
}

static void check_outside_kfd(struct gt_machine *machine, const struct gt_device *device)
{
	GT_AUTO_FREE char *driver = gt_machine_driver(machine, device->key);
	const char *remedy = gt_machine_is_container(machine)
				     ? "start the container with " GT_AMD_FOR_CONTAINER
				     : "sudo dmesg | grep -iE 'amdgpu|kfd'  # says why";

	if (driver)
		gt_machine_report(
			machine, gt_amd_finding(GT_WARNING, "not-in-kfd", device, remedy),
			"it is bound to %s and KFD does not list it, so ROCm cannot use it",
			driver);
}

static void check_node_number(struct gt_machine *machine, const struct gt_device *device)
{
	const char *sdk = gt_pairs_get(&machine->facts, GT_FACT_SDK_VERSION);
	long node = strtol(gt_pairs_get(&device->properties, "kfd_node"), NULL, 10);

	if (sdk && gt_starts_with(sdk, "1.1.") && node >= GT_AMD_MOST_NODES_IN_IDS)
		gt_machine_report(
			machine,
			gt_amd_finding(GT_WARNING, "node-too-high", device,
				       "use a lower GPU or partition, or ROCm 7.13 or later"),
			"it is KFD's node %ld, and ROCm 7.2 cannot count from number %d on. "
			"There its kernels are only timed",
			node, GT_AMD_MOST_NODES_IN_IDS);
}

static void check_privilege(struct gt_machine *machine)
{
	const char *remedy = NULL;
	GT_AUTO_FREE char *why = gt_amd_why_sq_is_blind(machine, &remedy);

	if (why)
		gt_machine_report(
			machine, gt_amd_finding(GT_INFO, "sq-needs-privilege", NULL, remedy),
			"`watch` cannot have the counters of AMD's SQ block, such as waves and "
			"instructions: %s. `stat` has them in every mode",
			why);
}

static void check_device(struct gt_machine *machine, struct gt_device *device)
{
	bool counts = device->arch && has_counters(machine, device->arch);

	if (!counts)
		gt_machine_report(
			machine,
			gt_amd_finding(GT_INFO, GT_DEVICE_SKIPPED, device,
				       "nothing: it need not be hidden or unbound"),
			"rocprofiler-sdk has no counters for %s. Its kernels are timed, and "
			"it does not hinder other GPUs",
			gt_or(device->arch, "this chip"));
	check_node_number(machine, device);
	check_clocks(machine, device, counts);
}

void gt_amd_examine(struct gt_machine *machine)
{
	bool has_gpu = false;

	gt_backend_probe(gt_backend_find("amd"), machine);
	/* Also when the probe gave no answer, this much is known. */
	gt_amd_read_topology(machine);
	GT_EACH(device, machine->devices) {
		has_gpu |= is_in_kfd(device);
		if (is_in_kfd(device))
			check_device(machine, device);
		else if (gt_same(device->vendor, "amd"))
			check_outside_kfd(machine, device);
	}
	if (has_gpu && machine->root) {
		check_runtime(machine);
		check_privilege(machine);
	}
}
