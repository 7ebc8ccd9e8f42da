/* Where CUPTI may be: a toolkit, the system's folders, or a Python package such as PyTorch's. */
#include <dlfcn.h>
#include <string.h>

#include "backends/backend.h"
#include "backends/nvidia/api.h"
#include "backends/nvidia/host/host.h"
#include "base/files.h"

static const char *const toolkit_folders[] = {"lib64", "extras/CUPTI/lib64", "targets/*/lib", "lib",
					      NULL};
static const char *const python_folders[] = {"lib*/python3*/*-packages/nvidia/cu*/lib",
					     "lib*/python3*/*-packages/torch/lib", "lib", NULL};

/* Within one place, the newest comes first. `root` is literal, and `folder` a pattern. */
static void look_in(struct gt_strings *paths, const char *root, const char *folder)
{
	GT_AUTO_FREE char *pattern = gt_format("%s/libcupti.so.[0-9]*", folder);
	GT_AUTO_STRINGS struct gt_strings found = {0};

	gt_glob_under(&found, root, pattern);
	for (size_t i = found.count; i-- > 0;) {
		GT_AUTO_FREE char *real = realpath(found.items[i], NULL);

		if (real && !strchr(real, ':'))
			gt_strings_intern(paths, real);
	}
}

static void look_under(struct gt_strings *paths, const char *root, const char *const *folders)
{
	for (; root && *root && *folders; folders++)
		look_in(paths, root, *folders);
}

/* A program in ENV/bin has its packages in ENV/lib. */
static void look_beside(struct gt_strings *paths, const char *program)
{
	const char *slash = program ? strrchr(program, '/') : NULL;

	if (!slash)
		return;

	GT_AUTO_FREE char *root = gt_format("%.*s/..", (int)(slash - program), program);

	look_under(paths, root, python_folders);
}

static void look_in_system(struct gt_strings *paths)
{
	GT_AUTO_STRINGS struct gt_strings folders = {0};

	if (getenv("LD_LIBRARY_PATH"))
		gt_strings_split(&folders, getenv("LD_LIBRARY_PATH"), ":");
	GT_EACH(folder, folders)
		look_in(paths, *folder, ".");
	look_under(paths, getenv("CUDA_HOME"), toolkit_folders);
	look_under(paths, getenv("CUDA_PATH"), toolkit_folders);
	look_under(paths, "/usr/local/cuda", toolkit_folders);
	look_under(paths, "/opt/cuda", toolkit_folders);
	look_under(paths, "/usr",
		   (const char *const[]){"local/cuda-*/targets/*/lib",
					 "local/cuda-*/extras/CUPTI/lib64", "lib/*-linux-gnu",
					 "lib64", NULL});
}

void gt_nvidia_find_cupti(struct gt_strings *paths, const struct gt_machine *machine)
{
	const char *chosen = getenv("GPUTALLY_CUPTI");
	GT_AUTO_FREE char *python = gt_program_path("python3");
	GT_AUTO_FREE char *personal =
		getenv("HOME") ? gt_format("%s/.local", getenv("HOME")) : NULL;

	if (chosen && *chosen)
		gt_strings_intern(paths, chosen);
	/* The program's own copy comes before a toolkit's, since it will load that. */
	look_beside(paths, machine->program);
	look_under(paths, getenv("VIRTUAL_ENV"), python_folders);
	look_under(paths, getenv("CONDA_PREFIX"), python_folders);
	look_in_system(paths);
	look_beside(paths, python);
	look_under(paths, personal, python_folders);
	look_under(paths, "/usr/local", python_folders);
}

char *gt_nvidia_choose_cupti(const struct gt_machine *machine)
{
	GT_AUTO_STRINGS struct gt_strings paths = {0};
	char *path = gt_strdup(gt_pairs_get(&machine->facts, GT_FACT_CUPTI));

	if (!path)
		gt_nvidia_find_cupti(&paths, machine);
	if (paths.count)
		path = gt_strdup(paths.items[0]);
	if (!path)
		gt_error_set(
			"NVIDIA's metrics come from CUPTI, which was not found; install the CUDA "
			"toolkit, or set GPUTALLY_CUPTI to the path of libcupti.so");
	return path;
}

int gt_nvidia_load_for_host(const char *path)
{
	GT_AUTO_FREE char *no_driver = gt_collector_path("no-driver");

	if (!dlopen("libcuda.so.1", RTLD_LAZY) && no_driver)
		dlopen(no_driver, RTLD_LAZY);
	if (gt_nvidia_load_cupti(path) && gt_nv.can_count)
		return 0;
	return gt_fail(
		"%s is not a CUPTI of CUDA 12.6.2 or later; set GPUTALLY_CUPTI to one that is",
		path);
}
