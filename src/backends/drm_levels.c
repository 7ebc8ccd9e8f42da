/* The files are those of the kernel's Documentation/gpu/drm-usage-stats.rst and hwmon's sysfs. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "backends/levels.h"
#include "base/files.h"
#include "base/map.h"

#define LONGEST_FDINFO 65536

/* Of each level, the first file that is there. */
static const struct {
	enum gt_level_kind kind;
	const char *pattern;
	double scale;
} files[] = {
	{GT_LEVEL_BUSY, "gpu_busy_percent", 1},
	{GT_LEVEL_MEMORY_BUSY, "mem_busy_percent", 1},
	{GT_LEVEL_MEMORY_USED, "mem_info_vram_used", 1},
	{GT_LEVEL_POWER, "hwmon/hwmon*/power1_average", 1e-6},
	{GT_LEVEL_POWER, "hwmon/hwmon*/power1_input", 1e-6},
	{GT_LEVEL_TEMPERATURE, "hwmon/hwmon*/temp[12]_input", 1e-3},
	{GT_LEVEL_CLOCK, "hwmon/hwmon*/freq1_input", 1},
	{GT_LEVEL_CLOCK, "drm/card*/gt_act_freq_mhz", 1e6},
	{GT_LEVEL_CLOCK, "tile0/gt0/freq0/act_freq", 1e6},
};

struct reader {
	struct gt_level_reader base;
	const char *key;
	char *folder, *proc;
	struct gt_map *before, *now; /* each client's counts, by "CLIENT KEY" */
	struct gt_strings engines;
	GT_ARRAY(double) loads; /* for each engine, in percent */
	double resident;
};

static double read_number(const char *folder, const char *pattern)
{
	char *full = gt_format("%s/%s", folder, pattern), *end = NULL;
	GT_AUTO_STRINGS struct gt_strings paths = {0};

	gt_glob(&paths, full);

	GT_AUTO_FREE char *text = paths.count ? gt_file_read(paths.items[0], 256, NULL) : NULL;
	double number = text ? strtod(text, &end) : NAN;

	number = end != text && isfinite(number) ? number : NAN;
	free(full);
	return number;
}

static struct gt_pairs read_fields(const char *path)
{
	GT_AUTO_FREE char *text = gt_file_read(path, LONGEST_FDINFO, NULL);
	struct gt_pairs fields = {0};

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		const char *key = strsep(&line, ":");

		if (line && gt_starts_with(key, "drm-"))
			gt_pairs_set(&fields, key + strlen("drm-"), line + strspn(line, " \t"));
	}
	return fields;
}

static double amount(const struct gt_pairs *fields, const char *prefix, const char *name)
{
	char *key = gt_format("%s%s", prefix, name), *unit = NULL;
	const char *text = gt_pairs_get(fields, key);
	double number = text ? strtod(text, &unit) : NAN;

	free(key);
	return !text ? NAN
		     : number * (strstr(unit, "KiB")   ? 1024
				 : strstr(unit, "MiB") ? 1024 * 1024
						       : 1);
}

/* How much a client's count has grown since the last look. NAN for a client that is new. */
static double growth(struct reader *reader, const struct gt_pairs *fields, const char *prefix,
		     const char *engine)
{
	GT_AUTO_FREE char *key =
		gt_format("%s %s%s", gt_pairs_get(fields, "client-id"), prefix, engine);
	const double *before = gt_map_get(reader->before, key, strlen(key));
	double *now = gt_alloc(1, sizeof(*now));

	*now = amount(fields, prefix, engine);
	*gt_map_slot(&reader->now, key, strlen(key)) = now;
	return before ? *now - *before : NAN;
}

static void add_load(struct reader *reader, const struct gt_pairs *fields, const char *engine,
		     double share)
{
	size_t position = gt_strings_intern(&reader->engines, engine);

	if (position == reader->loads.count)
		(void)GT_PUSH(reader->loads);
	if (isfinite(share) && share > 0)
		reader->loads.items[position] +=
			100 * share / fmax(1, amount(fields, "engine-capacity-", engine));
}

