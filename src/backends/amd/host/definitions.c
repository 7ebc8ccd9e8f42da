#include "backends/amd/host/definitions.h"

#include <string.h>
#include <unistd.h>

#include "backends/amd/host/host.h"
#include "base/files.h"
#include "metrics/custom.h"
#include "metrics/event_table.h"

/* The files of one install, newest layout first. The second of a pair may be absent. */
static const char *const layouts[][2] = {
	{"config.yaml", NULL},
	{"counter_defs.yaml", NULL},
	{"basic_counters.xml", "derived_counters.xml"},
	{"metrics.xml", NULL},
};

/* Read once, since a listing opens many chips. */
static struct gt_definitions installed;
static char *installed_folder;
static bool installed_is_xml; /* and so of ROCm 6.2 or before */

static void add_install(struct gt_strings *folders, const char *root)
{
	static const char *const places[] = {"share/rocprofiler-sdk",
					     "libexec/rocprofiler/counters", "lib/rocprofiler"};

	for (size_t i = 0; root && *root && i < GT_COUNT(places); i++)
		*GT_PUSH(*folders) = gt_format("%s/%s", root, places[i]);
}

static void list_folders(struct gt_strings *folders, const struct gt_machine *machine)
{
	const char *named = getenv("ROCPROFILER_METRICS_PATH");
	const char *library = gt_pairs_get(&machine->facts, GT_FACT_SDK);
	GT_AUTO_STRINGS struct gt_strings versions = {0};

	if (named && *named)
		gt_strings_add(folders, named);
	if (library && strchr(library, '/')) {
		GT_AUTO_FREE char *root =
			gt_format("%.*s/..", (int)(strrchr(library, '/') - library), library);

		add_install(folders, root);
	}
	add_install(folders, getenv("ROCM_PATH"));
	add_install(folders, "/opt/rocm");
	gt_glob(&versions, "/opt/rocm-*");
	for (size_t i = versions.count; i--;)
		add_install(folders, versions.items[i]);
	add_install(folders, "/usr");
}

/* False when the folder has no such file. A faulty one costs a warning, since ours may do. */
static bool read_file(const char *folder, const char *name)
{
	GT_AUTO_FREE char *path = name ? gt_format("%s/%s", folder, name) : NULL;
	bool present = path && access(path, F_OK) == 0;

	if (present && gt_definitions_read(&installed, path))
		gt_say("warning: the rest of this file of ROCm's is left out: %s", gt_error());
	return present;
}

static void read_install(const struct gt_machine *machine)
{
	GT_AUTO_STRINGS struct gt_strings folders = {0};

	list_folders(&folders, machine);
	GT_EACH(folder, folders)
		for (size_t i = 0; !installed_folder && i < GT_COUNT(layouts); i++)
			if (read_file(*folder, layouts[i][0])) {
				read_file(*folder, layouts[i][1]);
				installed_folder = gt_strdup(*folder);
				installed_is_xml = gt_ends_with(layouts[i][0], ".xml");
			}
}

int gt_amd_extend_catalog(struct gt_catalog *catalog, const struct gt_machine *machine)
{
	GT_AUTO(gt_definitions_free)
	struct gt_definitions superseded =
		gt_event_table_definitions(gt_data_find("amd/superseded.tsv"), catalog->chip);

	read_install(machine);
	gt_definitions_supplement(&installed, installed_is_xml ? NULL : &superseded, catalog);
	GT_EACH(metric, catalog->metrics)
		if ((*metric)->event)
			return 0;
	return gt_fail(
		"there are no counter definitions for %s, in gputally or in %s; install a ROCm "
		"that supports it, or name its definitions' folder in ROCPROFILER_METRICS_PATH",
		catalog->chip, gt_or(installed_folder, "any ROCm install"));
}
