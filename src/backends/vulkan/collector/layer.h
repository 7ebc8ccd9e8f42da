/*
 * The Vulkan collector, a layer of the loader: its instances and devices. recording.h has what is
 * put into command buffers, and submissions.h what comes back.
 */
#ifndef GT_BACKENDS_VULKAN_COLLECTOR_LAYER_H
#define GT_BACKENDS_VULKAN_COLLECTOR_LAYER_H

#include <pthread.h>
#include <vulkan/vk_layer.h>

#include "backends/vulkan/identity.h"
#include "guest/collect.h"
#include "guest/flush_thread.h"

#define GT_MOST_FAMILIES 16

/* Functions that are newer than the oldest headers that we build with. */
typedef void gt_end_rendering2(VkCommandBuffer buffer, const void *info);
typedef void gt_bind_shaders(VkCommandBuffer buffer, uint32_t count,
			     const VkShaderStageFlagBits *stages, const void *shaders);

/* clang-format off */
#define GT_VULKAN_DEVICE_FUNCTIONS(EACH) \
	EACH(AcquireProfilingLockKHR) EACH(AllocateCommandBuffers) EACH(AllocateMemory) \
	EACH(BeginCommandBuffer) EACH(BindBufferMemory) EACH(CmdBeginDebugUtilsLabelEXT) \
	EACH(CmdBeginQuery) EACH(CmdBeginQueryIndexedEXT) EACH(CmdBeginRenderPass) \
	EACH(CmdBeginRenderPass2) EACH(CmdBeginRendering) EACH(CmdBindPipeline) EACH(CmdCopyBuffer) \
	EACH(CmdCopyQueryPoolResults) EACH(CmdDebugMarkerBeginEXT) EACH(CmdDebugMarkerEndEXT) \
	EACH(CmdDispatch) EACH(CmdDispatchBase) EACH(CmdDispatchIndirect) \
	EACH(CmdEndDebugUtilsLabelEXT) EACH(CmdEndQuery) EACH(CmdEndQueryIndexedEXT) \
	EACH(CmdEndRenderPass) EACH(CmdEndRenderPass2) EACH(CmdEndRendering) \
	EACH(CmdExecuteCommands) EACH(CmdFillBuffer) EACH(CmdPipelineBarrier) \
	EACH(CmdResetQueryPool) EACH(CmdWriteTimestamp) EACH(CreateBuffer) EACH(CreateCommandPool) \
	EACH(CreateComputePipelines) EACH(CreateQueryPool) EACH(CreateRenderPass) \
	EACH(CreateRenderPass2) EACH(CreateShaderModule) EACH(DebugMarkerSetObjectNameEXT) \
	EACH(DestroyBuffer) EACH(DestroyCommandPool) EACH(DestroyDevice) EACH(DestroyPipeline) \
	EACH(DestroyQueryPool) EACH(DestroyRenderPass) EACH(DestroyShaderModule) \
	EACH(DeviceWaitIdle) EACH(EndCommandBuffer) EACH(FreeCommandBuffers) EACH(FreeMemory) \
	EACH(GetBufferMemoryRequirements) EACH(GetCalibratedTimestampsEXT) EACH(GetFenceStatus) \
	EACH(GetQueryPoolResults) EACH(GetSemaphoreCounterValue) EACH(MapMemory) \
	EACH(QueueBeginDebugUtilsLabelEXT) EACH(QueueEndDebugUtilsLabelEXT) \
	EACH(QueueInsertDebugUtilsLabelEXT) EACH(QueuePresentKHR) EACH(QueueSubmit) \
	EACH(QueueSubmit2) EACH(QueueWaitIdle) EACH(ReleaseProfilingLockKHR) \
	EACH(SetDebugUtilsObjectNameEXT) EACH(WaitForFences) EACH(WaitSemaphores)
/* clang-format on */

struct gt_vk_instance {
	VkInstance handle;
	PFN_vkGetInstanceProcAddr find;
	struct gt_vulkan_api api;
};

/* A tick of the device, and the host's time at it. */
struct gt_vk_instant {
	uint64_t tick;
	int64_t host_ns;
};

