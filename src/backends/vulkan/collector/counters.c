/*
 * Hardware counters. Each pass of the plan has one pool, of counters that the driver takes in a
 * single run. A command buffer can use only one pool, so its first counted launch picks its pass.
 */
#include <math.h>
#include <stdlib.h>

#include "backends/vulkan/collector/recording.h"
#include "base/shared/config.h"
#include "guest/budget.h"

#define POOL_QUERIES 4096
#define LOCK_PATIENCE_NS 1000000000

struct pass {
	VkQueryPool pool;
	uint32_t count;
	const char *names[GT_MOST_COUNTERS_IN_PASS];
	uint32_t ids[GT_MOST_COUNTERS_IN_PASS], indices[GT_MOST_COUNTERS_IN_PASS];
	VkPerformanceCounterStorageKHR storages[GT_MOST_COUNTERS_IN_PASS];
	uint32_t fresh_count, free_count;
	uint16_t free_queries[POOL_QUERIES];
};

struct gt_vk_counters {
	uint32_t family;
	int only_pass; /* in this run of the program, or GT_NO_PASS when they rotate */
	struct pass passes[];
};

static VkQueryPoolPerformanceCreateInfoKHR counters_of(const struct pass *pass, uint32_t family)
{
	return (VkQueryPoolPerformanceCreateInfoKHR){
		VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, NULL, family, pass->count,
		pass->indices};
}

static void choose_counters(struct pass *pass, const struct gt_collect_pass *planned,
			    const struct gt_vk_device *device, const struct gt_vulkan_api *api,
			    VkPhysicalDevice physical, const struct gt_vulkan_identity *identity)
{
	for (size_t i = 0; i < planned->counter_count; i++) {
		const char *name = planned->counters[i];
		const struct gt_vulkan_counter *counter = gt_vulkan_find_counter(identity, name);
		uint32_t runs = 0, place = pass->count;

		if (!gt_vulkan_is_drivers(name))
			continue;
		if (counter && place < GT_MOST_COUNTERS_IN_PASS) {
			pass->indices[pass->count++] = counter->index;

			VkQueryPoolPerformanceCreateInfoKHR info =
				counters_of(pass, identity->counting_family);

			api->GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(physical, &info,
										   &runs);
		}
		if (runs == 1) {
			pass->names[place] = name;
			pass->storages[place] = counter->kind.storage;
			pass->ids[place] = gt_collect_counter(device->collected, name, NULL);
			continue;
		}
		pass->count = place;
		gt_collect_caveat(
			device->collected, NULL, name, GT_UNSUPPORTED,
			counter ? "the driver would need the program's work submitted twice"
				: "the driver does not have this counter");
	}
}

static void create_pool(const struct gt_vk_device *device, struct pass *pass, uint32_t family)
{
	const VkQueryPoolPerformanceCreateInfoKHR counters = counters_of(pass, family);
	const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
					    .pNext = &counters,
					    .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
					    .queryCount = POOL_QUERIES};

	if (!pass->count || !device->next.CreateQueryPool(device->handle, &info, NULL, &pass->pool))
		return;
	pass->pool = VK_NULL_HANDLE;
	gt_collect_caveat(device->collected, NULL, NULL, GT_NOT_COLLECTED,
			  "the driver refused a pool of performance queries");
}

void gt_vk_counters_start(struct gt_vk_device *device, const struct gt_vk_instance *instance,
			  VkPhysicalDevice physical, const struct gt_vulkan_identity *identity)
{
	const VkAcquireProfilingLockInfoKHR lock = {
		VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR, NULL, 0, LOCK_PATIENCE_NS};
	struct gt_collect_device *collected = device->collected;
	const char *only_pass = gt_collect_config(GT_CONFIG_ONLY_PASS);
	struct gt_vk_counters *counters =
		calloc(1, sizeof(*counters) + collected->pass_count * sizeof(struct pass));

	if (!counters || !device->next.AcquireProfilingLockKHR ||
	    device->next.AcquireProfilingLockKHR(device->handle, &lock)) {
		gt_collect_caveat(collected, NULL, NULL, GT_NOT_COLLECTED,
				  "the driver refused its profiling lock; end any other profiler, "
				  "and check that the GPU's power level is not set by hand");
		free(counters);
		return;
	}
	gt_collect_property(collected, "vulkan_profiling_lock", "held");
	collected->switches_freely = true;
	counters->family = identity->counting_family;
	counters->only_pass = only_pass ? (int)strtol(only_pass, NULL, 10) : GT_NO_PASS;
	if (collected->pass_count == 1)
		counters->only_pass = 0;
	for (size_t i = 0; i < collected->pass_count; i++) {
		choose_counters(&counters->passes[i], &collected->passes[i], device, &instance->api,
				physical, identity);
		create_pool(device, &counters->passes[i], counters->family);
	}
	device->counters = counters;
}

