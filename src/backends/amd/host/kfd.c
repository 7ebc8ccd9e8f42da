/* KFD's topology in sysfs, which needs no library and no permission. */
#include <inttypes.h>
#include <string.h>

#include "backends/amd/host/host.h"
#include "backends/amd/sdk.h"
#include "base/files.h"

#define FILE_LIMIT 65536
#define KIB 1024
#define GPU_ID "kfd_gpu_id"

/* Formulas know these by KFD's names. */
static const char *const constants[] = {
	"simd_count",
	"simd_per_cu",
	"wave_front_size",
	"array_count",
	"cu_per_simd_array",
	"simd_arrays_per_engine",
	"max_waves_per_simd",
	"lds_size_in_kb",
	"gds_size_in_kb",
	"num_gws",
	"max_slots_scratch_cu",
	"gfx_target_version",
	"max_engine_clk_fcompute",
	"max_engine_clk_ccompute",
	GT_PROPERTY_RENDER_MINOR,
};

/* Of lines like "key 123". A key that is missing gives GT_UNKNOWN. */
static int64_t value_of(const char *lines, const char *key)
{
	size_t length = strlen(key);

	for (const char *line = lines; line && *line;
	     line += strcspn(line, "\n"), line += !!*line) {
		if (strncmp(line, key, length) != 0 || line[length] != ' ')
			continue;

		uint64_t value = strtoull(line + length, NULL, 10);

		return value <= UINT32_MAX ? (int64_t)value : GT_UNKNOWN;
	}
	return GT_UNKNOWN;
}

static void set_number(struct gt_device *device, const char *key, int64_t value)
{
	if (value >= 0)
		gt_pairs_set(&device->properties, key, gt_exact(value).text);
}

/* Either factor may be unknown. */
static void set_product(struct gt_device *device, const char *key, int64_t first, int64_t second)
{
	if (first > 0 && second > 0)
		gt_pairs_set(&device->properties, key, gt_exact((gt_number)first * second).text);
}

/* The larger caches come last, after one for every compute unit. */
static int64_t l2_kib(const char *lines, const char *node)
{
	int64_t size = GT_UNKNOWN, count = value_of(lines, "caches_count");

	for (int64_t i = count - 1; i >= 0 && i >= count - KIB && size < 0; i--) {
		GT_AUTO_FREE char *path = gt_format("%s/caches/%" PRId64 "/properties", node, i);
		GT_AUTO_FREE char *cache = gt_file_read(path, FILE_LIMIT, NULL);

		if (value_of(cache, "level") == 2)
			size = value_of(cache, "size");
	}
	return size;
}

static void set_constants(struct gt_device *device, const char *lines, const char *node)
{
	int64_t per_unit = value_of(lines, "simd_per_cu"),
		wave = value_of(lines, "wave_front_size");
	int64_t dies = value_of(lines, "num_xcc");
	GT_AUTO_FREE char *gpu_id = gt_file_line(node, "gpu_id");

	for (size_t i = 0; i < GT_COUNT(constants); i++)
		set_number(device, constants[i], value_of(lines, constants[i]));
	set_number(device, "num_xcc", dies > 0 ? dies : 1);
	set_number(device, "wave_size", wave);
	gt_pairs_set(&device->properties, "kfd_node", strrchr(node, '/') + 1);
	gt_device_note(device, GPU_ID, gpu_id);
	if (per_unit > 0 && per_unit <= KIB) {
		set_number(device, "compute_units", value_of(lines, "simd_count") / per_unit);
		set_product(device, "threads_per_compute_unit", per_unit * wave,
			    value_of(lines, "max_waves_per_simd"));
	}
	set_product(device, "shared_bytes_per_compute_unit", value_of(lines, "lds_size_in_kb"),
		    KIB);
	set_product(device, "clock_khz", value_of(lines, "max_engine_clk_fcompute"), 1000);
	set_product(device, "l2_bytes", l2_kib(lines, node), KIB);
}

static void add_gpu(struct gt_machine *machine, const char *lines, const char *node)
{
	int64_t domain = value_of(lines, "domain"), target = value_of(lines, "gfx_target_version");
	struct gt_amd_key key = gt_amd_key(domain > 0 ? (uint32_t)domain : 0,
					   (uint32_t)value_of(lines, "location_id"));
	GT_AUTO_FREE char *name = gt_machine_attribute(machine, key.text, "product_name");
	GT_AUTO_FREE char *chip =
		target > 0 ? gt_format("gfx%d%d%x", (int)(target / 10000 % 100),
				       (int)(target / 100 % 100), (unsigned)(target % 100))
			   : NULL;

	set_constants(gt_machine_add(machine, &(struct gt_device){.key = key.text,
								  .vendor = "amd",
								  .name = name,
								  .arch = chip}),
		      lines, node);
}

/* In a container, the nodes of GPUs that it was not given cannot be read. */
void gt_amd_read_topology(struct gt_machine *machine)
{
	GT_AUTO_STRINGS struct gt_strings nodes = {0};

	gt_glob_under(&nodes, machine->sysfs, "class/kfd/kfd/topology/nodes/[0-9]");
	gt_glob_under(&nodes, machine->sysfs, "class/kfd/kfd/topology/nodes/[0-9][0-9]*");
	GT_EACH(node, nodes) {
		GT_AUTO_FREE char *path = gt_format("%s/properties", *node);
		GT_AUTO_FREE char *lines = gt_file_read(path, FILE_LIMIT, NULL);

		if (value_of(lines, "simd_count") > 0 && value_of(lines, "location_id") >= 0)
			add_gpu(machine, lines, *node);
	}
}

static void add_user(struct gt_device_users *users, const struct gt_machine *machine, int64_t pid,
		     const char *gpu_id)
{
	GT_EACH(device, machine->devices) {
		bool is_new = gt_same(gt_pairs_get(&device->properties, GPU_ID), gpu_id);

		GT_EACH(user, *users)
			is_new &= user->pid != pid || user->device != (size_t)device->index;
		if (is_new)
			*GT_PUSH(*users) = (struct gt_device_user){(size_t)device->index, pid};
	}
}

/* Anyone may read these. Graphics programs do not go through KFD, and are not among them. */
void gt_amd_list_users(struct gt_device_users *users, const struct gt_machine *machine)
{
	GT_AUTO_FREE char *folder = gt_format("%s/class/kfd/kfd/proc", machine->sysfs);
	GT_AUTO_STRINGS struct gt_strings queues = {0};

	gt_glob_under(&queues, folder, "[0-9]*/queues/[0-9]*");
	GT_EACH(queue, queues) {
		GT_AUTO_FREE char *gpu_id = gt_file_line(*queue, "gpuid");

		if (gpu_id)
			add_user(users, machine, strtoll(*queue + strlen(folder) + 1, NULL, 10),
				 gpu_id);
	}
}

char *gt_amd_render_node(const struct gt_device *device)
{
	const char *minor = gt_pairs_get(&device->properties, GT_PROPERTY_RENDER_MINOR);

	return minor ? gt_format("/dev/dri/renderD%s", minor) : NULL;
}
