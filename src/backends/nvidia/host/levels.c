/* In the sampler's child: levels from NVML, which comes with the driver and needs no privilege. */
#include <dlfcn.h>

#include "backends/levels.h"
#include "backends/nvidia/host/sampling.h"
#include "base/shared/symbols.h"

/* As in nvml.h, which the toolkit's usual packages lack. Every function gives 0 for success. */
#define NVML_TEMPERATURE_GPU 0
#define NVML_CLOCK_SM 1

struct utilisation {
	unsigned gpu, memory;
};

struct memory {
	unsigned long long total, free, used;
};

struct reader {
	struct gt_level_reader base;
	void *library, *device;
};

/* Its arguments are the device, `which` unless that is negative, and the place of the answer. */
static bool ask(const struct reader *reader, const char *name, int which, void *answer)
{
	void *function = dlsym(reader->library, name);

	if (!function)
		return false;
	return which < 0 ? !((int (*)(void *, void *))function)(reader->device, answer)
			 : !((int (*)(void *, int, void *))function)(reader->device, which, answer);
}

static void read_levels(struct gt_level_reader *base, double *levels, int64_t ns)
{
	const struct reader *reader = (const struct reader *)base;
	struct utilisation load;
	struct memory memory;
	unsigned number;

	(void)ns;
	if (ask(reader, "nvmlDeviceGetUtilizationRates", -1, &load)) {
		levels[GT_LEVEL_BUSY] = load.gpu;
		levels[GT_LEVEL_MEMORY_BUSY] = load.memory;
	}
	if (ask(reader, "nvmlDeviceGetMemoryInfo", -1, &memory))
		levels[GT_LEVEL_MEMORY_USED] = (double)memory.used;
	if (ask(reader, "nvmlDeviceGetPowerUsage", -1, &number))
		levels[GT_LEVEL_POWER] = number / 1e3;
	if (ask(reader, "nvmlDeviceGetTemperature", NVML_TEMPERATURE_GPU, &number))
		levels[GT_LEVEL_TEMPERATURE] = number;
	if (ask(reader, "nvmlDeviceGetClockInfo", NVML_CLOCK_SM, &number))
		levels[GT_LEVEL_CLOCK] = number * 1e6;
}

static void *open_reader(const struct gt_machine *machine, const struct gt_source *source,
			 const struct gt_plan *plan)
{
	static struct reader reader = {.base.read = read_levels};
	const char *key = machine->devices.items[source->device].key;

	(void)plan;
	reader.library = dlopen("libnvidia-ml.so.1", RTLD_NOW);

	int (*start)(void), (*find)(const char *, void **);
	const struct gt_symbol symbols[] = {{"nvmlInit_v2", (void *)&start},
					    {"nvmlDeviceGetHandleByPciBusId_v2", (void *)&find},
					    {0}};

	if (reader.library && !gt_load_symbols(reader.library, symbols) && !start() &&
	    !find(key, &reader.device))
		return &reader;
	gt_error_set("NVML (libnvidia-ml.so.1) is missing, or does not have %s; see nvidia-smi",
		     key);
	return NULL;
}

const struct gt_sampler gt_nvidia_level_sampler = {
	.has_blanks = true,
	.plan = gt_levels_plan,
	.open = open_reader,
	.start = gt_levels_start,
	.read = gt_levels_read,
};
