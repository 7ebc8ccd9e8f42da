/* The entry point that a Vulkan loader looks for, instances, and the finding of functions. */
#include "backends/vulkan/collector/layer.h"

#include <stdlib.h>
#include <string.h>

#define LAYER_INTERFACE 2

void *gt_vk_loader_link(const void *chain, VkStructureType type, VkLayerFunction function)
{
	/* That of a device starts the same way. */
	const VkLayerInstanceCreateInfo *link = gt_vk_chained(chain, type);

	while (link && link->function != function)
		link = gt_vk_chained(link->pNext, type);
	return (void *)link;
}

const char **gt_vk_copy_names(const char *const *names, uint32_t count, uint32_t spare)
{
	const char **copy = calloc(count + spare, sizeof(*copy));

	if (copy && count)
		memcpy(copy, names, count * sizeof(*copy));
	return copy;
}

bool gt_vk_has_name(const char *const *names, uint32_t count, const char *name)
{
	for (uint32_t i = 0; i < count; i++)
		if (strcmp(names[i], name) == 0)
			return true;
	return false;
}

static VkResult create_instance(const VkInstanceCreateInfo *asked,
				const VkAllocationCallbacks *allocator, VkInstance *handle)
{
	static const char needed[] = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
	VkLayerInstanceCreateInfo *link = gt_vk_loader_link(
		asked->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);

	if (!link)
		return VK_ERROR_INITIALIZATION_FAILED;

	PFN_vkGetInstanceProcAddr find = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	VkInstanceCreateInfo changed = *asked;
	const char **names =
		gt_vk_copy_names(asked->ppEnabledExtensionNames, asked->enabledExtensionCount, 1);

	if (gt_collect_attach("vulkan") && names &&
	    !gt_vk_has_name(names, asked->enabledExtensionCount, needed)) {
		names[changed.enabledExtensionCount++] = needed;
		changed.ppEnabledExtensionNames = names;
	}
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;

	VkResult result =
		((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(&changed, allocator, handle);

	free(names);
	if (result)
		return result;

	struct gt_vk_instance made = {
		.handle = *handle, .find = find, .is_clvk = gt_vk_is_clvk(asked)};
	struct gt_vk_instance *instance =
		gt_vk_add(VK_OBJECT_TYPE_INSTANCE, NULL, gt_vk_family_key(*handle), sizeof(made));

	gt_vulkan_api_load(&made.api, *handle, find);
	if (!instance) {
		made.api.DestroyInstance(*handle, allocator);
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	}
	*instance = made;
	return VK_SUCCESS;
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
	struct gt_vk_instance *instance = gt_vk_instance_of(handle);
	PFN_vkDestroyInstance destroy = instance->api.DestroyInstance;

	gt_vk_remove(instance);
	destroy(handle, allocator);
}

static PFN_vkVoidFunction find_hook(const struct gt_vk_hook *hooks, const char *name)
{
	if (strncmp(name, "vk", 2) != 0)
		return NULL;
	for (name += 2; hooks->name; hooks++) {
		size_t length = strlen(hooks->name);

		if (strncmp(name, hooks->name, length) == 0 &&
		    (!name[length] || strcmp(name + length, "KHR") == 0))
			return hooks->function;
	}
	return NULL;
}

static PFN_vkVoidFunction find_collecting_hook(const char *name)
{
	static const struct gt_vk_hook *const tables[] = {
		gt_vk_object_hooks,   gt_vk_shader_hooks, gt_vk_parameter_hooks,
		gt_vk_dispatch_hooks, gt_vk_buffer_hooks, gt_vk_command_hooks,
		gt_vk_label_hooks,    gt_vk_submit_hooks, gt_vk_wait_hooks};
	PFN_vkVoidFunction hook = NULL;

	for (size_t i = 0; i < sizeof(tables) / sizeof(*tables) && !hook; i++)
		hook = find_hook(tables[i], name);
	return hook;
}

static PFN_vkVoidFunction find_for_device(VkDevice handle, const char *name)
{
	if (strcmp(name, "vkGetDeviceProcAddr") == 0)
		return (PFN_vkVoidFunction)find_for_device;

	const struct gt_vk_device *device = gt_vk_device_of(handle);
	PFN_vkVoidFunction below = device->find(handle, name);
	PFN_vkVoidFunction hook = find_hook(gt_vk_device_hooks, name);

	if (!hook && device->counters)
		hook = find_hook(gt_vk_argument_hooks, name);
	if (!hook && device->collected)
		hook = find_collecting_hook(name);
	return below && hook ? hook : below;
}

static PFN_vkVoidFunction find_for_instance(VkInstance handle, const char *name)
{
	static const struct gt_vk_hook hooks[] = {
		GT_HOOK(GetInstanceProcAddr, find_for_instance),
		GT_HOOK(GetDeviceProcAddr, find_for_device),
		GT_HOOK(CreateInstance, create_instance),
		GT_HOOK(DestroyInstance, destroy_instance),
		GT_HOOK(CreateDevice, gt_vk_create_device),
		GT_HOOK(GetPhysicalDeviceQueueFamilyProperties, gt_vk_list_families),
		{0}};
	PFN_vkVoidFunction hook = find_hook(hooks, name);

	if (hook || !handle)
		return hook;

	const struct gt_vk_instance *instance = gt_vk_instance_of(handle);
	PFN_vkVoidFunction below = instance ? instance->find(handle, name) : NULL;

	/* Loaders fetch these device functions from the instance, whose extension they are. */
	hook = strstr(name, "DebugUtils") ? find_collecting_hook(name) : NULL;
	return below && hook ? hook : below;
}

GT_EXPORT VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
	if (pVersionStruct->loaderLayerInterfaceVersion < LAYER_INTERFACE)
		return VK_ERROR_INITIALIZATION_FAILED;
	pVersionStruct->loaderLayerInterfaceVersion = LAYER_INTERFACE;
	pVersionStruct->pfnGetInstanceProcAddr = find_for_instance;
	pVersionStruct->pfnGetDeviceProcAddr = find_for_device;
	pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
	return VK_SUCCESS;
}
