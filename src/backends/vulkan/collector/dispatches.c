/* The commands that launch work outside render passes, and those that bind its code. */
#include <stdio.h>

#include "backends/vulkan/collector/recording.h"
#include "base/shared/hash_bytes.h"

#define LONGEST_NAME 256

/* A command on its way into a buffer. */
struct command {
	struct gt_vk_device *device;
	struct gt_vk_buffer *buffer; /* NULL when it gets no mark */
	struct gt_vk_work work;
	uint64_t work_items[3];
};

static void warn_untimed(const char *function, const char *why)
{
	/* A record for each function and reason, so that each is said once. */
	if (gt_vk_find(VK_OBJECT_TYPE_UNKNOWN, function, (uintptr_t)why) ||
	    !gt_vk_add(VK_OBJECT_TYPE_UNKNOWN, function, (uintptr_t)why, 1))
		return;
	gt_collect_notice(GT_WARNING, "work-not-timed",
			  "the work of vk%s is in no row and no total, because %s", function, why);
}

/* Work inside a render pass is part of that pass. */
static struct command command_in(VkCommandBuffer handle, const char *function, bool can_be_timed)
{
	const VkQueueFlags copies_queries = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
	struct gt_vk_buffer *buffer = gt_vk_buffer_of(handle);
	struct command command = {.device = gt_vk_device_for(buffer, handle),
				  .work = {.kind = GT_KERNEL, .allows_queries = true}};

	if (!command.device->collected->selected)
		return command;
	if (!buffer)
		warn_untimed(function, "a protected command buffer may hold no query");
	else if (!can_be_timed ||
		 !(command.device->families[buffer->pool->family].queueFlags & copies_queries))
		warn_untimed(function, "its queue cannot hand timestamps back");
	else if (!buffer->now.in_pass)
		command.buffer = buffer;
	return command;
}

static void take_code(struct command *command, VkObjectType type, uint64_t handle)
{
	const struct gt_vk_object *code = gt_vk_code_of(command->device, type, handle);
	const struct gt_trace_label *label = gt_vk_innermost(&command->buffer->now.labels);
	const char *name = gt_vk_given_name(code);

	if (!name && code)
		name = code->own_name;
	if (!name && label)
		name = label->name;
	if (!name && code)
		name = __atomic_load_n(&code->last_name, __ATOMIC_ACQUIRE);
	command->work.name = name;
	command->work.code = code ? code->code : 0;
	command->work.group_size = code && code->group_size[0] ? code->group_size : NULL;
}

static void take_bound_code(struct command *command, enum gt_vk_bind_point point)
{
	if (!command->buffer)
		return;

	const struct gt_vk_binding *bound = &command->buffer->now.bound[point];

	take_code(command, bound->type, bound->handle);
	command->work.is_compute = point == GT_BIND_COMPUTE;
	command->work.heeds_condition = point != GT_BIND_RAYS;
}

static void take_groups(struct command *command, uint32_t x, uint32_t y, uint32_t z)
{
	const uint64_t *size = command->work.group_size;

	command->work_items[0] = x * (size ? size[0] : 1);
	command->work_items[1] = y * (size ? size[1] : 1);
	command->work_items[2] = z * (size ? size[2] : 1);
	command->work.work_items = size || !command->work.is_compute ? command->work_items : NULL;
	if (!command->work.work_items)
		command->work.hidden_size =
			gt_hash_bytes(0, command->work_items, sizeof(command->work_items));
}

static void begin(const struct command *command)
{
	if (command->buffer)
		gt_vk_mark_begin(command->buffer, &command->work);
}

static void end(const struct command *command)
{
	if (command->buffer)
		gt_vk_mark_end(command->buffer);
}

#define RECORD(command, function, ...)                                                             \
	do {                                                                                       \
		begin(&(command));                                                                 \
		(command).device->next.function(__VA_ARGS__);                                      \
		end(&(command));                                                                   \
	} while (0)

static struct command bound_command(VkCommandBuffer handle, const char *function,
				    enum gt_vk_bind_point point)
{
	struct command command = command_in(handle, function, true);

	take_bound_code(&command, point);
	return command;
}

