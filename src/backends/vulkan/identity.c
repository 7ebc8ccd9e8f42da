#include "backends/vulkan/identity.h"

#include <stdio.h>
#include <stdlib.h>

#include "backends/shared/pci.h"

#define LACKS "this Vulkan driver has no VK_KHR_performance_query"
#define RADV_HAS_IT "Mesa's RADV has it for RDNA2, and from Mesa 26.2 for RDNA3"

void gt_vulkan_api_load(struct gt_vulkan_api *api, VkInstance instance,
			PFN_vkGetInstanceProcAddr find)
{
#define LOAD(name) api->name = (PFN_vk##name)find(instance, "vk" #name);
	GT_VULKAN_INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
	api->GetPhysicalDeviceCalibrateableTimeDomainsKHR =
		(PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT)find(
			instance, "vkGetPhysicalDeviceCalibrateableTimeDomainsKHR");
}

bool gt_vulkan_has_extension(const struct gt_vulkan_api *api, VkPhysicalDevice device,
			     const char *name)
{
	uint32_t count = 0;
	bool found = false;

	api->EnumerateDeviceExtensionProperties(device, NULL, &count, NULL);

	VkExtensionProperties *extensions = calloc(count + 1, sizeof(*extensions));

	if (extensions &&
	    api->EnumerateDeviceExtensionProperties(device, NULL, &count, extensions) >= 0)
		for (uint32_t i = 0; i < count && !found; i++)
			found = strcmp(extensions[i].extensionName, name) == 0;
	free(extensions);
	return found;
}

/* "VRAM read size" becomes a name that a formula can hold, whatever the program's locale. */
static void name_counter(struct gt_vulkan_counter *counter)
{
	char *out = stpcpy(counter->name, GT_VULKAN_COUNTER_PREFIX);

	for (size_t i = 0; i + 1 < sizeof(counter->about.name) && counter->about.name[i]; i++) {
		char letter = counter->about.name[i];

		if (letter >= 'A' && letter <= 'Z')
			*out++ = (char)(letter - 'A' + 'a');
		else if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9'))
			*out++ = letter;
		else if (out[-1] != '_')
			*out++ = '_';
	}
	out[out[-1] == '_' ? -1 : 0] = '\0';
}

static void list_counters(struct gt_vulkan_identity *identity, const struct gt_vulkan_api *api,
			  VkPhysicalDevice device, uint32_t family)
{
	uint32_t count = 0;

	if (api->EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR(
		    device, family, &count, NULL, NULL) ||
	    !count)
		return;

	VkPerformanceCounterKHR *kinds = calloc(count, sizeof(*kinds));
	VkPerformanceCounterDescriptionKHR *abouts = calloc(count, sizeof(*abouts));

	identity->counters = kinds && abouts ? calloc(count, sizeof(*identity->counters)) : NULL;
	identity->counting_family = family;
	for (uint32_t i = 0; identity->counters && i < count; i++) {
		kinds[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
		abouts[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
	}
	if (!identity->counters ||
	    api->EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR(
		    device, family, &count, kinds, abouts))
		count = 0;
	for (uint32_t i = 0; i < count; i++) {
		struct gt_vulkan_counter *counter = &identity->counters[identity->counter_count];

		*counter = (struct gt_vulkan_counter){
			.index = i, .kind = kinds[i], .about = abouts[i]};
		name_counter(counter);
		if (kinds[i].scope != VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR &&
		    !gt_vulkan_find_counter(identity, counter->name))
			identity->counter_count++;
	}
	free(kinds);
	free(abouts);
}

const struct gt_vulkan_counter *gt_vulkan_find_counter(const struct gt_vulkan_identity *identity,
						       const char *name)
{
	for (uint32_t i = 0; i < identity->counter_count; i++)
		if (strcmp(identity->counters[i].name, name) == 0)
			return &identity->counters[i];
	return NULL;
}

static const char *why_no_counters(const struct gt_vulkan_identity *identity)
{
	if (strcmp(identity->vendor, "amd") == 0)
		return LACKS "; " RADV_HAS_IT;
	if (strcmp(identity->vendor, "nvidia") == 0)
		return LACKS ", so counters come only from samples (--mode sample)";
	if (strcmp(identity->vendor, "intel") == 0)
		return LACKS "; Mesa's ANV has it once dev.i915.perf_stream_paranoid or "
			     "dev.xe.observation_paranoid is 0";
	return LACKS "; Mesa's RADV and ANV have it";
}

/* RADV's generations differ in the counters that they lack. */
static void name_chip(struct gt_vulkan_identity *identity, VkDriverId driver)
{
	const VkPhysicalDeviceProperties *properties = &identity->properties;

	if (!identity->counter_count)
		strcpy(identity->chip, GT_VULKAN_PLAIN_CHIP);
	else if (driver == VK_DRIVER_ID_MESA_RADV)
		sprintf(identity->chip, "radv-rdna%d",
			gt_vulkan_find_counter(identity, "vk_instructions")       ? 2
			: gt_vulkan_find_counter(identity, "vk_gds_instructions") ? 3
										  : 4);
	else if (driver == VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA)
		sprintf(identity->chip, "anv-%04x", properties->deviceID);
	else
		sprintf(identity->chip, "vulkan-%04x-%04x", properties->vendorID,
			properties->deviceID);
}

static void ask_for(const struct gt_vulkan_api *api, VkPhysicalDevice device, const char *extension,
		    void *structure)
{
	VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
					   .pNext = structure};

	if (api->GetPhysicalDeviceProperties2KHR && gt_vulkan_has_extension(api, device, extension))
		api->GetPhysicalDeviceProperties2KHR(device, &all);
}

void gt_vulkan_identify(struct gt_vulkan_identity *identity, const struct gt_vulkan_api *api,
			VkPhysicalDevice device)
{
	const VkPhysicalDeviceProperties *properties = &identity->properties;
	VkPhysicalDevicePCIBusInfoPropertiesEXT pci = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT,
		.pciBus = UINT32_MAX};
	VkPhysicalDeviceDriverProperties driver = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
	uint32_t family_count = 0;

	*identity = (struct gt_vulkan_identity){0};
	api->GetPhysicalDeviceProperties(device, &identity->properties);
	ask_for(api, device, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, &pci);
	ask_for(api, device, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME, &driver);
	identity->vendor = properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU
				   ? "software"
				   : gt_pci_vendor(properties->vendorID, "other");
	if (pci.pciBus != UINT32_MAX)
		snprintf(identity->key, sizeof(identity->key), "%04x:%02x:%02x.%x", pci.pciDomain,
			 pci.pciBus, pci.pciDevice, pci.pciFunction);
	else
		snprintf(identity->key, sizeof(identity->key), "vulkan:%s", properties->deviceName);
	snprintf(identity->driver, sizeof(identity->driver), "%s %s", driver.driverName,
		 driver.driverInfo);
	if (api->EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR &&
	    gt_vulkan_has_extension(api, device, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME))
		api->GetPhysicalDeviceQueueFamilyProperties(device, &family_count, NULL);
	for (uint32_t family = 0; family < family_count && !identity->counters; family++)
		list_counters(identity, api, device, family);
	identity->why_no_counters = identity->counter_count ? NULL : why_no_counters(identity);
	name_chip(identity, driver.driverID);
}
