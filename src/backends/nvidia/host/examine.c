/* For `doctor`: what stands between this user and the counters of NVIDIA's GPUs. */
#include <linux/capability.h>
#include <string.h>

#include "backends/access.h"
#include "backends/nvidia/api.h"
#include "backends/nvidia/host/host.h"
#include "base/files.h"

#define FILE_LIMIT 65536
#define FOR_CONTAINER "--gpus all"

static struct gt_finding problem(const char *code, const char *remedy)
{
	return (struct gt_finding){.level = GT_ERROR,
				   .backend = "nvidia",
				   .code = (char *)code,
				   .remedy = (char *)remedy};
}

/* The number after `key` in a file of /proc, or 0. */
static uint64_t read_field(const struct gt_machine *machine, const char *file, const char *key,
			   int base)
{
	GT_AUTO_FREE char *path = gt_format("%s/proc/%s", machine->root, file);
	GT_AUTO_FREE char *text = gt_file_read(path, FILE_LIMIT, NULL);
	const char *found = text ? strstr(text, key) : NULL;
	uint64_t value = found ? strtoull(found + strlen(key), NULL, base) : 0;

	return value;
}

static void check_restriction(struct gt_machine *machine)
{
	uint64_t enough = UINT64_C(1) << CAP_SYS_ADMIN | UINT64_C(1) << CAP_PERFMON;

	if (!read_field(machine, "driver/nvidia/params", "RmProfilingAdminOnly:", 10) ||
	    read_field(machine, "self/status", "CapEff:", 16) & enough)
		return;
	gt_machine_report(
		machine,
		problem("no-permission",
			gt_machine_is_container(machine)
				? "start the container with --cap-add SYS_ADMIN"
				: "echo 'options nvidia NVreg_RestrictProfilingToAdminUsers=0' | "
				  "sudo tee /etc/modprobe.d/nvidia-profiling.conf  # then rebuild "
				  "the initramfs and reboot"),
		"the NVIDIA driver lets only administrators read the counters");
}

static void check_libraries(struct gt_machine *machine)
{
	const char *result = gt_pairs_get(&machine->facts, GT_FACT_CUDA_INIT);
	struct gt_strings cupti = {0};

	GT_EACH(finding, machine->findings)
		if (gt_same(finding->backend, "nvidia") && gt_same(finding->code, "probe-failed"))
			return;
	gt_nvidia_find_cupti(&cupti, machine);
	if (!result)
		gt_machine_report(machine,
				  problem("driver-library-missing",
					  gt_machine_is_container(machine)
						  ? "start the container with " FOR_CONTAINER
						  : "sudo apt install libcuda1  # or your system's "
						    "package of NVIDIA's driver"),
				  "libcuda.so.1 cannot be loaded, so no program can use CUDA");
	else if (!gt_same(result, "0"))
		gt_machine_report(machine,
				  problem("driver-failed",
					  "nvidia-smi  # after an update of the driver, reboot"),
				  "CUDA does not start: cuInit gave error %s", result);
	else if (!cupti.count)
		gt_machine_report(
			machine,
			problem("cupti-missing",
				"pip install nvidia-cuda-cupti  # nvidia-cuda-cupti-cu12 for a "
				"driver before 580; or set GPUTALLY_CUPTI to "
				"the path of libcupti.so"),
			"CUPTI was not found, so CUDA kernels cannot be timed or counted");
	gt_strings_free(&cupti);
}

/* False when CUDA cannot have the device. */
static bool check_device(struct gt_machine *machine, struct gt_device *device)
{
	GT_AUTO_FREE char *driver = gt_machine_driver(machine, device->key);
	bool is_foreign = driver && !gt_same(driver, "nvidia"), is_ours = driver && !is_foreign;
	struct gt_finding finding =
		problem("wrong-driver",
			"sudo apt install nvidia-driver  # or your system's package; then reboot");

	finding.device = device->key;
	if (is_foreign)
		gt_machine_report(machine, finding, "it is bound to %s, and CUDA needs nvidia",
				  driver);
	/* No probe can reach the machine that a copy came from. */
	if (is_ours && !machine->root)
		gt_machine_add_source(machine, device, "nvidia", "nvidia");
	GT_EACH(source, machine->sources)
		is_ours |= source->device == (size_t)device->index &&
			   gt_same(source->backend, "nvidia");
	return is_ours;
}

void gt_nvidia_examine(struct gt_machine *machine)
{
	GT_AUTO_FREE char *version = gt_file_line(machine->sysfs, "module/nvidia/version");
	bool has_device = false;

	GT_EACH(device, machine->devices) {
		if (!gt_same(device->vendor, "nvidia") || !check_device(machine, device))
			continue;
		has_device = true;
		gt_device_note(device, "driver_version", version);
	}
	if (!has_device || !machine->root)
		return;
	/* Where CUDA starts it has its nodes, which under WSL have other names. */
	if (gt_same(gt_pairs_get(&machine->facts, GT_FACT_CUDA_INIT), "0") ||
	    gt_machine_check_node(machine, problem(NULL, NULL), "/dev/nvidiactl", FOR_CONTAINER))
		check_libraries(machine);
	check_restriction(machine);
	gt_machine_check_visibility(machine, "nvidia", "CUDA_VISIBLE_DEVICES");
}