static const char *after(const char *text, const char *prefix)
{
	return gt_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

/* Descriptors that were duplicated or inherited show one client, which counts once. */
static void add_client(struct reader *reader, const struct gt_pairs *fields, int64_t ns)
{
	const char *client = gt_pairs_get(fields, "client-id"), *name;

	if (!client || !gt_same(gt_pairs_get(fields, "pdev"), reader->key) ||
	    gt_map_get(reader->now, client, strlen(client)))
		return;
	*gt_map_slot(&reader->now, client, strlen(client)) = gt_alloc(1, 1);
	GT_EACH(field, *fields) {
		if ((name = after(field->key, "engine-")) && !after(name, "capacity-"))
			add_load(reader, fields, name,
				 growth(reader, fields, "engine-", name) / (double)ns);
		else if ((name = after(field->key, "total-cycles-")))
			add_load(reader, fields, name,
				 growth(reader, fields, "cycles-", name) /
					 growth(reader, fields, "total-cycles-", name));
		else if (after(field->key, "resident-vram") || after(field->key, "resident-local"))
			reader->resident =
				fmax(reader->resident, 0) + amount(fields, "", field->key);
	}
}

static void read_clients(struct reader *reader, int64_t ns)
{
	char *pattern = gt_format("%s/[0-9]*/fd/*", reader->proc), target[64];
	GT_AUTO_STRINGS struct gt_strings links = {0};

	gt_glob(&links, pattern);
	GT_EACH(link, links) {
		ssize_t length = readlink(*link, target, sizeof(target) - 1);
		const char *number = strrchr(*link, '/');

		target[length > 0 ? length : 0] = '\0';
		if (!gt_starts_with(target, "/dev/dri/"))
			continue;

		GT_AUTO_FREE char *path =
			gt_format("%.*sinfo%s", (int)(number - *link), *link, number);
		GT_AUTO_PAIRS struct gt_pairs fields = read_fields(path);

		add_client(reader, &fields, ns);
	}
	free(pattern);
}

static void read_levels(struct gt_level_reader *base, double *levels, int64_t ns)
{
	struct reader *reader = (struct reader *)base;

	for (size_t i = 0; i < GT_COUNT(files); i++)
		if (isnan(levels[files[i].kind]))
			levels[files[i].kind] =
				read_number(reader->folder, files[i].pattern) * files[i].scale;
	if (!isnan(levels[GT_LEVEL_BUSY]))
		return;
	gt_map_free(&reader->before, free);
	reader->before = reader->now;
	reader->now = NULL;
	reader->resident = NAN;
	GT_EACH(load, reader->loads)
		*load = 0;
	read_clients(reader, ns);
	/* A device is as busy as its busiest engine. */
	GT_EACH(load, reader->loads)
		levels[GT_LEVEL_BUSY] = fmin(100, fmax(levels[GT_LEVEL_BUSY], *load));
	if (isnan(levels[GT_LEVEL_MEMORY_USED]))
		levels[GT_LEVEL_MEMORY_USED] = reader->resident;
}

/* A copy of /sys has its copy of /proc beside it, if any. */
static void *open_reader(const struct gt_machine *machine, const struct gt_source *source,
			 const struct gt_plan *plan)
{
	static struct reader reader = {.base.read = read_levels};

	(void)plan;
	reader.key = machine->devices.items[source->device].key;
	reader.folder = gt_format("%s/bus/pci/devices/%s", machine->sysfs, reader.key);
	reader.proc = gt_format("%s/../proc", machine->sysfs);
	return &reader;
}

const struct gt_sampler gt_drm_level_sampler = {
	.has_blanks = true,
	.plan = gt_levels_plan,
	.open = open_reader,
	.start = gt_levels_start,
	.read = gt_levels_read,
};
