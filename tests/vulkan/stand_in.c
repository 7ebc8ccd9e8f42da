/*
 * A layer that makes any device look like an AMD card under RADV, with VK_KHR_performance_query and
 * RDNA2's counters. Their values follow from the size of the dispatch, times any push constant. It
 * prints each rule that its caller breaks. Cards have falling PCI addresses, in the order in which
 * the driver lists them.
 *
 * STAND_IN holds words: rdna3, anv, no-query, busy (the lock is refused), idle-l0 (no requests),
 * async (a second queue family, with no graphics and no counters), khr-clock (calibration under its
 * newer name only) and newer (stand_in_newer.c). It serves one instance, one device and one thread
 * at a time.
 */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stand_in.h"

#define KHR_CLOCK "VK_KHR_calibrated_timestamps"
#define INSTANCE_BELOW(name) ((PFN_##name)find_for_instance(instance, #name))

enum {
	INSTRUCTIONS = 2,
	VRAM_READ = 12,
	VRAM_WRITE,
	L0_RATIO,
	L2_RATIO = 16
};

/* A value is `fixed` plus `per_group` for each group. The ratios have the unit that RADV gives. */
static const struct counter {
	const char *name;
	VkPerformanceCounterUnitKHR unit;
	double fixed, per_group;
} counters[] = {
#define UNIT(name) VK_PERFORMANCE_COUNTER_UNIT_##name##_KHR
	{"GPU active cycles", UNIT(CYCLES), 500, 10},
	{"Waves", UNIT(GENERIC), 0, 2},
	{"Instructions", UNIT(GENERIC), 0, 40},
	{"VALU Instructions", UNIT(GENERIC), 0, 14},
	{"SALU Instructions", UNIT(GENERIC), 0, 12},
	{"VMEM Load Instructions", UNIT(GENERIC), 0, 6},
	{"SMEM Load Instructions", UNIT(GENERIC), 0, 4},
	{"VMEM Store Instructions", UNIT(GENERIC), 0, 2},
	{"LDS Instructions", UNIT(GENERIC), 0, 0},
	{"GDS Instructions", UNIT(GENERIC), 0, 0},
	{"VALU Busy", UNIT(PERCENTAGE), 30, 0},
	{"SALU Busy", UNIT(PERCENTAGE), 5, 0},
	{"VRAM read size", UNIT(BYTES), 0, 768},
	{"VRAM write size", UNIT(BYTES), 0, 4 * (32 + 64)}, /* four writes of 64 bytes */
	{"L0 cache hit ratio", UNIT(BYTES), 25, 0},
	{"L1 cache hit ratio", UNIT(BYTES), 50, 0},
	{"L2 cache hit ratio", UNIT(BYTES), 75, 0},
};

static struct pool {
	VkQueryPool handle;
	uint32_t indices[COUNT(counters)], count, *groups;
} pools[8];

static PFN_vkGetInstanceProcAddr find_for_instance;
static PFN_vkGetDeviceProcAddr find_for_device;
static VkInstance instance;
static VkDevice device;
/* Asked for any later than at the instance's creation, the loader would give our own. */
static PFN_vkEnumeratePhysicalDevices list_devices_below;
static PFN_vkEnumerateDeviceExtensionProperties list_extensions_below;
static PFN_vkGetPhysicalDeviceProperties get_properties_below;
static PFN_vkGetPhysicalDeviceProperties2KHR get_properties2_below;
static PFN_vkGetPhysicalDeviceQueueFamilyProperties list_families_below;
static PFN_vkVoidFunction list_clocks_below;
/* RADV's counters are switched on by a submitted buffer that holds a query itself. */
static VkCommandBuffer query_holders[64];
static bool switched_on;
static bool locked;
static uint32_t *open_query, pushed = 1;

PFN_vkVoidFunction find_below(const char *name)
{
	return find_for_device(device, name);
}

static bool plays(const char *word)
{
	return getenv("STAND_IN") && strstr(getenv("STAND_IN"), word);
}

static void require(bool kept, const char *rule)
{
	if (!kept)
		printf("stand-in: %s\n", rule);
}

/* RDNA3 lacks one counter, and the later ones move up. */
static uint32_t position_of(uint32_t index)
{
	return index + (plays("rdna3") && index >= INSTRUCTIONS);
}

