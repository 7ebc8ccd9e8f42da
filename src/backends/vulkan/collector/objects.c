/* Records of objects, the names that the program gives them, and render passes. */
#include "backends/vulkan/collector/objects.h"

#include <stdio.h>
#include <stdlib.h>

void gt_vk_forget(const struct gt_vk_device *device, VkObjectType type, uint64_t handle)
{
	struct gt_vk_object *object = gt_vk_find(type, device, handle);

	if (!object)
		return;
	free(object->declarations);
	gt_vk_remove(object);
}

struct gt_vk_object *gt_vk_remember(const struct gt_vk_device *device, VkObjectType type,
				    uint64_t handle)
{
	gt_vk_forget(device, type, handle);
	return gt_vk_add(type, device, handle, sizeof(struct gt_vk_object));
}

const struct gt_vk_object *gt_vk_code_of(const struct gt_vk_device *device, VkObjectType type,
					 uint64_t handle)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static unsigned unseen_count;
	struct gt_vk_object *object = gt_vk_find(type, device, handle);
	char name[32];

	if (!object && handle)
		object = gt_vk_add(type, device, handle, sizeof(*object));
	if (!object || __atomic_load_n(&object->last_name, __ATOMIC_ACQUIRE))
		return object;
	pthread_mutex_lock(&lock);
	if (!object->last_name) {
		object->code = ++unseen_count;
		snprintf(name, sizeof(name), "pipeline %u", unseen_count);
		__atomic_store_n(&object->last_name, gt_vk_keep_name(name), __ATOMIC_RELEASE);
	}
	pthread_mutex_unlock(&lock);
	return object;
}

static VkResult made_pass(const struct gt_vk_device *device, VkResult result,
			  const VkRenderPass *made, uint32_t subpass_count)
{
	struct gt_vk_object *pass =
		result ? NULL : gt_vk_remember(device, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)*made);

	if (pass)
		pass->subpass_count = subpass_count;
	return result;
}

static VkResult create_pass(VkDevice handle, const VkRenderPassCreateInfo *info,
			    const VkAllocationCallbacks *allocator, VkRenderPass *made)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);

	return made_pass(device, device->next.CreateRenderPass(handle, info, allocator, made), made,
			 info->subpassCount);
}

static VkResult create_pass2(VkDevice handle, const VkRenderPassCreateInfo2 *info,
			     const VkAllocationCallbacks *allocator, VkRenderPass *made)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);

	return made_pass(device, device->next.CreateRenderPass2(handle, info, allocator, made),
			 made, info->subpassCount);
}

static void destroy_pass(VkDevice handle, VkRenderPass pass, const VkAllocationCallbacks *allocator)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);

	gt_vk_forget(device, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)pass);
	device->next.DestroyRenderPass(handle, pass, allocator);
}

static void give_name(struct gt_vk_device *device, VkObjectType type, uint64_t handle,
		      const char *name)
{
	bool is_kept = type == GT_VK_OBJECT_SHADER || type == VK_OBJECT_TYPE_SHADER_MODULE ||
		       type == VK_OBJECT_TYPE_RENDER_PASS;
	struct gt_vk_object *object = is_kept ? gt_vk_find(type, device, handle) : NULL;

	/* We do not see every kind of pipeline being made. */
	if (type == VK_OBJECT_TYPE_PIPELINE)
		object = gt_vk_add(type, device, handle, sizeof(*object));
	if (object)
		__atomic_store_n(&object->given_name, name && *name ? gt_vk_keep_name(name) : NULL,
				 __ATOMIC_RELEASE);
}

static VkResult set_name(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
	struct gt_vk_device *device = gt_vk_device_of(handle);

	give_name(device, info->objectType, info->objectHandle, info->pObjectName);
	return device->next.SetDebugUtilsObjectNameEXT
		       ? device->next.SetDebugUtilsObjectNameEXT(handle, info)
		       : VK_SUCCESS;
}

static VkResult set_marker_name(VkDevice handle, const VkDebugMarkerObjectNameInfoEXT *info)
{
	struct gt_vk_device *device = gt_vk_device_of(handle);

	/* The two enumerations agree on the types of Vulkan 1.0. */
	give_name(device, (VkObjectType)info->objectType, info->object, info->pObjectName);
	return device->next.DebugMarkerSetObjectNameEXT(handle, info);
}

static VkResult create_query_pool(VkDevice handle, const VkQueryPoolCreateInfo *info,
				  const VkAllocationCallbacks *allocator, VkQueryPool *made)
{
	struct gt_vk_device *device = gt_vk_device_of(handle);

	if (info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS)
		__atomic_store_n(&device->program_has_statistics, true, __ATOMIC_RELAXED);
	return device->next.CreateQueryPool(handle, info, allocator, made);
}

const struct gt_vk_hook gt_vk_object_hooks[] = {
	GT_HOOK(CreateRenderPass, create_pass),
	GT_HOOK(CreateRenderPass2, create_pass2),
	GT_HOOK(DestroyRenderPass, destroy_pass),
	GT_HOOK(SetDebugUtilsObjectNameEXT, set_name),
	GT_HOOK(DebugMarkerSetObjectNameEXT, set_marker_name),
	GT_HOOK(CreateQueryPool, create_query_pool),
	{0},
};
