/* A Vulkan program that does what its arguments say, in order. main() lists the words. */
#include "script.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT

struct settings settings = {
	.room = 4096, .items = 1024, .rows = 1, .group = 64, .entry = 1, .scale = 1};

/* The driver's leaks are no findings. */
const char *__asan_default_options(void); /* NOLINT(bugprone-reserved-identifier) */
const char *__asan_default_options(void)  /* NOLINT(bugprone-reserved-identifier) */
{
	return "detect_leaks=0:use_sigaltstack=0";
}

static void restart(VkCommandBuffer commands, VkCommandBufferUsageFlags flags)
{
	VkCommandBufferInheritanceConditionalRenderingInfoEXT condition =
		INFO(COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT,
		     .conditionalRenderingEnable = 1);
	VkCommandBufferInheritanceInfo inherited = INFO(
		COMMAND_BUFFER_INHERITANCE_INFO, .pNext = settings.extended ? &condition : NULL);
	VkCommandBufferBeginInfo info =
		INFO(COMMAND_BUFFER_BEGIN_INFO, .flags = flags, .pInheritanceInfo = &inherited);

	check(vkBeginCommandBuffer(commands, &info));
}

VkCommandBuffer begin(bool secondary, VkCommandBufferUsageFlags flags)
{
	start();

	VkCommandBufferAllocateInfo info =
		INFO(COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = gpu.pool, .level = secondary,
		     .commandBufferCount = 1);
	VkCommandBuffer commands;

	check(vkAllocateCommandBuffers(gpu.device, &info, &commands));
	restart(commands, flags);
	return commands;
}

VkCommandBuffer end(VkCommandBuffer commands)
{
	check(vkEndCommandBuffer(commands));
	return commands;
}

static void submit_all(uint32_t count, const VkCommandBuffer *all)
{
	VkSubmitInfo info = INFO(SUBMIT_INFO, .commandBufferCount = count, .pCommandBuffers = all);

	check(vkQueueSubmit(gpu.queue, 1, &info, NULL));
}

void run(VkCommandBuffer commands)
{
	submit_all(1, &commands);
	check(vkQueueWaitIdle(gpu.queue));
}

void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags written,
	     VkPipelineStageFlags to, VkAccessFlags used)
{
	VkMemoryBarrier memory =
		INFO(MEMORY_BARRIER, .srcAccessMask = written, .dstAccessMask = used);

	vkCmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, NULL, 0, NULL);
}

void prepare(VkCommandBuffer commands)
{
	barrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
		VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
		VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu.pipeline);
	vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu.layout, 0, 1,
				&gpu.set, 0, NULL);
}

VkCommandBuffer dispatch(VkCommandBuffer commands, long count)
{
	for (long i = 0; i < count; i++) {
		prepare(commands);
		if (settings.push)
			vkCmdPushConstants(commands, gpu.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
					   sizeof(uint32_t), &(uint32_t){settings.push});
		vkCmdDispatch(commands, settings.items / settings.group, settings.rows, 1);
	}
	return commands;
}

static void batch(long count)
{
	run(end(dispatch(begin(false, 0), count)));
}

