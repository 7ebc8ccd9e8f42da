/* An AMD device's constants, under the names that formulas and live runs use. */
#include <string.h>
#include <strings.h>

#include "formats/rocprof/amd.h"
#include "formats/rocprof/rows.h"

/* Of the kernel's KFD topology, as rocprofv3 writes them. */
static const char *const kept[] = {
	"simd_count",     "simd_per_cu",        "wave_front_size",    "array_count",
	"num_xcc",        "cu_per_simd_array",  "max_waves_per_simd", "simd_arrays_per_engine",
	"lds_size_in_kb", "gfx_target_version", "max_waves_per_cu",   "max_engine_clk_fcompute",
};

static const struct {
	const char *theirs, *ours;
} renamed[] = {
	{"cu_count", "compute_units"},
	{"cu_per_gpu", "compute_units"},
	{"numCU", "compute_units"},
	{"numSIMD", "simd_per_cu"},
	{"wave_size", "wave_front_size"},
	{"waveSize", "wave_front_size"},
	{"maxWavesPerCU", "max_waves_per_cu"},
	{"se_per_gpu", "shader_engines"},
	{"numSE", "shader_engines"},
	{"sa_per_se", "simd_arrays_per_engine"},
	{"num_xcd", "num_xcc"},
	{"max_sclk", "max_engine_clk_fcompute"},
	{"sclk", "max_engine_clk_fcompute"},
	{"total_l2_chan", "l2_channels"},
	{"L2Banks", "l2_channels"},
};

static void set_number(struct gt_device *device, const char *name, gt_number value)
{
	if (value > 0 && !gt_pairs_get(&device->properties, name))
		gt_pairs_set(&device->properties, name, gt_exact(value).text);
}

static gt_number number_of(const struct gt_device *device, const char *name)
{
	const char *text = gt_pairs_get(&device->properties, name);

	return text ? strtold(text, NULL) : 0;
}

static bool is_one_of(const char *name, const char *first, const char *second)
{
	return !strcasecmp(name, first) || !strcasecmp(name, second);
}

void gt_amd_property(struct gt_device *device, const char *name, const char *value)
{
	bool is_chip = gt_starts_with(value, "gfx");

	if (!*value)
		return;
	if (gt_same(name, GT_STATE_COLUMN))
		gt_pairs_set(&device->properties, name, value);
	if (is_chip && !device->arch &&
	    (is_one_of(name, "gpu_arch", "gpu_soc") || !strcasecmp(name, "name")))
		device->arch = gt_strndup(value, strcspn(value, ": "));
	if (!is_chip && !device->name &&
	    (is_one_of(name, "gpu_model", "product_name") || gt_same(name, "name")))
		device->name = gt_strdup(value);
	for (size_t i = 0; i < GT_COUNT(kept); i++)
		if (!strcasecmp(name, kept[i]))
			set_number(device, kept[i], gt_read_whole(value));
	for (size_t i = 0; i < GT_COUNT(renamed); i++)
		if (!strcasecmp(name, renamed[i].theirs))
			set_number(device, renamed[i].ours, gt_read_whole(value));
}

void gt_amd_complete(struct gt_device *device)
{
	gt_number simds = number_of(device, "simd_per_cu");

	set_number(device, "wave_size", number_of(device, "wave_front_size"));
	set_number(device, "clock_khz", 1000 * number_of(device, "max_engine_clk_fcompute"));
	set_number(device, "simd_count", simds * number_of(device, "compute_units"));
	if (simds)
		set_number(device, "max_waves_per_simd",
			   number_of(device, "max_waves_per_cu") / simds);
	/* sysinfo.csv counts shader engines. Until it covered RDNA, each had one array. */
	if (number_of(device, "shader_engines")) {
		set_number(device, "simd_arrays_per_engine", 1);
		set_number(device, "array_count",
			   number_of(device, "shader_engines") *
				   number_of(device, "simd_arrays_per_engine"));
	}
}

void gt_amd_describe_agent(struct gt_device *device, json_object *agent)
{
	if (json_object_is_type(agent, json_type_object)) {
		json_object_object_foreach(agent, key, value)
		{
			if (json_object_is_type(value, json_type_string) ||
			    json_object_is_type(value, json_type_int))
				gt_amd_property(device, key, json_object_get_string(value));
		}
	}
	gt_amd_complete(device);
}
