/* Devices: switching on what we need, and leaving nothing behind. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/vulkan/collector/submissions.h"
#include "base/shared/config.h"

/* The program's request with our additions. */
struct request {
	VkDeviceCreateInfo info;
	const char **names;
	VkPhysicalDeviceFeatures features;
	VkPhysicalDevicePerformanceQueryFeaturesKHR counting;
	/* In the program's own chain, which cannot be copied without knowing all its types. */
	GT_VK_LIST(const VkBool32 *) switched_on;
	bool counts;
};

/* The kernel does the writing, so that read-only memory is a failure and no fault. */
static bool write_flag(const VkBool32 *flag, VkBool32 value)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return false;

	bool written = write(ends[1], &value, sizeof(value)) == sizeof(value) &&
		       read(ends[0], (void *)flag, sizeof(value)) == sizeof(value);

	close(ends[0]);
	close(ends[1]);
	return written;
}

static bool switch_on(struct request *request, const VkBool32 *flag)
{
	if (*flag)
		return true;
	if (!GT_VK_RESERVE(request->switched_on) || !write_flag(flag, VK_TRUE))
		return false;
	request->switched_on.items[request->switched_on.count++] = flag;
	return true;
}

static bool has_extension(const struct request *request, const char *name)
{
	return gt_vk_has_name(request->names, request->info.enabledExtensionCount, name);
}

static bool add_extension(struct request *request, const char *name)
{
	if (!has_extension(request, name))
		request->names[request->info.enabledExtensionCount++] = name;
	return true;
}

static bool add_statistics(struct request *request)
{
	const VkPhysicalDeviceFeatures2 *chained =
		gt_vk_chained(request->info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);

	if (chained)
		return switch_on(request, &chained->features.pipelineStatisticsQuery);
	if (request->info.pEnabledFeatures)
		request->features = *request->info.pEnabledFeatures;
	request->features.pipelineStatisticsQuery = VK_TRUE;
	request->info.pEnabledFeatures = &request->features;
	return true;
}