static VkResult list_counters(VkPhysicalDevice physical, uint32_t family, uint32_t *count,
			      VkPerformanceCounterKHR *kinds,
			      VkPerformanceCounterDescriptionKHR *abouts)
{
	(void)physical;
	*count = family ? 0 : COUNT(counters) - plays("rdna3");
	for (uint32_t i = 0; kinds && i < *count; i++) {
		kinds[i].unit = counters[position_of(i)].unit;
		kinds[i].scope = VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR;
		kinds[i].storage = VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR;
		if (abouts) {
			strcpy(abouts[i].name, counters[position_of(i)].name);
			strcpy(abouts[i].description, "As the driver describes it");
		}
	}
	return VK_SUCCESS;
}

static void count_passes(VkPhysicalDevice physical, const VkQueryPoolPerformanceCreateInfoKHR *info,
			 uint32_t *passes)
{
	uint32_t set = 0;

	(void)physical;
	for (uint32_t i = 0; i < info->counterIndexCount; i++)
		set |= 1U << position_of(info->pCounterIndices[i]);
	*passes = 1 + ((set & 1U << VRAM_READ) && (set & (1U << VRAM_WRITE | 1U << L2_RATIO)));
}

static VkResult list_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
				VkExtensionProperties *list)
{
	static const VkExtensionProperties added[] = {{VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, 2},
						      {VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, 1}};
	uint32_t room = *count, added_count = layer ? 0 : COUNT(added) - plays("no-query");
	VkResult result = list_extensions_below(physical, layer, count, list);

	for (uint32_t i = 0; list && plays("khr-clock") && i < *count; i++)
		if (!strcmp(list[i].extensionName, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME))
			strcpy(list[i].extensionName, KHR_CLOCK);
	for (uint32_t i = 0; i < added_count && (!list || *count < room); i++, ++*count)
		if (list)
			list[*count] = added[i];
	return result;
}

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
	get_properties_below(physical, properties);
	properties->vendorID = plays("anv") ? 0x8086 : 0x1002;
	/* Its times are lavapipe's, which follow the load on the machine and not the work. */
	properties->deviceType = plays("software") ? VK_PHYSICAL_DEVICE_TYPE_CPU
						   : VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
	strcpy(properties->deviceName, "Stand-in GPU");
}

static void get_properties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
	VkPhysicalDevice all[8];
	uint32_t count = COUNT(all), place = 0;

	get_properties2_below(physical, properties);
	list_devices_below(instance, &count, all);
	while (place < count && all[place] != physical)
		place++;
	for (VkBaseOutStructure *link = properties->pNext; link; link = link->pNext) {
		if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT)
			((VkPhysicalDevicePCIBusInfoPropertiesEXT *)link)->pciBus = 0x0c - place;
		if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES)
			((VkPhysicalDeviceDriverProperties *)link)->driverID =
				plays("anv") ? VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA
					     : VK_DRIVER_ID_MESA_RADV;
	}
}

static void list_families(VkPhysicalDevice physical, uint32_t *count,
			  VkQueueFamilyProperties *families)
{
	list_families_below(physical, &(uint32_t){1}, families);
	*count = 1 + plays("async");
	if (families && plays("async")) {
		families[1] = families[0];
		families[1].queueFlags = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
	}
}

/* Both families are the driver's first. */
static void get_queue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *queue)
{
	(void)family;
	BELOW(vkGetDeviceQueue)(handle, 0, index, queue);
}

static VkResult list_clocks(VkPhysicalDevice physical, uint32_t *count, VkTimeDomainEXT *domains)
{
	return ((PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT)list_clocks_below)(
		physical, count, domains);
}

static VkResult read_clocks(VkDevice handle, uint32_t count,
			    const VkCalibratedTimestampInfoEXT *infos, uint64_t *times,
			    uint64_t *deviation)
{
	puts("calibrated");
	return BELOW(vkGetCalibratedTimestampsEXT)(handle, count, infos, times, deviation);
}