void gt_vk_counters_stop(struct gt_vk_device *device)
{
	if (!device->counters)
		return;
	for (size_t i = 0; i < device->collected->pass_count; i++)
		device->next.DestroyQueryPool(device->handle, device->counters->passes[i].pool,
					      NULL);
	device->next.ReleaseProfilingLockKHR(device->handle);
	free(device->counters);
}

/* NULL when a performance query may go here. */
static const char *obstacle(const struct gt_vk_buffer *buffer, bool allowed)
{
	const struct gt_vk_counters *counters = buffer->device->counters;

	if (buffer->pool->family != counters->family)
		return "it ran on a queue family that has no counters. Mesa's drivers have them on "
		       "the graphics one; RADV_QUEUE_DISABLE=compute hides the other, as "
		       "RADV_DEBUG=nocompute does in older Mesa";
	if (!allowed || buffer->now.resumes)
		return "no query can be open over a render pass that has secondary buffers or "
		       "several subpasses, or is suspended";
	if (buffer->is_secondary && buffer->now.simultaneous)
		return "a secondary buffer for simultaneous use cannot hold a performance query";
	if (buffer->is_secondary && counters->only_pass == GT_NO_PASS)
		return "passes cannot rotate in a secondary command buffer; use --passes rerun";
	return NULL;
}

static uint32_t take_query(struct pass *pass)
{
	return pass->free_count ? pass->free_queries[--pass->free_count] : pass->fresh_count++;
}

static bool take_queries(const struct gt_vk_buffer *buffer, struct pass *pass,
			 struct gt_vk_mark *mark)
{
	bool with_empty = buffer->is_secondary && !buffer->now.holds_counters;

	pthread_mutex_lock(&buffer->device->lock);

	bool taken = pass->pool && pass->free_count + POOL_QUERIES - pass->fresh_count > with_empty;

	if (taken)
		mark->counter_query = take_query(pass);
	if (taken && with_empty)
		mark->empty_query = 1 + take_query(pass);
	pthread_mutex_unlock(&buffer->device->lock);
	return taken;
}

/* The counters see all that the device does, so a counted launch runs alone. */
static void drain(const struct gt_vk_buffer *buffer)
{
	buffer->device->next.CmdPipelineBarrier(buffer->handle, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
						VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0,
						NULL, 0, NULL);
}

static int next_in_turn(const struct gt_vk_device *device, const struct gt_collect_shape *shape)
{
	uint64_t turn = __atomic_fetch_add(&gt_vk_history_of(shape)->turns, 1, __ATOMIC_RELAXED);
	int only_pass = device->counters->only_pass;

	return only_pass == GT_NO_PASS ? (int)(turn % device->collected->pass_count) : only_pass;
}

/* A kernel's first launch may be its only one, and the first pass has what was asked for first. */
static int choose_pass(const struct gt_vk_buffer *buffer, struct gt_collect_shape *shape)
{
	if (buffer->device->counts_all)
		return buffer->now.pass == GT_NO_PASS ? next_in_turn(buffer->device, shape)
						      : buffer->now.pass;
	if (buffer->now.pass != GT_NO_PASS)
		return gt_budget_take_pass(shape, buffer->now.pass);

	int pass = __atomic_load_n(&shape->counted[0], __ATOMIC_RELAXED)
			   ? GT_NO_PASS
			   : gt_budget_take_pass(shape, 0);

	return pass == GT_NO_PASS ? gt_budget_take(shape) : pass;
}

