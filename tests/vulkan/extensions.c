/* Work through extensions. All but conditional rendering need the stand-in's word `newer`. */
#include "script.h"

#define CALL(name, ...) ((VkResult(*)(__VA_ARGS__))vkGetDeviceProcAddr(gpu.device, #name))
#define DEVICE(name) ((PFN_##name)vkGetDeviceProcAddr(gpu.device, #name))

/* The device writes the words, so the host cannot know them. Gives their address. */
static VkDeviceAddress write_parameters(VkCommandBuffer commands, const uint32_t *words,
					size_t size)
{
	VkBufferDeviceAddressInfo info = INFO(BUFFER_DEVICE_ADDRESS_INFO, .buffer = gpu.sizes);
	const VkPipelineStageFlags readers = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT |
					     VK_PIPELINE_STAGE_CONDITIONAL_RENDERING_BIT_EXT;

	barrier(commands, readers | VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
		VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT);
	vkCmdUpdateBuffer(commands, gpu.sizes, PARAMETERS_AT, size, words);
	barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT, readers,
		VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_CONDITIONAL_RENDERING_READ_BIT_EXT);
	return vkGetBufferDeviceAddress(gpu.device, &info) + PARAMETERS_AT;
}

/* Bit 0 is the value, bit 1 inverts it, and bit 2 puts the dispatches in a secondary buffer. */
void conditional(long how)
{
	VkCommandBuffer commands = begin(false, 0), inner = how & 4 ? begin(true, 0) : NULL;
	VkConditionalRenderingBeginInfoEXT condition = INFO(
		CONDITIONAL_RENDERING_BEGIN_INFO_EXT, .buffer = gpu.sizes, .offset = PARAMETERS_AT,
		.flags = how & 2 ? VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT : 0);

	write_parameters(commands, &(uint32_t){how & 1}, sizeof(uint32_t));
	DEVICE(vkCmdBeginConditionalRenderingEXT)(commands, &condition);
	if (inner)
		vkCmdExecuteCommands(commands, 1, &(VkCommandBuffer){end(dispatch(inner, 10))});
	else
		dispatch(commands, 10);
	DEVICE(vkCmdEndConditionalRenderingEXT)(commands);
	run(end(commands));
}

void by_address(long groups)
{
	VkCommandBuffer commands = begin(false, 0);
	struct gt_vk_address_info info = {
		.address = write_parameters(commands, (uint32_t[]){groups, 2, 1}, 12), .size = 12};

	prepare(commands);
	CALL(vkCmdDispatchIndirect2KHR, VkCommandBuffer, void *)(commands, &info);
	run(end(commands));
}

/* Two dispatches, of that many groups and of one. `chosen` lets the device choose their shaders. */
void generated(long groups)
{
	VkCommandBuffer commands = begin(false, 0);
	struct generated_commands info = {
		.start = {.stages = VK_SHADER_STAGE_COMPUTE_BIT, .execution_set = settings.chosen},
		.address = write_parameters(commands, (uint32_t[]){groups, 1, 1, 1, 1, 1}, 24),
		.sequence_count = 2};

	prepare(commands);
	CALL(vkCmdExecuteGeneratedCommandsEXT, VkCommandBuffer, VkBool32, void *)
	(commands, 0, &info);
	run(end(commands));
}

/* With `binary`, it is made again from what the driver would have saved of it. */
void shader_object(long count)
{
	VkCommandBuffer commands = begin(false, 0);
	VkShaderModuleCreateInfo code = chosen_code();
	VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
	VkPushConstantRange pushed = {stage, 0, sizeof(uint32_t)};
	struct gt_vk_shader_info info = {.stage = stage,
					 .code_type = GT_VK_SHADER_CODE_IS_SPIRV,
					 .code_size = code.codeSize,
					 .code = code.pCode,
					 .entry = settings.entry ? "vadd" : "main",
					 .layout_count = 1,
					 .layouts = &gpu.set_layout,
					 .range_count = 1,
					 .ranges = &pushed,
					 .constants = chosen_constants()};
	uint64_t shader = 0, binary;

	for (int made = 0; made <= settings.binary; made++) {
		check(CALL(vkCreateShadersEXT, VkDevice, uint32_t, void *, void *,
			   void *)(gpu.device, 1, &info, NULL, &shader));
		binary = shader;
		info = (struct gt_vk_shader_info){
			.stage = stage, .code_size = sizeof(binary), .code = &binary};
	}
	if (settings.named)
		give_name(GT_VK_OBJECT_SHADER, shader, "my shader");
	for (long i = 0; i < count; i++) {
		prepare(commands);
		CALL(vkCmdBindShadersEXT, VkCommandBuffer, uint32_t, void *, void *)
		(commands, 1, &stage, &shader);
		vkCmdDispatch(commands, settings.items / settings.group, 1, 1);
	}
	run(end(commands));
}