static void dispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
	struct command command = bound_command(handle, "CmdDispatch", GT_BIND_COMPUTE);

	take_groups(&command, x, y, z);
	RECORD(command, CmdDispatch, handle, x, y, z);
}

static void dispatch_base(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y, uint32_t base_z,
			  uint32_t x, uint32_t y, uint32_t z)
{
	struct command command = bound_command(handle, "CmdDispatchBase", GT_BIND_COMPUTE);

	take_groups(&command, x, y, z);
	RECORD(command, CmdDispatchBase, handle, base_x, base_y, base_z, x, y, z);
}

static void dispatch_indirect(VkCommandBuffer handle, VkBuffer sizes, VkDeviceSize offset)
{
	struct command command = bound_command(handle, "CmdDispatchIndirect", GT_BIND_COMPUTE);

	if (command.work.group_size)
		command.work.sizes = gt_vk_place_in(command.device, sizes, offset);
	RECORD(command, CmdDispatchIndirect, handle, sizes, offset);
}

static struct gt_vk_place sizes_at(const struct command *command, VkDeviceAddress address)
{
	return gt_vk_place_at(command->device, address, sizeof(VkDispatchIndirectCommand));
}

static void dispatch_indirect2(VkCommandBuffer handle, const struct gt_vk_address_info *info)
{
	struct command command = bound_command(handle, "CmdDispatchIndirect2KHR", GT_BIND_COMPUTE);

	if (command.work.group_size)
		command.work.sizes = sizes_at(&command, info->address);
	RECORD(command, CmdDispatchIndirect2, handle, info);
}

typedef const VkStridedDeviceAddressRegionKHR *shader_table;

static void trace_rays(VkCommandBuffer handle, shader_table generation, shader_table miss,
		       shader_table hit, shader_table callable, uint32_t x, uint32_t y, uint32_t z)
{
	struct command command = bound_command(handle, "CmdTraceRaysKHR", GT_BIND_RAYS);

	take_groups(&command, x, y, z);
	RECORD(command, CmdTraceRaysKHR, handle, generation, miss, hit, callable, x, y, z);
}

static void trace_rays_nv(VkCommandBuffer handle, VkBuffer generation, VkDeviceSize generation_at,
			  VkBuffer miss, VkDeviceSize miss_at, VkDeviceSize miss_stride,
			  VkBuffer hit, VkDeviceSize hit_at, VkDeviceSize hit_stride,
			  VkBuffer callable, VkDeviceSize callable_at, VkDeviceSize callable_stride,
			  uint32_t x, uint32_t y, uint32_t z)
{
	struct command command = bound_command(handle, "CmdTraceRaysNV", GT_BIND_RAYS);

	take_groups(&command, x, y, z);
	RECORD(command, CmdTraceRaysNV, handle, generation, generation_at, miss, miss_at,
	       miss_stride, hit, hit_at, hit_stride, callable, callable_at, callable_stride, x, y,
	       z);
}

static void trace_rays_indirect(VkCommandBuffer handle, shader_table generation, shader_table miss,
				shader_table hit, shader_table callable, VkDeviceAddress address)
{
	struct command command = bound_command(handle, "CmdTraceRaysIndirectKHR", GT_BIND_RAYS);

	command.work.sizes = sizes_at(&command, address);
	RECORD(command, CmdTraceRaysIndirectKHR, handle, generation, miss, hit, callable, address);
}

static void trace_rays_indirect2(VkCommandBuffer handle, VkDeviceAddress address)
{
	struct command command = bound_command(handle, "CmdTraceRaysIndirect2KHR", GT_BIND_RAYS);

	command.work.sizes = sizes_at(&command, address + GT_VK_RAY_SIZES_OFFSET);
	RECORD(command, CmdTraceRaysIndirect2KHR, handle, address);
}