void gt_vk_counters_begin(struct gt_vk_buffer *buffer, struct gt_vk_mark *mark,
			  const struct gt_vk_work *work)
{
	struct gt_vk_device *device = buffer->device;

	buffer->now.has_new_arguments = false;
	if (!device->counters ||
	    !gt_budget_wants(mark->shape, buffer->now.arguments ^ work->hidden_size))
		return;

	const char *why = obstacle(buffer, work->allows_queries);

	if (why) {
		if (!__atomic_exchange_n(&gt_vk_history_of(mark->shape)->explained, true,
					 __ATOMIC_RELAXED))
			gt_collect_caveat(device->collected, mark->shape, NULL, GT_NOT_COLLECTED,
					  why);
		return;
	}

	int pass = choose_pass(buffer, mark->shape);

	if (pass == GT_NO_PASS || !take_queries(buffer, &device->counters->passes[pass], mark))
		return;
	mark->pass = buffer->now.pass = pass;
	buffer->now.holds_counters = true;
	drain(buffer);
	device->next.CmdBeginQuery(buffer->handle, device->counters->passes[pass].pool,
				   mark->counter_query, 0);
}

void gt_vk_counters_end(const struct gt_vk_buffer *buffer, const struct gt_vk_mark *mark)
{
	const struct gt_vk_device *device = buffer->device;

	if (mark->pass == GT_NO_PASS)
		return;
	drain(buffer);
	device->next.CmdEndQuery(buffer->handle, device->counters->passes[mark->pass].pool,
				 mark->counter_query);
	drain(buffer);
}

void gt_vk_counters_before_secondary(struct gt_vk_buffer *buffer,
				     const struct gt_vk_buffer *secondary)
{
	const struct gt_vk_device *device = buffer->device;

	if (buffer->is_secondary || buffer->now.holds_counters)
		return;
	for (uint32_t i = 0; i < secondary->marks.count && !buffer->now.holds_counters; i++) {
		const struct gt_vk_mark *mark = &secondary->marks.items[i];

		if (!mark->empty_query)
			continue;

		VkQueryPool pool = device->counters->passes[mark->pass].pool;

		device->next.CmdBeginQuery(buffer->handle, pool, mark->empty_query - 1, 0);
		device->next.CmdEndQuery(buffer->handle, pool, mark->empty_query - 1);
		buffer->now.holds_counters = true;
	}
}

void gt_vk_counters_reset(const struct gt_vk_device *device, VkCommandBuffer commands,
			  const struct gt_vk_mark *mark)
{
	VkQueryPool pool = device->counters->passes[mark->pass].pool;

	device->next.CmdResetQueryPool(commands, pool, mark->counter_query, 1);
	if (mark->empty_query)
		device->next.CmdResetQueryPool(commands, pool, mark->empty_query - 1, 1);
}

void gt_vk_counters_release(struct gt_vk_device *device, const struct gt_vk_mark *mark)
{
	struct pass *pass = &device->counters->passes[mark->pass];

	pass->free_queries[pass->free_count++] = (uint16_t)mark->counter_query;
	if (mark->empty_query)
		pass->free_queries[pass->free_count++] = (uint16_t)(mark->empty_query - 1);
}

static double value_of(const VkPerformanceCounterResultKHR *result,
		       VkPerformanceCounterStorageKHR storage)
{
	switch (storage) {
	case VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR:
		return result->int32;
	case VK_PERFORMANCE_COUNTER_STORAGE_INT64_KHR:
		return (double)result->int64;
	case VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR:
		return result->uint32;
	case VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR:
		return (double)result->uint64;
	case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR:
		return result->float32;
	default:
		return result->float64;
	}
}

void gt_vk_counters_read(const struct gt_vk_device *device, const struct gt_vk_mark *mark,
			 const struct gt_collect_shape *shape, struct gt_vk_readings *readings)
{
	const struct pass *pass = &device->counters->passes[mark->pass];
	VkPerformanceCounterResultKHR results[GT_MOST_COUNTERS_IN_PASS];
	size_t size = pass->count * sizeof(*results);

	if (device->next.GetQueryPoolResults(device->handle, pass->pool, mark->counter_query, 1,
					     size, results, size, 0)) {
		gt_collect_caveat(device->collected, shape, NULL, GT_NOT_COLLECTED,
				  "the driver gave no result for its performance query");
		return;
	}
	for (uint32_t i = 0; i < pass->count; i++) {
		double value = value_of(&results[i], pass->storages[i]);

		if (isfinite(value))
			gt_vk_add_reading(readings, pass->ids[i], value);
		else
			gt_collect_caveat(
				device->collected, shape, pass->names[i], GT_NOT_COLLECTED,
				"the driver gave no number, as it does for the hit ratio of "
				"a cache that had no requests");
	}
}
