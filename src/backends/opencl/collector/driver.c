/*
 * The way in under a loader that has no layers. The collector is named to it as one more driver,
 * one with no platform. When the loader asks, we open the real drivers as it will, and put our
 * functions into the tables through which it calls them. So it does not matter how the program
 * came by its loader: linked, by an RPATH, with dlopen(), or built in.
 */
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backends/opencl/collector/layer.h"
#include "backends/opencl/loader.h"

#define MOST_PLATFORMS 16

typedef cl_int list_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count);

/* How the page of `address` is mapped, or -1. */
static int protection_of(uintptr_t address)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	unsigned long start, end;
	char flags[5];
	int protection = -1;

	while (maps && protection < 0 &&
	       fscanf(maps, "%lx-%lx %4s%*[^\n]", &start, &end, flags) == 3)
		if (start <= address && address < end)
			protection = PROT_READ | (flags[1] == 'w' ? PROT_WRITE : 0) |
				     (flags[2] == 'x' ? PROT_EXEC : 0);
	if (maps)
		fclose(maps);
	return protection;
}

/* Writes the entries that differ, a page at a time, since a table may be read-only. */
static bool overwrite(void **entries, void *const *hooked, size_t count)
{
	size_t page_size = (size_t)sysconf(_SC_PAGESIZE);

	for (size_t i = 0; i < count;) {
		char *page = (char *)&entries[i] - (uintptr_t)&entries[i] % page_size;
		int protection = protection_of((uintptr_t)page);

		if (protection < 0 || mprotect(page, page_size, protection | PROT_WRITE))
			return false;
		for (; i < count && (char *)&entries[i] < page + page_size; i++)
			if (entries[i] && entries[i] != hooked[i])
				entries[i] = hooked[i];
		mprotect(page, page_size, protection);
	}
	return true;
}

/* A driver's table ends with the last function of its version of OpenCL. */
static size_t entry_count(cl_platform_id platform, const struct _cl_icd_dispatch *table)
{
	char version[256] = "";
	size_t end = offsetof(struct _cl_icd_dispatch, clCloneKernel);

	table->clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof(version) - 1, version, NULL);
	if (strcmp(version, "OpenCL 1.2") < 0)
		end = offsetof(struct _cl_icd_dispatch, clCreateSubDevicesEXT);
	else if (strcmp(version, "OpenCL 2") < 0)
		end = offsetof(struct _cl_icd_dispatch, clCreateFromGLTexture);
	return end / sizeof(void *);
}

static void hook_platform(cl_platform_id platform)
{
	struct _cl_icd_dispatch *table = *(struct _cl_icd_dispatch **)platform, hooked = {0};
	size_t count = entry_count(platform, table);

	if (!gt_tables_keep(table, count))
		return;
	memcpy(&hooked, table, count * sizeof(hooked.clFinish));
	gt_tables_hook(&hooked);
	if (!overwrite((void **)table, (void *const *)&hooked, count))
		gt_collect_notice(
			GT_ERROR, "driver-not-hooked",
			"an OpenCL driver's table cannot be written to, so its kernels "
			"are not seen; put a loader that has layers, such as ocl-icd 2.3, "
			"first in LD_LIBRARY_PATH");
}

/* The driver stays open, or the loader would get a fresh copy of it. */
static void hook_driver(const char *name)
{
	void *library = dlopen(name, RTLD_NOW);
	cl_platform_id platforms[MOST_PLATFORMS];
	cl_uint count = 0;

	/* A layer is no driver. That passes over ourselves. */
	if (!library || dlsym(library, "clInitLayer"))
		return;

	cl_api_clGetExtensionFunctionAddress find = (cl_api_clGetExtensionFunctionAddress)dlsym(
		library, "clGetExtensionFunctionAddress");
	list_platforms *list = find ? (list_platforms *)find("clIcdGetPlatformIDsKHR") : NULL;

	if (!list || list(0, NULL, &count) || !count)
		return;
	count = count < MOST_PLATFORMS ? count : MOST_PLATFORMS;
	if (list(count, platforms, NULL))
		return;
	for (cl_uint i = 0; i < count; i++)
		if (platforms[i])
			hook_platform(platforms[i]);
}

static void hook_named_drivers(const char *variable)
{
	char *names = variable ? strdup(variable) : NULL, *rest = names;

	for (const char *name; (name = strsep(&rest, ":"));)
		if (*name)
			hook_driver(name);
	free(names);
}

static void hook_registered_drivers(void)
{
	char text[PATH_MAX];
	glob_t files;

	snprintf(text, sizeof(text), "%s/*.icd", gt_opencl_vendors_folder());
	if (glob(text, GLOB_NOSORT, NULL, &files))
		return;
	for (size_t i = 0; i < files.gl_pathc; i++) {
		FILE *file = fopen(files.gl_pathv[i], "re");

		if (file && fgets(text, sizeof(text), file)) {
			text[strcspn(text, "\r\n")] = '\0';
			hook_driver(text);
		}
		if (file)
			fclose(file);
	}
	globfree(&files);
}

/* 1 when this object holds the code at `caller` and knows layers, -1 when it does not know them. */
static int look_for_layers(struct dl_phdr_info *object, size_t size, void *caller)
{
	bool holds = false, knows = false;

	(void)size;
	for (int i = 0; i < object->dlpi_phnum; i++)
		holds |= object->dlpi_phdr[i].p_type == PT_LOAD &&
			 (uintptr_t)caller - object->dlpi_addr - object->dlpi_phdr[i].p_vaddr <
				 object->dlpi_phdr[i].p_memsz;
	for (int i = 0; holds && !knows && i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *part = &object->dlpi_phdr[i];

		knows = part->p_type == PT_LOAD && (part->p_flags & (PF_R | PF_W)) == PF_R &&
			memmem((const void *)(object->dlpi_addr + part->p_vaddr), part->p_filesz,
			       GT_LAYERS_VARIABLE, sizeof(GT_LAYERS_VARIABLE));
	}
	if (!holds)
		return 0;
	return knows ? 1 : -1;
}

static cl_int list_no_platform(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
	(void)room;
	(void)platforms;
	if (count)
		*count = 0;
	return CL_PLATFORM_NOT_FOUND_KHR;
}

GT_EXPORT void *clGetExtensionFunctionAddress(const char *func_name)
{
	if (!func_name || strcmp(func_name, "clIcdGetPlatformIDsKHR") != 0)
		return NULL;
	if (!gt_tables_count() &&
	    dl_iterate_phdr(look_for_layers, __builtin_return_address(0)) != 1 &&
	    gt_collect_attach("opencl")) {
		hook_named_drivers(gt_collect_config(GT_CONFIG_DRIVERS));
		hook_named_drivers(getenv(GT_DRIVERS_VARIABLE));
		hook_registered_drivers();
	}
	return (void *)list_no_platform;
}
