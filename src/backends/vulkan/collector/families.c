/*
 * clvk takes a queue family with no graphics if there is one, and Mesa's drivers count only in the
 * other. An OpenCL program cannot see or choose the family, so we show clvk just the one that
 * counts.
 */
#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/collector/layer.h"

bool gt_vk_is_clvk(const VkInstanceCreateInfo *info)
{
	const VkApplicationInfo *application = info->pApplicationInfo;

	return application && application->pEngineName &&
	       strcmp(application->pEngineName, "clvk") == 0;
}

static void hide_others(const struct gt_vulkan_identity *identity, uint32_t count,
			VkQueueFamilyProperties *families)
{
	uint32_t kept = identity->counting_family;
	struct gt_collect_device *collected =
		identity->counter_count && kept < count &&
				(families[kept].queueFlags & VK_QUEUE_COMPUTE_BIT)
			? gt_vk_announce(identity)
			: NULL;
	bool hid = false;

	if (!collected || !collected->selected || !gt_vk_wants_hardware_counters(collected))
		return;
	for (uint32_t i = 0; i < count; i++) {
		if (i == kept || !(families[i].queueFlags & VK_QUEUE_COMPUTE_BIT))
			continue;
		families[i].queueFlags &= ~(VkQueueFlags)VK_QUEUE_COMPUTE_BIT;
		hid = true;
	}
	if (!hid)
		return;
	gt_collect_property(collected, "vulkan_queue_family", "%u", kept);
	gt_collect_notice(GT_INFO, "queue-family-changed",
			  "clvk ran on the only queue family of %s that has counters, where OpenCL "
			  "queues may overlap less; --per-kernel 0 leaves it its own choice",
			  identity->properties.deviceName);
}

void gt_vk_list_families(VkPhysicalDevice physical, uint32_t *count,
			 VkQueueFamilyProperties *families)
{
	const struct gt_vk_instance *instance = gt_vk_instance_of(physical);
	struct gt_vulkan_identity identity;

	instance->api.GetPhysicalDeviceQueueFamilyProperties(physical, count, families);
	if (!families || !instance->is_clvk || !gt_collect_is_attached())
		return;
	gt_vulkan_identify(&identity, &instance->api, physical);
	hide_others(&identity, *count, families);
	free(identity.counters);
}
