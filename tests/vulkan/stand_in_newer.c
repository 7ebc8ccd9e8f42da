/*
 * Extensions that an older lavapipe lacks, played with what it has. Shader objects, identifiers and
 * dispatches that the device sizes really run. Rays, builds and the vendors' commands do nothing.
 */
#include <string.h>

#include "backends/vulkan/collector/newer.h"
#include "newer.h"
#include "stand_in.h"

static struct {
	VkBuffer buffer;
	VkDeviceAddress address;
} addressed;
static uint64_t last_handle = 0xfa000;

static VkResult create_buffer(VkDevice device, const VkBufferCreateInfo *asked,
			      const VkAllocationCallbacks *allocator, VkBuffer *made)
{
	VkBufferCreateInfo info = *asked;

	for (const VkBaseInStructure *link = info.pNext; link; link = link->pNext)
		if (link->sType == GT_VK_USAGE_FLAGS_2) {
			info.usage = (VkFlags)((const struct gt_vk_usage_flags *)link)->usage;
			info.pNext = NULL;
		}
	return BELOW(vkCreateBuffer)(device, &info, allocator, made);
}

static VkDeviceAddress get_address(VkDevice device, const VkBufferDeviceAddressInfo *info)
{
	addressed.buffer = info->buffer;
	return addressed.address = BELOW(vkGetBufferDeviceAddress)(device, info);
}

static void dispatch_at(VkCommandBuffer commands, const struct gt_vk_address_info *info)
{
	BELOW(vkCmdDispatchIndirect)(commands, addressed.buffer, info->address - addressed.address);
}

static void execute_generated(VkCommandBuffer commands, VkBool32 is_preprocessed,
			      const struct generated_commands *info)
{
	(void)is_preprocessed;
	for (uint32_t i = 0; i < info->sequence_count; i++)
		dispatch_at(commands, &(struct gt_vk_address_info){
					      .address = info->address +
							 i * sizeof(VkDispatchIndirectCommand)});
}

/* A module's identifier is its handle, so it must be alive. */
static VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
				 const VkComputePipelineCreateInfo *asked,
				 const VkAllocationCallbacks *allocator, VkPipeline *made)
{
	VkComputePipelineCreateInfo info = *asked;
	const struct gt_vk_module_identifier *identifier = info.stage.pNext;

	if (identifier) {
		memcpy(&info.stage.module, identifier->bytes, sizeof(uint64_t));
		info.stage.pNext = NULL;
	}
	return BELOW(vkCreateComputePipelines)(device, cache, count, identifier ? &info : asked,
					       allocator, made);
}

/* A shader object is a pipeline, and its binary is that pipeline's handle. */
static VkResult create_shaders(VkDevice device, uint32_t count,
			       const struct gt_vk_shader_info *info,
			       const VkAllocationCallbacks *allocator, VkPipeline *made)
{
	VkShaderModuleCreateInfo module =
		INFO(SHADER_MODULE_CREATE_INFO, .pCode = info->code, .codeSize = info->code_size);
	VkPipelineLayoutCreateInfo layout =
		INFO(PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = info->layout_count,
		     .pSetLayouts = info->layouts, .pushConstantRangeCount = info->range_count,
		     .pPushConstantRanges = info->ranges);
	VkComputePipelineCreateInfo pipeline =
		INFO(COMPUTE_PIPELINE_CREATE_INFO,
		     .stage = INFO(PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = info->stage,
				   .pName = info->entry, .pSpecializationInfo = info->constants));

	if (info->code_type != GT_VK_SHADER_CODE_IS_SPIRV) {
		memcpy(made, info->code, sizeof(uint64_t));
		return VK_SUCCESS;
	}
	BELOW(vkCreateShaderModule)(device, &module, allocator, &pipeline.stage.module);
	BELOW(vkCreatePipelineLayout)(device, &layout, allocator, &pipeline.layout);
	return BELOW(vkCreateComputePipelines)(device, NULL, count, &pipeline, allocator, made);
}

static void bind_shaders(VkCommandBuffer commands, uint32_t count, const void *stages,
			 const VkPipeline *shaders)
{
	(void)stages;
	BELOW(vkCmdBindPipeline)(commands, VK_PIPELINE_BIND_POINT_COMPUTE, shaders[count - 1]);
}

static void bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
	if (point <= VK_PIPELINE_BIND_POINT_COMPUTE)
		BELOW(vkCmdBindPipeline)(commands, point, pipeline);
}

static VkResult create_ray_pipelines(VkDevice device, uint64_t deferred, VkPipelineCache cache,
				     uint32_t count, const void *infos, const void *allocator,
				     uint64_t *made)
{
	(void)device, (void)cache, (void)count, (void)infos, (void)allocator;
	*made = ++last_handle;
	return deferred ? VK_OPERATION_DEFERRED_KHR : VK_SUCCESS;
}

static VkResult create_function(VkDevice device, const void *info, const void *allocator,
				uint64_t *made)
{
	(void)device, (void)info, (void)allocator;
	*made = ++last_handle;
	return VK_SUCCESS;
}

static VkResult do_nothing(void)
{
	return VK_SUCCESS;
}

#define IDLE(name, ...) OWN(vk##name, do_nothing),

const struct function newer_functions[] = {
	OWN(vkCreateBuffer, create_buffer),
	OWN(vkGetBufferDeviceAddress, get_address),
	OWN(vkCmdDispatchIndirect2KHR, dispatch_at),
	OWN(vkCmdExecuteGeneratedCommandsEXT, execute_generated),
	OWN(vkCreateComputePipelines, create_pipelines),
	OWN(vkCreateShadersEXT, create_shaders),
	OWN(vkCmdBindShadersEXT, bind_shaders),
	OWN(vkCmdBindPipeline, bind_pipeline),
	OWN(vkCreateRayTracingPipelinesKHR, create_ray_pipelines),
	OWN(vkCreateCuFunctionNVX, create_function),
	OWN(vkCreateCudaFunctionNV, create_function),
	OWN(vkSetDebugUtilsObjectNameEXT, do_nothing),
	OWN(vkCmdTraceRaysKHR, do_nothing),
	OWN(vkCmdTraceRaysIndirectKHR, do_nothing),
	OWN(vkCmdTraceRaysIndirect2KHR, do_nothing),
	OWN(vkCmdBuildAccelerationStructuresKHR, do_nothing),
	OWN(vkCmdCuLaunchKernelNVX, do_nothing),
	OWN(vkCmdCudaLaunchKernelNV, do_nothing),
	OWN(vkCmdDispatchGraphAMDX, do_nothing),
	GT_VULKAN_OTHER_WORK(IDLE){0},
};