/* 8x4x2 rays, 5x3x1 and 7x1x1, in the three ways. The pipeline's making may be deferred. */
void rays(long deferred)
{
	VkCommandBuffer commands = begin(false, 0);
	VkShaderModuleCreateInfo code = chosen_code();
	VkPipelineShaderStageCreateInfo stage =
		INFO(PIPELINE_SHADER_STAGE_CREATE_INFO, .pNext = &code,
		     .stage = VK_SHADER_STAGE_RAYGEN_BIT_KHR, .pName = "main");
	VkRayTracingPipelineCreateInfoKHR info =
		INFO(RAY_TRACING_PIPELINE_CREATE_INFO_KHR, .stageCount = 1, .pStages = &stage);
	const VkStridedDeviceAddressRegionKHR table = {0};
	const uint32_t sizes[25] = {5, 3, 1, [22] = 7, 1, 1};
	VkDeviceAddress address = write_parameters(commands, sizes, sizeof(sizes));
	VkPipeline pipeline;

	DEVICE(vkCreateRayTracingPipelinesKHR)
	(gpu.device, (VkDeferredOperationKHR)deferred, NULL, 1, &info, NULL, &pipeline);
	if (settings.named)
		give_name(VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, "my rays");
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
	DEVICE(vkCmdTraceRaysKHR)(commands, &table, &table, &table, &table, 8, 4, 2);
	DEVICE(vkCmdTraceRaysIndirectKHR)(commands, &table, &table, &table, &table, address);
	CALL(vkCmdTraceRaysIndirect2KHR, VkCommandBuffer, VkDeviceAddress)(commands, address);
	run(end(commands));
}

static void launch_cuda(VkCommandBuffer commands, const char *create, const char *launch)
{
	VkCuFunctionCreateInfoNVX function =
		INFO(CU_FUNCTION_CREATE_INFO_NVX, .pName = "_Z5saxpyPf");
	VkCuLaunchInfoNVX info =
		INFO(CU_LAUNCH_INFO_NVX, .gridDimX = 3, .gridDimY = 2, .gridDimZ = 1,
		     .blockDimX = 32, .blockDimY = 1, .blockDimZ = 1);

	((PFN_vkCreateCuFunctionNVX)vkGetDeviceProcAddr(gpu.device, create))(gpu.device, &function,
									     NULL, &info.function);
	((PFN_vkCmdCuLaunchKernelNVX)vkGetDeviceProcAddr(gpu.device, launch))(commands, &info);
}

void other_work(long unused)
{
	VkCommandBuffer commands = begin(false, 0);
	VkAccelerationStructureBuildGeometryInfoKHR builds[] = {
		{.type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR},
		{.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR}};

	(void)unused;
	DEVICE(vkCmdBuildAccelerationStructuresKHR)(commands, 1, builds, NULL);
	DEVICE(vkCmdBuildAccelerationStructuresKHR)(commands, 1, builds + 1, NULL);
	DEVICE(vkCmdBuildAccelerationStructuresKHR)(commands, 2, builds, NULL);
	launch_cuda(commands, "vkCreateCuFunctionNVX", "vkCmdCuLaunchKernelNVX");
	launch_cuda(commands, "vkCreateCudaFunctionNV", "vkCmdCudaLaunchKernelNV");
	vkCmdBindPipeline(commands, GT_VK_BIND_POINT_EXECUTION_GRAPH, (VkPipeline)0xe0);
	CALL(vkCmdDispatchGraphAMDX, VkCommandBuffer, uint64_t, uint64_t, void *)
	(commands, 0, 0, NULL);
	CALL(vkCmdCopyAccelerationStructureKHR, VkCommandBuffer, void *)(commands, NULL);
	CALL(vkCmdDecodeVideoKHR, VkCommandBuffer, void *)(commands, NULL);
	run(end(commands));
}

/* Generated commands inside a render pass are draws. */
void generated_draws(long unused)
{
	VkCommandBuffer commands = begin(false, 0);
	VkRenderingInfo pass = INFO(RENDERING_INFO, .renderArea.extent = {4, 8}, .layerCount = 1);
	struct generated_commands info = {.start.stages = VK_SHADER_STAGE_VERTEX_BIT};

	(void)unused;
	vkCmdBeginRendering(commands, &pass);
	CALL(vkCmdExecuteGeneratedCommandsEXT, VkCommandBuffer, VkBool32, void *)
	(commands, 0, &info);
	vkCmdEndRendering(commands);
	run(end(dispatch(commands, 1)));
}
