/* Who a Vulkan device is, and what it can count. The probe and the collector must agree on it. */
#ifndef GT_BACKENDS_VULKAN_IDENTITY_H
#define GT_BACKENDS_VULKAN_IDENTITY_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#define GT_VULKAN_LAYER "VK_LAYER_GPUTALLY_collector"
/* The chip of a device that has pipeline statistics, and no hardware counters. */
#define GT_VULKAN_PLAIN_CHIP "vulkan"
#define GT_VULKAN_COUNTER_PREFIX "vk_"

/* clang-format off */
#define GT_VULKAN_INSTANCE_FUNCTIONS(EACH) \
	EACH(DestroyInstance) \
	EACH(EnumeratePhysicalDevices) \
	EACH(EnumerateDeviceExtensionProperties) \
	EACH(GetPhysicalDeviceFeatures) \
	EACH(GetPhysicalDeviceProperties) \
	EACH(GetPhysicalDeviceProperties2KHR) \
	EACH(GetPhysicalDeviceMemoryProperties) \
	EACH(GetPhysicalDeviceQueueFamilyProperties) \
	EACH(GetPhysicalDeviceCalibrateableTimeDomainsEXT) \
	EACH(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR) \
	EACH(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)
/* clang-format on */
#define GT_VULKAN_MEMBER(name) PFN_vk##name name;

/* The instance must have VK_KHR_get_physical_device_properties2. */
struct gt_vulkan_api {
	GT_VULKAN_INSTANCE_FUNCTIONS(GT_VULKAN_MEMBER)
	PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT
		GetPhysicalDeviceCalibrateableTimeDomainsKHR;
};

void gt_vulkan_api_load(struct gt_vulkan_api *api, VkInstance instance,
			PFN_vkGetInstanceProcAddr find);
bool gt_vulkan_has_extension(const struct gt_vulkan_api *api, VkPhysicalDevice device,
			     const char *name);

struct gt_vulkan_counter {
	char name[sizeof(GT_VULKAN_COUNTER_PREFIX) +
		  VK_MAX_DESCRIPTION_SIZE]; /* "vk_vram_read_size" */
	uint32_t index;
	VkPerformanceCounterKHR kind;
	VkPerformanceCounterDescriptionKHR about;
};

/* Whether a counter is the driver's own, and no pipeline statistic. */
static inline bool gt_vulkan_is_drivers(const char *counter)
{
	return strncmp(counter, GT_VULKAN_COUNTER_PREFIX, strlen(GT_VULKAN_COUNTER_PREFIX)) == 0;
}

struct gt_vulkan_identity {
	char key[8 +
		 VK_MAX_PHYSICAL_DEVICE_NAME_SIZE]; /* the PCI address, or "vulkan:" and the name */
	char driver[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE];
	char chip[32];
	const char *vendor;
	const char *why_no_counters; /* NULL when it has some */
	VkPhysicalDeviceProperties properties;
	/* Those that can enclose one command, in the first queue family that has any. Free them. */
	struct gt_vulkan_counter *counters;
	uint32_t counter_count, counting_family;
};

void gt_vulkan_identify(struct gt_vulkan_identity *identity, const struct gt_vulkan_api *api,
			VkPhysicalDevice device);
/* NULL when the device lacks it. */
const struct gt_vulkan_counter *gt_vulkan_find_counter(const struct gt_vulkan_identity *identity,
						       const char *name);

#endif
