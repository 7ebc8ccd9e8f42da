/* What we know of the program's shaders, pipelines, render passes and buffers. */
#ifndef GT_BACKENDS_VULKAN_COLLECTOR_OBJECTS_H
#define GT_BACKENDS_VULKAN_COLLECTOR_OBJECTS_H

#include "backends/vulkan/collector/layer.h"

struct gt_vk_object {
	const char *given_name; /* by the program */
	const char *own_name;   /* its entry point, or its shader's name */
	const char *last_name;  /* ours, for when there is no other */
	uint32_t hash;          /* of a shader's words alone */
	uint64_t code;          /* of all that makes it the code it is */
	uint64_t group_size[3]; /* 0 when unknown */
	uint32_t *declarations;
	size_t declaration_count;
	uint32_t subpass_count;
};

/* objects.c. A fresh record, or NULL. */
struct gt_vk_object *gt_vk_remember(const struct gt_vk_device *device, VkObjectType type,
				    uint64_t handle);
void gt_vk_forget(const struct gt_vk_device *device, VkObjectType type, uint64_t handle);
/* One whose code we never saw is numbered, so that it still has its own row. May give NULL. */
const struct gt_vk_object *gt_vk_code_of(const struct gt_vk_device *device, VkObjectType type,
					 uint64_t handle);

static inline const char *gt_vk_given_name(const struct gt_vk_object *object)
{
	return object ? __atomic_load_n(&object->given_name, __ATOMIC_ACQUIRE) : NULL;
}

/* parameters.c. Where the device will find a size or a condition. No buffer: we cannot copy it. */
struct gt_vk_place {
	VkBuffer buffer;
	VkDeviceSize offset;
};

struct gt_vk_place gt_vk_place_in(const struct gt_vk_device *device, VkBuffer buffer,
				  VkDeviceSize offset);
struct gt_vk_place gt_vk_place_at(struct gt_vk_device *device, VkDeviceAddress address,
				  VkDeviceSize size);

#endif
