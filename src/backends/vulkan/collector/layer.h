/*
 * The Vulkan collector, a layer of the loader: its instances and devices. recording.h has what is
 * put into command buffers, and submissions.h what comes back.
 */
#ifndef GT_BACKENDS_VULKAN_COLLECTOR_LAYER_H
#define GT_BACKENDS_VULKAN_COLLECTOR_LAYER_H

#include <pthread.h>
#include <vulkan/vk_layer.h>

#include "backends/vulkan/collector/newer.h"
#include "backends/vulkan/identity.h"
#include "guest/collect.h"
#include "guest/flush_thread.h"

#define GT_MOST_FAMILIES 16

/* A growing array. Zeroed memory is an empty one. */
#define GT_VK_LIST(type)                                                                           \
	struct {                                                                                   \
		type *items;                                                                       \
		uint32_t count, room;                                                              \
	}
/* Whether there is room for one more. */
#define GT_VK_RESERVE(list)                                                                        \
	((list).count < (list).room ||                                                             \
	 gt_vk_grow((void **)&(list).items, &(list).room, sizeof(*(list).items)))
bool gt_vk_grow(void **items, uint32_t *room, size_t size);

/* clang-format off */
#define GT_VULKAN_DEVICE_FUNCTIONS(EACH) \
	EACH(AcquireProfilingLockKHR) EACH(AllocateCommandBuffers) EACH(AllocateMemory) \
	EACH(BeginCommandBuffer) EACH(BindBufferMemory) EACH(CmdBeginConditionalRenderingEXT) \
	EACH(CmdBeginDebugUtilsLabelEXT) EACH(CmdBeginQuery) EACH(CmdBeginQueryIndexedEXT) \
	EACH(CmdBeginRenderPass) EACH(CmdBeginRenderPass2) EACH(CmdBeginRendering) \
	EACH(CmdBindPipeline) EACH(CmdBuildAccelerationStructuresIndirectKHR) \
	EACH(CmdBuildAccelerationStructuresKHR) EACH(CmdCopyBuffer) EACH(CmdCopyQueryPoolResults) \
	EACH(CmdCuLaunchKernelNVX) EACH(CmdDebugMarkerBeginEXT) EACH(CmdDebugMarkerEndEXT) \
	EACH(CmdDispatch) EACH(CmdDispatchBase) EACH(CmdDispatchIndirect) \
	EACH(CmdEndConditionalRenderingEXT) EACH(CmdEndDebugUtilsLabelEXT) EACH(CmdEndQuery) \
	EACH(CmdEndQueryIndexedEXT) EACH(CmdEndRenderPass) EACH(CmdEndRenderPass2) \
	EACH(CmdEndRendering) EACH(CmdExecuteCommands) EACH(CmdExecuteGeneratedCommandsNV) \
	EACH(CmdFillBuffer) EACH(CmdPipelineBarrier) EACH(CmdPushConstants) \
	EACH(CmdResetQueryPool) EACH(CmdTraceRaysIndirectKHR) EACH(CmdTraceRaysKHR) \
	EACH(CmdTraceRaysNV) EACH(CmdWriteTimestamp) EACH(CreateBuffer) EACH(CreateCommandPool) \
	EACH(CreateComputePipelines) EACH(CreateCuFunctionNVX) EACH(CreateQueryPool) \
	EACH(CreateRayTracingPipelinesKHR) EACH(CreateRenderPass) EACH(CreateRenderPass2) \
	EACH(CreateShaderModule) EACH(DebugMarkerSetObjectNameEXT) EACH(DestroyBuffer) \
	EACH(DestroyCommandPool) EACH(DestroyCuFunctionNVX) EACH(DestroyDevice) \
	EACH(DestroyPipeline) EACH(DestroyQueryPool) EACH(DestroyRenderPass) \
	EACH(DestroyShaderModule) EACH(DeviceWaitIdle) EACH(EndCommandBuffer) \
	EACH(FreeCommandBuffers) EACH(FreeMemory) EACH(GetBufferDeviceAddress) \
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
	bool is_clvk;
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
		GT_VULKAN_NEWER_FUNCTIONS(GT_VULKAN_NEWER_MEMBER)
		GT_VULKAN_OTHER_WORK(GT_VULKAN_OTHER_MEMBER)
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
	GT_VK_LIST(struct gt_vk_extent) extents; /* of buffers with parameters, by address */
	uint32_t statistic_ids[5];               /* plus 1 */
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

#define GT_NEWER_HOOK(name, function)                                                              \
	{                                                                                          \
#name, (PFN_vkVoidFunction)(1 ? (function)                                         \
					      : (__typeof__(((struct gt_vk_device *)0)             \
								    ->next.name))0)                \
	}

extern const struct gt_vk_hook gt_vk_device_hooks[], gt_vk_shader_hooks[], gt_vk_argument_hooks[],
	gt_vk_parameter_hooks[], gt_vk_dispatch_hooks[], gt_vk_object_hooks[], gt_vk_buffer_hooks[],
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

/* For an instance or a physical device. */
static inline struct gt_vk_instance *gt_vk_instance_of(const void *dispatchable)
{
	return gt_vk_find(VK_OBJECT_TYPE_INSTANCE, NULL, gt_vk_family_key(dispatchable));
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
/* NULL when memory has run out. */
struct gt_collect_device *gt_vk_announce(const struct gt_vulkan_identity *identity);
bool gt_vk_wants_hardware_counters(const struct gt_collect_device *collected);

/* families.c */
bool gt_vk_is_clvk(const VkInstanceCreateInfo *info);
void gt_vk_list_families(VkPhysicalDevice physical, uint32_t *count,
			 VkQueueFamilyProperties *families);

#endif