struct gt_vk_device {
	VkDevice handle;
	PFN_vkGetDeviceProcAddr find;
	PFN_vkSetDeviceLoaderData adopt; /* makes an object that we created fit to be called */
	struct {
		GT_VULKAN_DEVICE_FUNCTIONS(GT_VULKAN_MEMBER)
		gt_bind_shaders *CmdBindShadersEXT;
		gt_end_rendering2 *CmdEndRendering2;
	} next;
	struct gt_collect_device *collected; /* NULL when we keep out of this device */
	double tick_ns;
	VkPhysicalDeviceMemoryProperties memory;
	VkQueueFamilyProperties families[GT_MOST_FAMILIES];
	bool has_statistics, has_calibration, has_mesh_shaders;
	/* Filters choose launches at the submit, too late to spend a budget on the right ones. */
	bool counts_all;
	uint64_t per_kernel;
	bool program_has_statistics; /* it has made a pool of them */

	/* Guards the rest, and the submissions. */
	pthread_mutex_t lock;
	struct gt_vk_counters *counters; /* NULL when there is no performance query */
	struct gt_vk_instant calibration;
	VkCommandPool own_pools[GT_MOST_FAMILIES];
	struct gt_vk_slab *slabs;
	struct gt_vk_block *free_blocks;
	struct gt_vk_pool *pools;
	struct gt_vk_queue *queues;
	uint32_t statistic_ids[5]; /* plus 1 */
	struct gt_flushable flushable;
};

/* One of our functions, under the name that it has without "vk" and any KHR. A NULL name ends. */
struct gt_vk_hook {
	const char *name;
	PFN_vkVoidFunction function;
};

#define GT_HOOK(name, function)                                                                    \
	{                                                                                          \
#name, (PFN_vkVoidFunction)(1 ? (function) : (PFN_vk##name)0)                      \
	}

extern const struct gt_vk_hook gt_vk_device_hooks[], gt_vk_object_hooks[], gt_vk_buffer_hooks[],
	gt_vk_command_hooks[], gt_vk_label_hooks[], gt_vk_submit_hooks[], gt_vk_wait_hooks[];

/* records.c: what we know of the program's objects. Give a type, an owner or NULL, and a handle. */
void *gt_vk_find(VkObjectType type, const void *owner, uint64_t handle);
/* A zeroed record, or the one that is there. NULL when memory has run out. */
void *gt_vk_add(VkObjectType type, const void *owner, uint64_t handle, size_t size);
void gt_vk_remove(void *record);
/* A copy that lives as long as the process, made once for each text; or NULL. */
const char *gt_vk_keep_name(const char *name);

/* All objects of one instance, or of one device, start with the same pointer. */
static inline uint64_t gt_vk_family_key(const void *dispatchable)
{
	return *(const uintptr_t *)dispatchable;
}

/* For a device, a queue or a command buffer. */
static inline struct gt_vk_device *gt_vk_device_of(const void *dispatchable)
{
	return gt_vk_find(VK_OBJECT_TYPE_DEVICE, NULL, gt_vk_family_key(dispatchable));
}

/* The structure of this type in a chain, or NULL. */
static inline const void *gt_vk_chained(const void *chain, VkStructureType type)
{
	const VkBaseInStructure *link = chain;

	while (link && link->sType != type)
		link = link->pNext;
	return link;
}

/* The loader's structure of this type and function in a chain, or NULL. */
void *gt_vk_loader_link(const void *chain, VkStructureType type, VkLayerFunction function);
/* A copy of a list of names with room for `spare` more, or NULL. The caller frees it. */
const char **gt_vk_copy_names(const char *const *names, uint32_t count, uint32_t spare);
bool gt_vk_has_name(const char *const *names, uint32_t count, const char *name);

/* device.c */
VkResult gt_vk_create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *asked,
			     const VkAllocationCallbacks *allocator, VkDevice *handle);

/* objects.c. Pipelines, shader modules and render passes. */
struct gt_vk_object {
	const char *given_name; /* by the program */
	const char *own_name;   /* of a pipeline: its entry point, or its shader's name */
	uint32_t hash;          /* of the shader's code */
	uint64_t group_size[3]; /* 0 when unknown */
	uint32_t *declarations;
	size_t declaration_count;
	uint32_t subpass_count;
};

#endif