static void *loader_link(const void *chain, VkStructureType type)
{
	const VkLayerInstanceCreateInfo *link = chain;

	while (link->sType != type || link->function != VK_LAYER_LINK_INFO)
		link = link->pNext;
	return (void *)link;
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
				const VkAllocationCallbacks *allocator, VkInstance *made)
{
	VkLayerInstanceCreateInfo *link =
		loader_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);

	find_for_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;
	instance = NULL;

	VkResult result = INSTANCE_BELOW(vkCreateInstance)(info, allocator, made);

	if (result)
		return result;
	instance = *made;
	list_families_below = INSTANCE_BELOW(vkGetPhysicalDeviceQueueFamilyProperties);
	list_clocks_below =
		find_for_instance(instance, "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT");
	list_devices_below = INSTANCE_BELOW(vkEnumeratePhysicalDevices);
	list_extensions_below = INSTANCE_BELOW(vkEnumerateDeviceExtensionProperties);
	get_properties_below = INSTANCE_BELOW(vkGetPhysicalDeviceProperties);
	get_properties2_below = INSTANCE_BELOW(vkGetPhysicalDeviceProperties2KHR);
	return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
			      const VkAllocationCallbacks *allocator, VkDevice *made)
{
	VkLayerDeviceCreateInfo *link =
		loader_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);

	find_for_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;

	VkDeviceCreateInfo plain = *info;
	const VkPhysicalDevicePerformanceQueryFeaturesKHR *first = info->pNext;
	VkDeviceQueueCreateInfo queue = *info->pQueueCreateInfos;
	const char *names[16];

	queue.queueFamilyIndex = 0;
	plain.pQueueCreateInfos = &queue;
	plain.ppEnabledExtensionNames = names;
	for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
		names[i] = strcmp(info->ppEnabledExtensionNames[i], KHR_CLOCK) != 0
				   ? info->ppEnabledExtensionNames[i]
				   : VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME;

	/* The real driver would refuse the feature. */
	if (first->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR)
		plain.pNext = first->pNext;

	VkResult result = INSTANCE_BELOW(vkCreateDevice)(physical, &plain, allocator, made);

	device = *made;
	return result;
}

static VkResult acquire_lock(VkDevice handle, const VkAcquireProfilingLockInfoKHR *info)
{
	(void)handle;
	(void)info;
	locked = !plays("busy");
	return locked ? VK_SUCCESS : VK_TIMEOUT;
}

static void release_lock(VkDevice handle)
{
	(void)handle;
	require(locked, "the lock was released and not held");
	locked = false;
}

static struct pool *pool_of(VkQueryPool handle)
{
	for (size_t i = 0; i < COUNT(pools); i++)
		if (pools[i].handle == handle)
			return &pools[i];
	return NULL;
}

/* A pool of timestamps lends its handle. */
static VkResult create_pool(VkDevice handle, const VkQueryPoolCreateInfo *asked,
			    const VkAllocationCallbacks *allocator, VkQueryPool *made)
{
	if (asked->queryType != VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR)
		return BELOW(vkCreateQueryPool)(handle, asked, allocator, made);

	const VkQueryPoolPerformanceCreateInfoKHR *wanted = asked->pNext;
	VkQueryPoolCreateInfo info = {asked->sType,      NULL, 0, VK_QUERY_TYPE_TIMESTAMP,
				      asked->queryCount, 0};
	VkResult result = BELOW(vkCreateQueryPool)(handle, &info, allocator, made);
	struct pool *pool = pool_of(NULL);
	uint32_t passes;

	count_passes(NULL, wanted, &passes);
	require(passes == 1, "a pool needs its work submitted twice");
	*pool = (struct pool){
		*made, {0}, wanted->counterIndexCount, calloc(asked->queryCount, sizeof(uint32_t))};
	memcpy(pool->indices, wanted->pCounterIndices, pool->count * sizeof(*pool->indices));
	return result;
}

static void destroy_pool(VkDevice handle, VkQueryPool gone, const VkAllocationCallbacks *allocator)
{
	struct pool *pool = pool_of(gone);

	if (pool) {
		free(pool->groups);
		*pool = (struct pool){0};
	}
	BELOW(vkDestroyQueryPool)(handle, gone, allocator);
}

static void begin_query(VkCommandBuffer commands, VkQueryPool handle, uint32_t query,
			VkQueryControlFlags flags)
{
	const struct pool *pool = pool_of(handle);

	if (!pool) {
		BELOW(vkCmdBeginQuery)(commands, handle, query, flags);
		return;
	}
	require(locked && !open_query, "a query began with no lock, or inside another");
	open_query = &pool->groups[query];
	*open_query = 0;
	for (size_t i = 0; i < COUNT(query_holders) && commands; i++)
		if (!query_holders[i] || query_holders[i] == commands) {
			query_holders[i] = commands;
			commands = NULL;
		}
}

static void note_submitted(VkCommandBuffer commands)
{
	for (size_t i = 0; i < COUNT(query_holders); i++)
		switched_on |= query_holders[i] == commands;
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
	for (const VkSubmitInfo *info = infos; info < infos + count; info++)
		for (uint32_t i = 0; i < info->commandBufferCount; i++)
			note_submitted(info->pCommandBuffers[i]);
	return BELOW(vkQueueSubmit)(queue, count, infos, fence);
}

static VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
	for (const VkSubmitInfo2 *info = infos; info < infos + count; info++)
		for (uint32_t i = 0; i < info->commandBufferInfoCount; i++)
			note_submitted(info->pCommandBufferInfos[i].commandBuffer);
	return BELOW(vkQueueSubmit2)(queue, count, infos, fence);
}