#define DEFINE_EXECUTION_GRAPH(function, type)                                                     \
	static void on_##function(VkCommandBuffer handle, uint64_t scratch, uint64_t size,         \
				  type counts)                                                     \
	{                                                                                          \
		struct command command = bound_command(handle, #function, GT_BIND_GRAPH);          \
                                                                                                   \
		RECORD(command, function, handle, scratch, size, counts);                          \
	}

DEFINE_EXECUTION_GRAPH(CmdDispatchGraphAMDX, const void *)
DEFINE_EXECUTION_GRAPH(CmdDispatchGraphIndirectAMDX, const void *)
DEFINE_EXECUTION_GRAPH(CmdDispatchGraphIndirectCountAMDX, uint64_t)

/* All the sequences are one launch. It is named for the bound code, if they all run that. */
static void take_generated(struct command *command, bool keeps_code, char room[LONGEST_NAME])
{
	const char *name = command->work.name;

	snprintf(room, LONGEST_NAME, "%.200s (generated commands)", name ? name : "");
	command->work.name = keeps_code && name ? room : "generated commands";
	command->work.heeds_condition = true;
	command->work.group_size = NULL;
	if (!keeps_code)
		command->work.code = 0;
}

static void execute_generated(VkCommandBuffer handle, VkBool32 is_preprocessed,
			      const struct gt_vk_generated_info *info)
{
	struct command command = bound_command(
		handle, "CmdExecuteGeneratedCommandsEXT",
		info->stages & VK_SHADER_STAGE_COMPUTE_BIT ? GT_BIND_COMPUTE : GT_BIND_RAYS);
	char room[LONGEST_NAME];

	take_generated(&command, !info->execution_set, room);
	RECORD(command, CmdExecuteGeneratedCommandsEXT, handle, is_preprocessed, info);
}

static void execute_generated_nv(VkCommandBuffer handle, VkBool32 is_preprocessed,
				 const VkGeneratedCommandsInfoNV *info)
{
	struct command command =
		bound_command(handle, "CmdExecuteGeneratedCommandsNV", GT_BIND_COMPUTE);
	char room[LONGEST_NAME];

	take_generated(&command, info->pipeline != VK_NULL_HANDLE, room);
	RECORD(command, CmdExecuteGeneratedCommandsNV, handle, is_preprocessed, info);
}

#define DEFINE_CUDA_LAUNCH(name, type)                                                             \
	static void on_##name(VkCommandBuffer handle, const VkCuLaunchInfoNVX *info)               \
	{                                                                                          \
		struct command command = command_in(handle, #name, true);                          \
		const uint64_t block[] = {info->blockDimX, info->blockDimY, info->blockDimZ};      \
                                                                                                   \
		if (command.buffer)                                                                \
			take_code(&command, type, (uint64_t)info->function);                       \
		command.work.group_size = block;                                                   \
		take_groups(&command, info->gridDimX, info->gridDimY, info->gridDimZ);             \
		RECORD(command, name, handle, info);                                               \
	}

DEFINE_CUDA_LAUNCH(CmdCuLaunchKernelNVX, VK_OBJECT_TYPE_CU_FUNCTION_NVX)
DEFINE_CUDA_LAUNCH(CmdCudaLaunchKernelNV, GT_VK_OBJECT_CUDA_FUNCTION)

/* Levels and updates differ in cost by orders of magnitude, so each has its row. */
static const char *name_build(uint32_t count,
			      const VkAccelerationStructureBuildGeometryInfoKHR *all)
{
	static const char *const names[2][2] = {{"build top-level acceleration structure",
						 "update top-level acceleration structure"},
						{"build bottom-level acceleration structures",
						 "update bottom-level acceleration structures"}};
	const char *name = NULL;

	for (uint32_t i = 0; i < count; i++) {
		const char *own =
			names[all[i].type != VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR]
			     [all[i].mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR];

		if (name && name != own)
			return "build acceleration structures";
		name = own;
	}
	return name;
}

static void build(VkCommandBuffer handle, uint32_t count,
		  const VkAccelerationStructureBuildGeometryInfoKHR *infos,
		  const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
	struct command command = command_in(handle, "CmdBuildAccelerationStructuresKHR", true);

	command.work.name = name_build(count, infos);
	RECORD(command, CmdBuildAccelerationStructuresKHR, handle, count, infos, ranges);
}

static void build_indirect(VkCommandBuffer handle, uint32_t count,
			   const VkAccelerationStructureBuildGeometryInfoKHR *infos,
			   const VkDeviceAddress *addresses, const uint32_t *strides,
			   const uint32_t *const *most)
{
	struct command command =
		command_in(handle, "CmdBuildAccelerationStructuresIndirectKHR", true);

	command.work.name = name_build(count, infos);
	RECORD(command, CmdBuildAccelerationStructuresIndirectKHR, handle, count, infos, addresses,
	       strides, most);
}

static struct command other_work(VkCommandBuffer handle, const char *function, const char *row)
{
	struct command command = command_in(handle, function, row != NULL);

	command.work.name = row;
	return command;
}

#define DEFINE_OTHER_WORK(function, row, parameters, ...)                                          \
	static void on_##function(VkCommandBuffer handle, GT_VK_UNWRAP parameters)                 \
	{                                                                                          \
		struct command command = other_work(handle, #function, row);                       \
                                                                                                   \
		RECORD(command, function, handle, __VA_ARGS__);                                    \
	}

GT_VULKAN_OTHER_WORK(DEFINE_OTHER_WORK)

static void bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
	static const VkPipelineBindPoint points[GT_BIND_POINTS] = {
		VK_PIPELINE_BIND_POINT_COMPUTE, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
		GT_VK_BIND_POINT_EXECUTION_GRAPH};
	struct gt_vk_buffer *buffer = gt_vk_buffer_of(handle);

	for (int i = 0; buffer && i < GT_BIND_POINTS; i++)
		if (points[i] == point)
			buffer->now.bound[i] =
				(struct gt_vk_binding){VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline};
	gt_vk_device_for(buffer, handle)->next.CmdBindPipeline(handle, point, pipeline);
}

static void bind_shaders(VkCommandBuffer handle, uint32_t count,
			 const VkShaderStageFlagBits *stages, const uint64_t *shaders)
{
	struct gt_vk_buffer *buffer = gt_vk_buffer_of(handle);

	for (uint32_t i = 0; buffer && i < count; i++)
		if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT)
			buffer->now.bound[GT_BIND_COMPUTE] = (struct gt_vk_binding){
				GT_VK_OBJECT_SHADER, shaders ? shaders[i] : 0};
	gt_vk_device_for(buffer, handle)->next.CmdBindShadersEXT(handle, count, stages, shaders);
}

#define HOOK_OTHER_WORK(function, ...) GT_NEWER_HOOK(function, on_##function),

const struct gt_vk_hook gt_vk_dispatch_hooks[] = {
	GT_HOOK(CmdBindPipeline, bind_pipeline),
	GT_NEWER_HOOK(CmdBindShadersEXT, bind_shaders),
	GT_HOOK(CmdDispatch, dispatch),
	GT_HOOK(CmdDispatchBase, dispatch_base),
	GT_HOOK(CmdDispatchIndirect, dispatch_indirect),
	GT_NEWER_HOOK(CmdDispatchIndirect2, dispatch_indirect2),
	GT_HOOK(CmdTraceRaysKHR, trace_rays),
	GT_HOOK(CmdTraceRaysNV, trace_rays_nv),
	GT_HOOK(CmdTraceRaysIndirectKHR, trace_rays_indirect),
	GT_NEWER_HOOK(CmdTraceRaysIndirect2KHR, trace_rays_indirect2),
	GT_NEWER_HOOK(CmdDispatchGraphAMDX, on_CmdDispatchGraphAMDX),
	GT_NEWER_HOOK(CmdDispatchGraphIndirectAMDX, on_CmdDispatchGraphIndirectAMDX),
	GT_NEWER_HOOK(CmdDispatchGraphIndirectCountAMDX, on_CmdDispatchGraphIndirectCountAMDX),
	GT_NEWER_HOOK(CmdExecuteGeneratedCommandsEXT, execute_generated),
	GT_HOOK(CmdExecuteGeneratedCommandsNV, execute_generated_nv),
	GT_HOOK(CmdCuLaunchKernelNVX, on_CmdCuLaunchKernelNVX),
	GT_NEWER_HOOK(CmdCudaLaunchKernelNV, on_CmdCudaLaunchKernelNV),
	GT_HOOK(CmdBuildAccelerationStructuresKHR, build),
	GT_HOOK(CmdBuildAccelerationStructuresIndirectKHR, build_indirect),
	GT_VULKAN_OTHER_WORK(HOOK_OTHER_WORK){0},
};
