/* Finding the Vulkan devices. */
#include <dlfcn.h>
#include <unistd.h>

#include "backends/backend.h"
#include "backends/libraries.h"
#include "backends/vulkan/host/host.h"

static void vulkan_open(struct gt_vulkan_system *system)
{
	const VkInstanceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
		.enabledExtensionCount = 1,
		.ppEnabledExtensionNames =
			(const char *[]){VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME}};
	void *loader = dlopen("libvulkan.so.1", RTLD_NOW);
	PFN_vkGetInstanceProcAddr find =
		loader ? (PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr") : NULL;
	VkInstance instance;

	*system = (struct gt_vulkan_system){0};
	if (!find || ((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(&info, NULL, &instance))
		return;
	gt_vulkan_api_load(&system->api, instance, find);
	system->device_count = GT_VULKAN_MOST_DEVICES;
	if (system->api.EnumeratePhysicalDevices(instance, &system->device_count, system->devices) <
	    0)
		system->device_count = 0;
}

VkPhysicalDevice gt_vulkan_open_chip(struct gt_vulkan_system *system, const char *chip,
				     struct gt_vulkan_identity *identity)
{
	vulkan_open(system);
	for (uint32_t i = 0; i < system->device_count; i++) {
		gt_vulkan_identify(identity, &system->api, system->devices[i]);
		if (gt_same(identity->chip, chip))
			return system->devices[i];
		free(identity->counters);
	}
	gt_error_set("Vulkan no longer lists a device that is %s", chip);
	return NULL;
}

bool gt_vulkan_machine_has(const struct gt_machine *machine, const char *chip)
{
	for (size_t i = 0; machine && i < machine->sources.count; i++)
		if (gt_same(machine->sources.items[i].chip, chip))
			return true;
	return false;
}

static void describe(FILE *answer, const struct gt_vulkan_identity *identity)
{
	/* Statistics need no plan, and the collector names their chip. */
	GT_HELPER_ROW(answer, "device", identity->key, identity->vendor,
		      identity->properties.deviceName, "",
		      identity->counter_count ? identity->chip : "");
	GT_HELPER_ROW(answer, "property", "vulkan_driver", identity->driver);
	if (identity->counter_count || gt_same(identity->vendor, "software"))
		return;

	GT_AUTO_FREE char *text =
		gt_format("Vulkan programs on %s are timed, and get no exact counters",
			  identity->properties.deviceName);

	GT_HELPER_ROW(answer, "finding", "info", "vulkan-no-counters", text,
		      identity->why_no_counters, identity->key);
}

/* Of two drivers for one card, the first to be filed stands, so those that count go first. */
static int list_devices(void *context, FILE *answer)
{
	struct gt_vulkan_system system;

	(void)context;
	vulkan_open(&system);
	for (int counts = 1; counts >= 0; counts--) {
		for (uint32_t i = 0; i < system.device_count; i++) {
			struct gt_vulkan_identity identity;

			gt_vulkan_identify(&identity, &system.api, system.devices[i]);
			if ((identity.counter_count > 0) == counts)
				describe(answer, &identity);
			free(identity.counters);
		}
	}
	return 0;
}

void gt_vulkan_probe(struct gt_machine *machine)
{
	gt_probe_in_helper(machine, "vulkan", list_devices);
}

static bool is_linked_to_other_api_alone(const char *program)
{
	GT_AUTO_STRINGS struct gt_strings libraries = {0};
	bool ours = false, other = false;

	gt_libraries_linked(&libraries, program);
	GT_EACH(library, libraries) {
		/* OpenCL may run on Vulkan. */
		ours |= gt_starts_with(*library, "libvulkan.") ||
			gt_starts_with(*library, "libOpenCL.");
		other |= gt_starts_with(*library, "libamdhip64.") ||
			 gt_starts_with(*library, "libhsa-runtime64.") ||
			 gt_starts_with(*library, "libcuda");
	}
	return other && !ours;
}

/* Starting Vulkan takes a twentieth of a second or more, which most runs need not pay. */
bool gt_vulkan_may_count(const struct gt_machine *machine)
{
	/* A layer can add the extension, and GPUs that are not on PCI have it too. */
	bool possible = getenv("VK_INSTANCE_LAYERS") ||
			(!machine->devices.count && access("/dev/dri", F_OK) == 0);

	GT_EACH(device, machine->devices)
		possible |= gt_same(device->vendor, "amd") || gt_same(device->vendor, "intel");
	return possible && !(machine->program && is_linked_to_other_api_alone(machine->program));
}