static void end_query(VkCommandBuffer commands, VkQueryPool handle, uint32_t query)
{
	if (!pool_of(handle)) {
		BELOW(vkCmdEndQuery)(commands, handle, query);
		return;
	}
	open_query = NULL;
	BELOW(vkCmdWriteTimestamp)(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, handle, query);
}

static void push(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
		 uint32_t offset, uint32_t size, const void *values)
{
	pushed = *(const uint32_t *)values;
	BELOW(vkCmdPushConstants)(commands, layout, stages, offset, size, values);
}

static void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
	if (open_query)
		*open_query += x * y * z * pushed;
	BELOW(vkCmdDispatch)(commands, x, y, z);
}

static VkResult get_results(VkDevice handle, VkQueryPool from, uint32_t first, uint32_t count,
			    size_t size, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
	const struct pool *pool = pool_of(from);
	VkPerformanceCounterResultKHR *results = data;
	uint64_t tick;

	if (!pool)
		return BELOW(vkGetQueryPoolResults)(handle, from, first, count, size, data, stride,
						    flags);
	require(count == 1 && !(flags & ~VK_QUERY_RESULT_WAIT_BIT),
		"results were asked for wrongly");
	for (uint32_t i = 0; i < pool->count; i++) {
		uint32_t position = position_of(pool->indices[i]);

		results[i].float64 =
			position == L0_RATIO && plays("idle-l0")
				? NAN
				: counters[position].fixed +
					  counters[position].per_group * pool->groups[first];
		if (!switched_on)
			results[i].float64 = 0;
	}
	return BELOW(vkGetQueryPoolResults)(handle, from, first, 1, sizeof(tick), &tick,
					    sizeof(tick), flags | VK_QUERY_RESULT_64_BIT);
}

static PFN_vkVoidFunction find_own(const char *name);

static PFN_vkVoidFunction find_in_device(VkDevice handle, const char *name)
{
	if (plays("khr-clock") && strcmp(name, "vkGetCalibratedTimestampsEXT") == 0)
		return NULL;
	return find_own(name) ? find_own(name) : find_for_device(handle, name);
}

static PFN_vkVoidFunction find_in_instance(VkInstance handle, const char *name)
{
	return find_own(name) || !handle ? find_own(name) : find_for_instance(handle, name);
}

static PFN_vkVoidFunction find_own(const char *name)
{
	static const struct function clocks[] = {
		OWN(vkGetPhysicalDeviceCalibrateableTimeDomainsKHR, list_clocks),
		OWN(vkGetCalibratedTimestampsKHR, read_clocks),
		{0}};
	static const struct function own[] = {
		OWN(vkGetInstanceProcAddr, find_in_instance),
		OWN(vkGetDeviceProcAddr, find_in_device),
		OWN(vkCreateInstance, create_instance),
		OWN(vkCreateDevice, create_device),
		OWN(vkEnumerateDeviceExtensionProperties, list_extensions),
		OWN(vkGetPhysicalDeviceProperties, get_properties),
		OWN(vkGetPhysicalDeviceProperties2KHR, get_properties2),
		OWN(vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR, list_counters),
		OWN(vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR, count_passes),
		OWN(vkAcquireProfilingLockKHR, acquire_lock),
		OWN(vkReleaseProfilingLockKHR, release_lock),
		OWN(vkCreateQueryPool, create_pool),
		OWN(vkDestroyQueryPool, destroy_pool),
		OWN(vkCmdBeginQuery, begin_query),
		OWN(vkCmdEndQuery, end_query),
		OWN(vkCmdDispatch, dispatch),
		OWN(vkCmdPushConstants, push),
		OWN(vkGetQueryPoolResults, get_results),
		OWN(vkGetPhysicalDeviceQueueFamilyProperties, list_families),
		OWN(vkGetDeviceQueue, get_queue),
		OWN(vkQueueSubmit, submit),
		OWN(vkQueueSubmit2, submit2),
		{0},
	};
	const struct function *tables[] = {own, plays("khr-clock") ? clocks : NULL,
					   plays("newer") ? newer_functions : NULL};

	for (size_t i = 0; i < COUNT(tables); i++)
		for (const struct function *each = tables[i]; each && each->name; each++)
			if (strcmp(each->name, name) == 0)
				return each->address;
	return NULL;
}

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
	pVersionStruct->loaderLayerInterfaceVersion = 2;
	pVersionStruct->pfnGetInstanceProcAddr = find_in_instance;
	pVersionStruct->pfnGetDeviceProcAddr = find_in_device;
	return VK_SUCCESS;
}
