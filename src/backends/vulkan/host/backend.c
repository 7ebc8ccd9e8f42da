#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "backends/backend.h"
#include "backends/vulkan/host/host.h"
#include "base/files.h"

/* The manifest names the collector by a link beside it, so that no path needs quoting in JSON. */
#define LINK_NAME "libgputally-vulkan.so"

static const char manifest[] =
	"{\"file_format_version\": \"1.1.2\", \"layer\": {\"name\": \"" GT_VULKAN_LAYER "\", "
	"\"type\": \"GLOBAL\", \"library_path\": \"./" LINK_NAME "\", \"api_version\": \"1.4.0\", "
	"\"implementation_version\": \"1\", \"description\": \"gputally's collector\"}}\n";

static int write_layer(const char *folder, const char *collector)
{
	GT_AUTO_FREE char *link = gt_format("%s/" LINK_NAME, folder),
			  *path = gt_format("%s/layer.json", folder);
	int failed =
		gt_folder_make(folder, 0700) || gt_file_replace(path, manifest, strlen(manifest))
			? -1
			: 0;

	if (!failed && symlink(collector, link))
		failed = gt_fail("cannot make %s: %s; set TMPDIR to another folder", link,
				 strerror(errno));
	return failed;
}

/* Every loader looks under XDG_CONFIG_DIRS, unless VK_LAYER_PATH has replaced its search. */
static void add_to_search(struct gt_setup *setup, const char *root, const char *folder)
{
	const char *before = getenv("XDG_CONFIG_DIRS");

	if (getenv("VK_LAYER_PATH")) {
		gt_setup_prepend(setup, "VK_LAYER_PATH", folder);
		return;
	}

	GT_AUTO_FREE char *list = gt_format("%s:%s", before && *before ? before : "/etc/xdg", root);

	gt_pairs_set(&setup->environment, "XDG_CONFIG_DIRS", list);
	gt_setup_prepend(setup, "VK_ADD_LAYER_PATH", folder);
}

static int prepare(struct gt_setup *setup)
{
	GT_AUTO_FREE char *collector = gt_collector_path("vulkan");
	GT_AUTO_FREE char *folder = gt_format("%s/vulkan/explicit_layer.d", setup->folder);
	int failed = collector ? write_layer(folder, collector) : -1;

	add_to_search(setup, setup->folder, folder);
	gt_setup_prepend(setup, "VK_INSTANCE_LAYERS", GT_VULKAN_LAYER);
	return failed;
}

static const struct gt_loader loader = {
	.library = "libvulkan.so*",
	.package = "libvulkan1",
	.variables = {"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_LAYERS_DISABLE"},
	.drivers = {{"amd", "mesa-vulkan-drivers"},
		    {"intel", "mesa-vulkan-drivers"},
		    {"nvidia", "nvidia-vulkan-icd"}},
};

const struct gt_backend gt_backend_vulkan = {
	.name = "vulkan",
	.api = "Vulkan",
	.libraries = (const char *const[]){"libvulkan.so", NULL},
	.when_absent = "either it made no Vulkan instance, or it sets VK_INSTANCE_LAYERS or "
		       "VK_LAYER_PATH itself",
	.vendor_files = "libvulkan* libVkLayer* libnvidia-* libGLX_nvidia*",
	.variables = "VK_*",
	.fingerprint = "vulkan_driver* vulkan_profiling_lock vulkan_queue_family clock_state",
	.loader = &loader,
	.probe = gt_vulkan_probe,
	.may_count = gt_vulkan_may_count,
	.prepare = prepare,
	.why_no_counters =
		"the program did not look like one that uses Vulkan, so no counters were "
		"planned; add --backend vulkan",
	.vendor = "vulkan",
	.sample_chips = (const char *const[]){"radv-rdna2", NULL},
	.extend_catalog = gt_vulkan_extend_catalog,
	.plan = gt_vulkan_plan,
};