static void each_anew(long count)
{
	VkCommandBuffer commands = end(begin(false, 0));

	for (long i = 0; i < count; i++) {
		restart(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
		run(end(dispatch(commands, 1)));
	}
}

static void resubmit(long count)
{
	VkCommandBuffer commands = end(dispatch(begin(false, 0), 1));

	for (long i = 0; i < count; i++)
		run(commands);
}

static void secondary(long count)
{
	VkCommandBuffer inner = end(dispatch(begin(true, count > 1 ? SIMULTANEOUS : 0), 1));
	VkCommandBuffer outer = begin(false, 0);

	for (long i = 0; i < count; i++)
		vkCmdExecuteCommands(outer, 1, &inner);
	run(end(outer));
}

/* The device writes the sizes, which fall by a group each time. */
static void indirect(long count)
{
	VkCommandBuffer commands = begin(false, 0);

	for (long i = 0; i < count; i++) {
		VkDispatchIndirectCommand sizes = {settings.items / settings.group - i,
						   settings.rows, 1};

		barrier(commands, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, 0,
			VK_PIPELINE_STAGE_TRANSFER_BIT, 0);
		vkCmdUpdateBuffer(commands, gpu.sizes, PARAMETERS_AT, sizeof(sizes), &sizes);
		barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
			VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
		prepare(commands);
		vkCmdDispatchIndirect(commands, gpu.sizes, PARAMETERS_AT);
	}
	run(end(commands));
}

/* One buffer is in flight many times, all held by a semaphore that the host signals afterwards. */
static void pile_up(long count)
{
	VkCommandBufferSubmitInfo commands =
		INFO(COMMAND_BUFFER_SUBMIT_INFO,
		     .commandBuffer = end(dispatch(begin(false, SIMULTANEOUS), 1)));
	VkSemaphoreTypeCreateInfo timeline =
		INFO(SEMAPHORE_TYPE_CREATE_INFO, .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE);
	VkSemaphoreCreateInfo info = INFO(SEMAPHORE_CREATE_INFO, .pNext = &timeline);
	VkSemaphore semaphore;

	check(vkCreateSemaphore(gpu.device, &info, NULL, &semaphore));
	for (long i = 1; i <= count; i++) {
		VkSemaphoreSubmitInfo after = INFO(SEMAPHORE_SUBMIT_INFO, .semaphore = semaphore,
						   .value = i,
						   .stageMask =
							   VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT),
				      then = after;
		VkSubmitInfo2 submit = INFO(
			SUBMIT_INFO_2, .waitSemaphoreInfoCount = 1, .pWaitSemaphoreInfos = &after,
			.commandBufferInfoCount = 1, .pCommandBufferInfos = &commands,
			.signalSemaphoreInfoCount = 1, .pSignalSemaphoreInfos = &then);

		then.value++;
		check(vkQueueSubmit2(gpu.queue, 1, &submit, NULL));
	}

	VkSemaphoreSignalInfo signal =
		INFO(SEMAPHORE_SIGNAL_INFO, .semaphore = semaphore, .value = 1);
	VkSemaphoreWaitInfo wait =
		INFO(SEMAPHORE_WAIT_INFO, .semaphoreCount = 1, .pSemaphores = &semaphore,
		     .pValues = &(uint64_t){count + 1});

	if (settings.stuck)
		return;
	check(vkSignalSemaphore(gpu.device, &signal));
	check(vkWaitSemaphores(gpu.device, &wait, UINT64_MAX));
	/* Not destroyed yet: a driver's or a layer's thread may still be at it when the wait ends.
	 */
	gpu.semaphore = semaphore;
}

/* Prints the invocations, or with `timed` the ticks, that the program's own queries give. */
static void own_query(long timed)
{
	VkCommandBuffer commands = begin(false, 0);
	VkQueryPoolCreateInfo info = INFO(
		QUERY_POOL_CREATE_INFO, .queryCount = 2,
		.queryType = timed ? VK_QUERY_TYPE_TIMESTAMP : VK_QUERY_TYPE_PIPELINE_STATISTICS,
		.pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT);
	uint64_t values[2] = {0};
	VkQueryPool pool;

	check(vkCreateQueryPool(gpu.device, &info, NULL, &pool));
	vkCmdResetQueryPool(commands, pool, 0, 2);
	if (timed)
		vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
	else
		vkCmdBeginQuery(commands, pool, 0, 0);
	dispatch(commands, 2);
	if (timed)
		vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 1);
	else
		vkCmdEndQuery(commands, pool, 0);
	run(end(commands));
	check(vkGetQueryPoolResults(gpu.device, pool, 0, timed ? 2 : 1, sizeof(values), values,
				    sizeof(*values),
				    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
	printf("%" PRIu64 "\n", timed ? values[1] - values[0] : values[0]);
	vkDestroyQueryPool(gpu.device, pool, NULL);
}

/* Inside the queue's "frame": one launch in "blur", and one after it, in a later buffer. */
static void labels(long unused)
{
	VkCommandBuffer both[] = {begin(false, 0), begin(false, 0)};
	VkDebugUtilsLabelEXT frame = INFO(DEBUG_UTILS_LABEL_EXT, .pLabelName = "frame"),
			     post = frame, blur = frame;

	(void)unused;
	post.pLabelName = "post";
	blur.pLabelName = "blur";
	EXTENSION(vkCmdBeginDebugUtilsLabelEXT)(both[0], &post);
	EXTENSION(vkCmdBeginDebugUtilsLabelEXT)(both[0], &blur);
	EXTENSION(vkCmdEndDebugUtilsLabelEXT)(dispatch(both[0], 1));
	EXTENSION(vkCmdEndDebugUtilsLabelEXT)(dispatch(both[1], 1));
	EXTENSION(vkQueueBeginDebugUtilsLabelEXT)(gpu.queue, &frame);
	submit_all(2, (VkCommandBuffer[]){end(both[0]), end(both[1])});
	EXTENSION(vkQueueEndDebugUtilsLabelEXT)(gpu.queue);
	check(vkDeviceWaitIdle(gpu.device));
}

static void render(VkCommandBuffer commands, uint32_t width, VkRenderingFlags flags)
{
	VkRenderingInfo info = INFO(RENDERING_INFO, .flags = flags, .renderArea.extent = {width, 8},
				    .layerCount = 1);

	vkCmdBeginRendering(commands, &info);
	vkCmdEndRendering(commands);
}

/* A whole pass, one in two parts, and one whose parts are in two buffers. */
static void passes(long unused)
{
	VkCommandBuffer first = begin(false, 0), second = begin(false, 0);

	(void)unused;
	render(first, 1, 0);
	render(first, 2, VK_RENDERING_SUSPENDING_BIT);
	render(first, 2, VK_RENDERING_RESUMING_BIT);
	render(first, 3, VK_RENDERING_SUSPENDING_BIT);
	render(second, 3, VK_RENDERING_RESUMING_BIT);
	submit_all(2, (VkCommandBuffer[]){end(first), end(dispatch(second, 1))});
	check(vkQueueWaitIdle(gpu.queue));
}

static void never_wait(long count)
{
	submit_all(1, &(VkCommandBuffer){end(dispatch(begin(false, 0), count))});
}

static void over_opencl(long count)
{
	start();
	during_opencl_launch(batch, count);
}

static void print_result(long unused)
{
	(void)unused;
	printf("%g\n", gpu.values[2 * settings.room]);
}

static void print_clock(long unused)
{
	struct timespec now;

	(void)unused;
	clock_gettime(CLOCK_REALTIME, &now);
	printf("%lld%09ld\n", (long long)now.tv_sec, now.tv_nsec);
}

static void doze(long milliseconds)
{
	fflush(stdout);
	usleep(1000 * milliseconds);
}

static void exit_at_once(long status)
{
	fflush(stdout);
	_exit((int)status);
}

int main(int count, char **arguments)
{
	static const struct {
		const char *word;
		void (*act)(long number);
		long *setting;
	} words[] = {
#define SETTING(name) {#name, NULL, &settings.name}
		SETTING(device),
		SETTING(old),
		SETTING(frozen),
		SETTING(statistics),
		SETTING(local),
		SETTING(items),
		SETTING(rows),
		SETTING(group),
		SETTING(named),
		SETTING(entry),
		SETTING(stuck),
		SETTING(extended),
		SETTING(flags2),
		SETTING(clvk),
		SETTING(other),
		SETTING(scale),
		SETTING(identifier),
		SETTING(binary),
		SETTING(chosen),
		SETTING(push),
#define ACTION(word, act) {word, act, NULL}
		ACTION("batch", batch),
		ACTION("anew", each_anew),
		ACTION("resubmit", resubmit),
		ACTION("secondary", secondary),
		ACTION("indirect", indirect),
		ACTION("pile", pile_up),
		ACTION("query", own_query),
		ACTION("labels", labels),
		ACTION("passes", passes),
		ACTION("conditional", conditional),
		ACTION("address", by_address),
		ACTION("generated", generated),
		ACTION("draws", generated_draws),
		ACTION("object", shader_object),
		ACTION("rays", rays),
		ACTION("vendors", other_work),
		ACTION("nowait", never_wait),
		ACTION("opencl", over_opencl),
		ACTION("result", print_result),
		ACTION("clock", print_clock),
		ACTION("sleep", doze),
		ACTION("destroy", destroy),
		ACTION("_exit", exit_at_once),
	};

	for (int i = 1; i < count; i++) {
		char *rest = arguments[i];
		const char *word = strsep(&rest, "=");
		long number = rest ? strtol(rest, NULL, 10) : 1;
		size_t found = 0;

		while (strcmp(words[found].word, word) != 0)
			if (++found == sizeof(words) / sizeof(*words))
				return 2;
		if (words[found].act)
			words[found].act(number);
		else
			*words[found].setting = number;
	}
	return 0;
}
