/*
 * Finds rocprofiler-sdk, and tries it in the helper. Once a tool is named, an SDK that cannot be
 * loaded aborts the program, so we name ours only after this.
 */
#include <dlfcn.h>
#include <string.h>

#include "backends/access.h"
#include "backends/amd/host/host.h"
#include "backends/amd/sdk.h"
#include "backends/amd/sdk_definitions.h"
#include "backends/backend.h"
#include "base/files.h"

#define CHOICE_VARIABLE "GPUTALLY_ROCPROFILER"
#define PACKAGES "lib*/python3*/*-packages"
#define INSTALL "sudo apt install rocprofiler-sdk  # from AMD's repository, ROCm 6.2 or later"

static void look_under(struct gt_strings *paths, const char *root, const char *folder,
		       const char *pattern)
{
	GT_AUTO_FREE char *below = gt_format("%s/%s", folder, pattern);
	GT_AUTO_STRINGS struct gt_strings found = {0};

	if (root)
		gt_glob_under(&found, root, below);
	/* Of several releases, the newest. */
	for (size_t i = found.count; i-- > 0;)
		gt_strings_intern(paths, found.items[i]);
}

static char *folder_of(const char *path)
{
	const char *slash = path ? strrchr(path, '/') : NULL;

	return slash ? gt_strndup(path, (size_t)(slash - path)) : NULL;
}

/* `packages` is a pattern for folders of Python packages below `root`. */
static void look_in_wheels(struct gt_strings *paths, const char *root, const char *packages,
			   const char *pattern)
{
	static const char *const wheels[] = {"_rocm_sdk_core", "torch"};

	for (size_t i = 0; i < GT_COUNT(wheels); i++) {
		GT_AUTO_FREE char *folder = gt_format("%s/%s/lib", packages, wheels[i]);

		look_under(paths, root, folder, pattern);
	}
}

static void look_beside_program(struct gt_strings *paths, const char *program, const char *pattern)
{
	GT_AUTO_FREE char *folder = folder_of(program);

	look_in_wheels(paths, folder, "../" PACKAGES, pattern);
}

/* For a Python that a launcher or a script starts, or that has its packages elsewhere. */
static void look_in_users_python(struct gt_strings *paths, const char *root, const char *pattern)
{
	GT_AUTO_FREE char *python = gt_program_path("python3");
	GT_AUTO_STRINGS struct gt_strings folders = {0};

	gt_strings_split(&folders, gt_or(getenv("PYTHONPATH"), ""), ":");
	GT_EACH(folder, folders)
		look_in_wheels(paths, *folder, ".", pattern);
	look_beside_program(paths, python, pattern);
	look_in_wheels(paths, getenv("HOME"), ".local/" PACKAGES, pattern);
	look_in_wheels(paths, root, "usr/local/" PACKAGES, pattern);
}

/*
 * The program's own ROCm comes first, since the SDK must fit the runtime that it loads. Other
 * wheels come last: the program may not be Python, and if it is, its wheel's SDK takes over.
 */
void gt_amd_find_library(struct gt_strings *paths, const struct gt_machine *machine,
			 const char *pattern)
{
	GT_AUTO_STRINGS struct gt_strings system = {0};
	const char *root = gt_or(machine->root, "");

	look_beside_program(paths, machine->program, pattern);
	/* A library in the working folder is loaded only for a program that would load it too. */
	if (machine->program && gt_ends_with(machine->program, "/uv"))
		look_in_wheels(paths, ".venv", PACKAGES, pattern);
	look_under(paths, getenv("ROCM_PATH"), "lib", pattern);
	gt_machine_find_library(&system, machine, pattern);
	GT_EACH(path, system)
		gt_strings_intern(paths, *path);
	look_under(paths, root, "opt/rocm/lib", pattern);
	look_under(paths, root, "opt/rocm-*/lib", pattern);
	look_in_users_python(paths, root, pattern);
}

static char *find_beside(const char *sdk, const char *pattern)
{
	GT_AUTO_FREE char *folder = folder_of(sdk);
	GT_AUTO_STRINGS struct gt_strings found = {0};

	if (folder)
		gt_glob_under(&found, folder, pattern);
	return found.count ? gt_strdup(found.items[0]) : NULL;
}

char *gt_amd_beside_sdk(const struct gt_machine *machine, const char *pattern)
{
	return find_beside(gt_pairs_get(&machine->facts, GT_FACT_SDK), pattern);
}

/* The helper ends soon after, so it frees nothing. */
static void refuse(FILE *answer, const char *code, const char *why, const char *remedy)
{
	GT_HELPER_ROW(answer, "finding", "error", code,
		      gt_format("%s, so kernels on AMD GPUs cannot be timed or counted", why),
		      remedy);
}

static void try_sdk(FILE *answer, const char *path)
{
	void *library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);

	if (!library) {
		refuse(answer, "sdk-unloadable",
		       gt_format("rocprofiler-sdk cannot be loaded (%s)", dlerror()),
		       "sudo apt install --reinstall rocprofiler-sdk hsa-amd-aqlprofile");
	} else if (!gt_amd_bind(library)) {
		refuse(answer, "sdk-unknown", gt_format("%s (%s)", gt_rocp.trouble, path),
		       "export " CHOICE_VARIABLE "=/opt/rocm-VERSION/lib/" GT_AMD_SDK_FILE
		       "  # one of " GT_AMD_KNOWN_SDKS);
	} else {
		if (!gt_amd_can_have_definitions())
			GT_HELPER_ROW(answer, "finding", "error", "sdk-incomplete",
				      gt_format(GT_AMD_NO_DEFINITIONS
						" (%s), so kernels are only timed",
						path),
				      "sudo apt install --reinstall rocprofiler-sdk");
		GT_HELPER_ROW(answer, "fact", GT_FACT_SDK, path);
		GT_HELPER_ROW(answer, "fact", GT_FACT_SDK_VERSION, gt_rocp.version);
	}
}

/* Only the best is tried: another release's SDK would not fit the program's runtime. */
static int check_in_helper(void *machine, FILE *answer)
{
	static const char *const choices[] = {CHOICE_VARIABLE, "ROCPROFILER_REGISTER_LIBRARY"};
	GT_AUTO_STRINGS struct gt_strings paths = {0};

	for (size_t i = 0; i < GT_COUNT(choices); i++)
		if (getenv(choices[i]) && *getenv(choices[i]))
			gt_strings_add(&paths, getenv(choices[i]));
	gt_amd_find_library(&paths, machine, GT_AMD_SDK_FILE "*");
	unsetenv("ROCP_TOOL_LIBRARIES");
	unsetenv("ROCPROFILER_LIBRARY_CTOR");

	GT_AUTO_FREE char *real = paths.count ? realpath(paths.items[0], NULL) : NULL;

	if (paths.count)
		try_sdk(answer, real ? real : paths.items[0]);
	else
		refuse(answer, "sdk-missing", "rocprofiler-sdk was not found", INSTALL);
	return 0;
}

void gt_amd_check_sdk(struct gt_machine *machine)
{
	gt_probe_in_helper(machine, "amd", check_in_helper);
}