static bool add_counting(struct request *request)
{
	const VkStructureType type =
		VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR;
	const VkPhysicalDevicePerformanceQueryFeaturesKHR *chained =
		gt_vk_chained(request->info.pNext, type);

	if (chained && !switch_on(request, &chained->performanceCounterQueryPools))
		return false;
	if (!chained) {
		request->counting = (VkPhysicalDevicePerformanceQueryFeaturesKHR){
			type, (void *)request->info.pNext, VK_TRUE, VK_FALSE};
		request->info.pNext = &request->counting;
	}
	return add_extension(request, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
}

/* The two extensions differ only in their names. */
static bool add_calibration(struct request *request, const struct gt_vulkan_api *api,
			    VkPhysicalDevice physical, const char *extension,
			    PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT list)
{
	VkTimeDomainEXT domains[16];
	uint32_t count = sizeof(domains) / sizeof(*domains), found = 0;

	if (!list || !gt_vulkan_has_extension(api, physical, extension) ||
	    list(physical, &count, domains) < 0)
		return false;
	for (uint32_t i = 0; i < count; i++)
		found += domains[i] == VK_TIME_DOMAIN_DEVICE_EXT ||
			 domains[i] == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
	return found == 2 && add_extension(request, extension);
}

bool gt_vk_wants_hardware_counters(const struct gt_collect_device *collected)
{
	for (size_t pass = 0; pass < collected->pass_count; pass++)
		for (size_t i = 0; i < collected->passes[pass].counter_count; i++)
			if (gt_vulkan_is_drivers(collected->passes[pass].counters[i]))
				return true;
	return false;
}

/* NULL when the performance query can be had. */
static const char *why_not_counted(struct request *request, const struct gt_vk_device *device)
{
	if (has_extension(request, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME))
		return "the program uses VK_KHR_performance_query itself";
	if (!gt_vk_wants_hardware_counters(device->collected))
		return NULL;
	request->counts = add_counting(request);
	return request->counts ? NULL : "the program has switched the performance query off";
}

static void add_needs(struct request *request, struct gt_vk_device *device,
		      const struct gt_vulkan_api *api, VkPhysicalDevice physical,
		      const struct gt_vulkan_identity *identity)
{
	const char *per_kernel = gt_collect_config(GT_CONFIG_PER_KERNEL), *why;
	VkPhysicalDeviceFeatures offered;

	api->GetPhysicalDeviceFeatures(physical, &offered);
	device->per_kernel = per_kernel ? (uint64_t)strtoll(per_kernel, NULL, 10) : 0;
	device->counts_all = gt_collect_has_launch_range() || !gt_range_admits(NULL);
	device->has_statistics =
		device->per_kernel && offered.pipelineStatisticsQuery && add_statistics(request);
	device->has_calibration =
		add_calibration(request, api, physical, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME,
				api->GetPhysicalDeviceCalibrateableTimeDomainsEXT) ||
		add_calibration(request, api, physical, "VK_KHR_calibrated_timestamps",
				api->GetPhysicalDeviceCalibrateableTimeDomainsKHR);
	device->has_mesh_shaders = has_extension(request, "VK_EXT_mesh_shader") ||
				   has_extension(request, "VK_NV_mesh_shader");
	gt_vk_explain_statistics(device);
	if (identity->why_no_counters)
		gt_collect_caveat(device->collected, NULL, NULL, GT_UNSUPPORTED,
				  identity->why_no_counters);
	else if ((why = why_not_counted(request, device)))
		gt_collect_caveat(device->collected, NULL, NULL, GT_NOT_COLLECTED, why);
}

struct gt_collect_device *gt_vk_announce(const struct gt_vulkan_identity *identity)
{
	struct gt_collect_device *collected = gt_collect_device(
		&(struct gt_device_description){.key = identity->key,
						.vendor = identity->vendor,
						.name = identity->properties.deviceName,
						.chip = identity->chip});

	if (collected)
		gt_collect_property(collected, "vulkan_driver", "%s", identity->driver);
	return collected;
}

/* NULL for a device that we keep out of. */
static struct gt_collect_device *announce(const struct gt_vulkan_identity *identity,
					  const VkDeviceCreateInfo *asked)
{
	const VkDeviceGroupDeviceCreateInfo *group =
		gt_vk_chained(asked->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);

	if (group && group->physicalDeviceCount > 1) {
		gt_collect_notice(GT_WARNING, "device-skipped",
				  "the program joins %u GPUs in one Vulkan device, whose launches "
				  "cannot be credited to one of them; let it use a single GPU",
				  group->physicalDeviceCount);
		return NULL;
	}
	return gt_vk_announce(identity);
}

/* An extension's name for it comes first: that is there only when the program may call it. */
static PFN_vkVoidFunction find(const struct gt_vk_device *device, const char *name,
			       const char *alias)
{
	PFN_vkVoidFunction function = device->find(device->handle, alias);

	return function ? function : device->find(device->handle, name);
}

static void load_functions(struct gt_vk_device *device)
{
#define LOAD_AS(name, own, alias)                                                                  \
	device->next.name = (__typeof__(device->next.name))find(device, "vk" own, "vk" alias);
#define LOAD(name) LOAD_AS(name, #name, #name "KHR")
#define LOAD_NEWER(result, name, ...) LOAD(name)
#define LOAD_OTHER(name, ...) LOAD(name)
	GT_VULKAN_DEVICE_FUNCTIONS(LOAD)
	GT_VULKAN_NEWER_FUNCTIONS(LOAD_NEWER)
	GT_VULKAN_OTHER_WORK(LOAD_OTHER)
	LOAD_AS(CmdEndRendering2, "CmdEndRendering2EXT", "CmdEndRendering2KHR")
	LOAD_AS(GetCalibratedTimestampsEXT, "GetCalibratedTimestampsKHR",
		"GetCalibratedTimestampsEXT")
}

static void describe(struct gt_vk_device *device, const struct gt_vulkan_api *api,
		     VkPhysicalDevice physical, const struct gt_vulkan_identity *identity)
{
	uint32_t family_count = 0;

	device->tick_ns = identity->properties.limits.timestampPeriod;
	api->GetPhysicalDeviceMemoryProperties(physical, &device->memory);
	api->GetPhysicalDeviceQueueFamilyProperties(physical, &family_count, NULL);
	family_count = family_count < GT_MOST_FAMILIES ? family_count : GT_MOST_FAMILIES;
	api->GetPhysicalDeviceQueueFamilyProperties(physical, &family_count, device->families);
}

/* Makes the device below us, and moves `made` into a record for it. */
static VkResult create_below(struct gt_vk_device *made, const struct gt_vk_instance *instance,
			     VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
			     const VkAllocationCallbacks *allocator)
{
	const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
	VkLayerDeviceCreateInfo *link = gt_vk_loader_link(info->pNext, type, VK_LAYER_LINK_INFO);
	const VkLayerDeviceCreateInfo *data =
		gt_vk_loader_link(info->pNext, type, VK_LOADER_DATA_CALLBACK);

	if (!link || !data)
		return VK_ERROR_INITIALIZATION_FAILED;

	PFN_vkCreateDevice create =
		(PFN_vkCreateDevice)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(
			instance->handle, "vkCreateDevice");

	made->find = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
	made->adopt = data->u.pfnSetDeviceLoaderData;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;

	VkResult result = create(physical, info, allocator, &made->handle);

	if (result)
		return result;
	load_functions(made);

	struct gt_vk_device *device = gt_vk_add(VK_OBJECT_TYPE_DEVICE, NULL,
						gt_vk_family_key(made->handle), sizeof(*device));

	if (!device) {
		made->next.DestroyDevice(made->handle, allocator);
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	}
	*device = *made;
	pthread_mutex_init(&device->lock, NULL);
	return VK_SUCCESS;
}

VkResult gt_vk_create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *asked,
			     const VkAllocationCallbacks *allocator, VkDevice *handle)
{
	const struct gt_vk_instance *instance = gt_vk_instance_of(physical);
	struct request request = {.info = *asked,
				  .names = gt_vk_copy_names(asked->ppEnabledExtensionNames,
							    asked->enabledExtensionCount, 2)};
	struct gt_vulkan_identity identity = {0};
	struct gt_vk_device made = {.handle = *handle};

	if (gt_collect_is_attached() && request.names) {
		request.info.ppEnabledExtensionNames = request.names;
		gt_vulkan_identify(&identity, &instance->api, physical);
		made.collected = announce(&identity, asked);
	}
	if (made.collected) {
		describe(&made, &instance->api, physical, &identity);
		if (made.collected->selected)
			add_needs(&request, &made, &instance->api, physical, &identity);
	}

	VkResult result = create_below(&made, instance, physical, &request.info, allocator);

	*handle = made.handle;
	if (!result && made.collected) {
		struct gt_vk_device *device = gt_vk_device_of(*handle);

		if (request.counts)
			gt_vk_counters_start(device, instance, physical, &identity);
		device->flushable =
			(struct gt_flushable){.harvest = gt_vk_flush, .subject = device};
		gt_flush_thread_add(&device->flushable);
	}
	for (uint32_t i = 0; i < request.switched_on.count; i++)
		write_flag(request.switched_on.items[i], VK_FALSE);
	free(request.switched_on.items);
	free(request.names);
	free(identity.counters);
	return result;
}

static void destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
	struct gt_vk_device *device = gt_vk_device_of(handle);
	PFN_vkDestroyDevice destroy = device->next.DestroyDevice;

	if (device->collected) {
		gt_flush_thread_remove(&device->flushable);
		gt_vk_pools_destroy(device);
		for (size_t i = 0; i < GT_MOST_FAMILIES; i++)
			device->next.DestroyCommandPool(handle, device->own_pools[i], NULL);
		gt_vk_counters_stop(device);
		gt_vk_blocks_destroy(device);
	}
	while (device->queues) {
		struct gt_vk_queue *queue = device->queues;

		device->queues = queue->next;
		gt_vk_remove(queue);
	}
	free(device->extents.items);
	pthread_mutex_destroy(&device->lock);
	gt_vk_remove(device);
	destroy(handle, allocator);
}

const struct gt_vk_hook gt_vk_device_hooks[] = {GT_HOOK(DestroyDevice, destroy_device), {0}};
