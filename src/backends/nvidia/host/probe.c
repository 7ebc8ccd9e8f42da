/* In the helper: the GPUs that the driver has, and a CUPTI that fits it. */
#include "backends/backend.h"
#include "backends/nvidia/api.h"
#include "backends/nvidia/host/host.h"
#include "base/files.h"

static const struct {
	const char *name;
	CUdevice_attribute attribute;
} attributes[] = {
	{"compute_units", CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
	{"wave_size", CU_DEVICE_ATTRIBUTE_WARP_SIZE},
	{"threads_per_compute_unit", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
	{"registers_per_compute_unit", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
	{"shared_bytes_per_compute_unit", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR},
	{"groups_per_compute_unit", CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR},
	{"l2_bytes", CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
	{"clock_khz", CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
	{"memory_clock_khz", CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE},
	{"memory_bus_bits", CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
};

static void report_trouble(FILE *answer, CUptiResult result, const char *subject,
			   const char *device)
{
	struct gt_nvidia_trouble trouble = gt_nvidia_trouble(result);
	GT_AUTO_FREE char *text = gt_format("%s: %s", subject, trouble.cause);

	GT_HELPER_ROW(answer, "finding", "warning", trouble.code, text, trouble.remedy, device);
}

/* Leaves the first that can count loaded. A user's own choice is never passed over. */
static void choose_cupti(const struct gt_machine *machine, FILE *answer)
{
	GT_AUTO_STRINGS struct gt_strings paths = {0};
	const char *chosen = getenv("GPUTALLY_CUPTI");
	CUptiResult first_failure = CUPTI_SUCCESS;
	char chip[32];

	gt_nvidia_find_cupti(&paths, machine);
	GT_EACH(path, paths) {
		CUptiResult result = gt_nvidia_load_cupti(*path)
					     ? gt_nvidia_chip_name(chip, sizeof(chip), 0)
					     : CUPTI_ERROR_NOT_COMPATIBLE;

		if (!result) {
			GT_HELPER_ROW(answer, "fact", GT_FACT_CUPTI, *path);
			return;
		}
		first_failure = first_failure ? first_failure : result;
		if (gt_same(*path, chosen))
			break;
	}
	gt_nv.can_count = false;
	if (paths.count)
		report_trouble(answer, first_failure, paths.items[0], "");
}

static void report_number(FILE *answer, const char *name, int64_t value)
{
	GT_HELPER_ROW(answer, "property", name, gt_exact(value).text);
}

/* Else a GPU that can never count would say so only once a program had run. */
static CUptiResult check_support(CUdevice device)
{
	CUpti_Profiler_DeviceSupported_Params *support =
		GT_PARAMS(CUpti_Profiler_DeviceSupported_Params, .cuDevice = device);

	if (gt_nv.cuptiProfilerDeviceSupported(support))
		return CUPTI_SUCCESS;
	if (support->vGpu == CUPTI_PROFILER_CONFIGURATION_DISABLED)
		return CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED;
	if (support->wsl == CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED)
		return CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED;
	return support->isSupported == CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED
		       ? CUPTI_ERROR_NOT_SUPPORTED
		       : CUPTI_SUCCESS;
}

/* Several MIG instances have the key of their one GPU. */
static bool is_listed(const char *key, int before)
{
	struct gt_nvidia_identity earlier;

	for (int ordinal = 0; ordinal < before; ordinal++)
		if (gt_nvidia_identify(&earlier, ordinal) && gt_same(earlier.key, key))
			return true;
	return false;
}

static void report_device(FILE *answer, int ordinal)
{
	struct gt_nvidia_identity identity;
	char chip[32] = "";
	CUdevice device;
	uint32_t version;
	int value;

	if (!gt_nvidia_identify(&identity, ordinal) || gt_nv.cuDeviceGet(&device, ordinal) ||
	    is_listed(identity.key, ordinal))
		return;

	CUptiResult result =
		gt_nv.can_count ? gt_nvidia_chip_name(chip, sizeof(chip), ordinal) : CUPTI_SUCCESS;

	GT_HELPER_ROW(answer, "device", identity.key, "nvidia", identity.name, chip, chip);
	for (size_t i = 0; i < GT_COUNT(attributes); i++)
		if (!gt_nv.cuDeviceGetAttribute(&value, attributes[i].attribute, device))
			report_number(answer, attributes[i].name, value);
	if (!gt_nv.cuDriverGetVersion(&value))
		report_number(answer, "cuda_driver", value);
	if (gt_nv.can_count && !gt_nv.cuptiGetVersion(&version))
		report_number(answer, "cupti", version);
	if (!result && gt_nv.can_count)
		result = check_support(device);
	if (result)
		report_trouble(answer, result, identity.name, identity.key);
}

static int list_devices(void *machine, FILE *answer)
{
	int count = 0;

	/* A launcher may give each of its processes other GPUs than it has itself. */
	unsetenv("CUDA_VISIBLE_DEVICES");
	unsetenv("CUDA_INJECTION64_PATH");
	if (!gt_nvidia_load_driver())
		return 0;

	CUresult result = gt_nv.cuInit(0);

	GT_HELPER_ROW(answer, "fact", GT_FACT_CUDA_INIT, gt_exact(result).text);
	if (result || gt_nv.cuDeviceGetCount(&count) || !count)
		return 0;
	choose_cupti(machine, answer);
	for (int ordinal = 0; ordinal < count; ordinal++)
		report_device(answer, ordinal);
	return 0;
}

void gt_nvidia_probe(struct gt_machine *machine)
{
	GT_AUTO_FREE char *version = gt_file_line(machine->sysfs, "module/nvidia/version");

	gt_probe_in_helper(machine, "nvidia", list_devices);
	GT_EACH(source, machine->sources)
		if (gt_same(source->backend, "nvidia"))
			gt_device_note(&machine->devices.items[source->device], "driver_version",
				       version);
}
