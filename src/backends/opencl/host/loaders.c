#include "backends/opencl/host/loaders.h"

#include <dirent.h>
#include <string.h>

#include "backends/opencl/loader.h"
#include "base/files.h"

#define LARGEST_LOADER ((size_t)4 << 20)
#define SYSTEM_FOLDERS "/usr/lib/x86_64-linux-gnu:/usr/lib/aarch64-linux-gnu:/usr/lib64:/usr/lib"

/* ocl-icd before 2.3 reads neither variable. */
static bool loader_needs_a_folder(void)
{
	GT_AUTO_STRINGS struct gt_strings folders = {0};
	GT_AUTO_FREE char *loader = NULL;
	size_t size = 0;

	if (getenv("LD_LIBRARY_PATH"))
		gt_strings_split(&folders, getenv("LD_LIBRARY_PATH"), ":");
	gt_strings_split(&folders, SYSTEM_FOLDERS, ":");
	for (size_t i = 0; i < folders.count && !loader; i++) {
		GT_AUTO_FREE char *path = gt_format("%s/libOpenCL.so.1", folders.items[i]);

		loader = gt_file_read(path, LARGEST_LOADER, &size);
	}

	return loader && !memmem(loader, size, GT_LAYERS_VARIABLE, sizeof(GT_LAYERS_VARIABLE)) &&
	       !memmem(loader, size, GT_DRIVERS_VARIABLE, sizeof(GT_DRIVERS_VARIABLE));
}

/* In the order in which a loader meets them. */
static struct gt_strings list_icd_files(const char *path)
{
	struct gt_strings names = {0};
	DIR *folder = opendir(path);

	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		if (gt_ends_with(entry->d_name, ".icd"))
			gt_strings_add(&names, entry->d_name);
	if (folder)
		closedir(folder);
	return names;
}

/* In place, since a new file could take another place in the folder. */
static int write_line(const char *folder, const char *name, const char *line)
{
	GT_AUTO_FREE char *path = gt_format("%s/%s", folder, name);
	FILE *file = fopen(path, "we");
	int failed = file && fprintf(file, "%s\n", gt_or(line, "")) > 0 ? 0 : -1;

	if ((file && fclose(file)) || failed)
		failed = gt_fail("cannot write %s; set TMPDIR to a folder with more space", path);
	return failed;
}

/*
 * Programs choose a platform by its number, which follows the order of the folder's entries. So
 * the files are made first, and then filled in the order in which they are listed.
 */
static int copy_vendors(const char *from, const struct gt_strings *drivers, const char *to,
			const char *collector)
{
	int failed = gt_folder_make(to, 0700);

	for (size_t i = 0; i <= drivers->count && !failed; i++) {
		GT_AUTO_FREE char *name = gt_format("%zu.icd", i);

		failed = write_line(to, name, collector);
	}

	GT_AUTO_STRINGS struct gt_strings copies = list_icd_files(to);

	for (size_t i = 0; i < drivers->count && i + 1 < copies.count && !failed; i++) {
		GT_AUTO_FREE char *library = gt_file_line(from, drivers->items[i]);

		failed = write_line(to, copies.items[i + 1], library);
	}
	return failed;
}

/* Last, since a loader that cuts the list up leaves only its head to the program's children. */
static void name_last(struct gt_setup *setup, const char *collector)
{
	const char *before = getenv(GT_DRIVERS_VARIABLE);
	GT_AUTO_FREE char *list =
		before && *before ? gt_format("%s:%s", before, collector) : gt_strdup(collector);

	gt_pairs_set(&setup->config, GT_CONFIG_DRIVERS, list);
	gt_pairs_set(&setup->environment, GT_DRIVERS_VARIABLE, list);
}

int gt_opencl_pose_as_driver(struct gt_setup *setup, const char *collector)
{
	name_last(setup, collector);
	if (!loader_needs_a_folder())
		return 0;

	GT_AUTO_STRINGS struct gt_strings drivers = list_icd_files(gt_opencl_vendors_folder());
	GT_AUTO_FREE char *copy = gt_format("%s/opencl-vendors", setup->folder);
	int failed = 0;

	if (drivers.count) {
		failed = copy_vendors(gt_opencl_vendors_folder(), &drivers, copy, collector);
		setup->needs_folder = true;
		gt_pairs_set(&setup->environment, GT_VENDORS_VARIABLE, copy);
	}
	return failed;
}
