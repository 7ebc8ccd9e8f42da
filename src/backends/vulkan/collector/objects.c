/* Shaders, pipelines and render passes: their names and sizes. */
#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/collector/layer.h"
#include "backends/vulkan/spirv.h"
#include "base/shared/clock.h"
#include "guest/trace.h"

/* VkBufferUsageFlags2CreateInfo, which overrides a buffer's usage and which old headers lack. */
#define USAGE_FLAGS_2 ((VkStructureType)1000470006)

static void forget(const struct gt_vk_device *device, VkObjectType type, uint64_t handle)
{
	struct gt_vk_object *object = gt_vk_find(type, device, handle);

	if (!object)
		return;
	free(object->declarations);
	gt_vk_remove(object);
}

static struct gt_vk_object *remember(const struct gt_vk_device *device, VkObjectType type,
				     uint64_t handle)
{
	forget(device, type, handle);
	return gt_vk_add(type, device, handle, sizeof(struct gt_vk_object));
}

static struct gt_spirv code_of(const VkShaderModuleCreateInfo *info)
{
	return (struct gt_spirv){info->pCode, info->codeSize / sizeof(*info->pCode)};
}

static VkResult create_module(VkDevice handle, const VkShaderModuleCreateInfo *info,
			      const VkAllocationCallbacks *allocator, VkShaderModule *made)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);
	VkResult result = device->next.CreateShaderModule(handle, info, allocator, made);
	size_t count = result ? 0 : gt_spirv_declarations(code_of(info));
	struct gt_vk_object *module =
		count ? remember(device, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)*made) : NULL;

	if (!module)
		return result;
	module->hash = gt_spirv_hash(code_of(info));
	module->declarations = malloc(count * sizeof(*info->pCode));
	if (module->declarations) {
		memcpy(module->declarations, info->pCode, count * sizeof(*info->pCode));
		module->declaration_count = count;
	}
	return result;
}

static void destroy_module(VkDevice handle, VkShaderModule module,
			   const VkAllocationCallbacks *allocator)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);

	forget(device, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)module);
	device->next.DestroyShaderModule(handle, module, allocator);
}

static void specialise(const void *context, uint32_t constant, uint32_t *value)
{
	const VkSpecializationInfo *info = context;

	for (uint32_t i = 0; info && i < info->mapEntryCount; i++) {
		const VkSpecializationMapEntry *entry = &info->pMapEntries[i];

		if (entry->constantID == constant && entry->size == sizeof(*value) &&
		    entry->offset + sizeof(*value) <= info->dataSize)
			memcpy(value, (const char *)info->pData + entry->offset, sizeof(*value));
	}
}

static void describe_pipeline(const struct gt_vk_device *device, struct gt_vk_object *pipeline,
			      const VkPipelineShaderStageCreateInfo *stage)
{
	const struct gt_vk_object *module =
		gt_vk_find(VK_OBJECT_TYPE_SHADER_MODULE, device, (uint64_t)stage->module);
	const VkShaderModuleCreateInfo *in_line =
		gt_vk_chained(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
	struct gt_spirv code = {0};

	if (module) {
		code = (struct gt_spirv){module->declarations, module->declaration_count};
		pipeline->hash = module->hash;
	} else if (in_line) {
		code = code_of(in_line);
		pipeline->hash = gt_spirv_hash(code);
	}
	if (!gt_spirv_group_size(code, stage->pName, specialise, stage->pSpecializationInfo,
				 pipeline->group_size))
		memset(pipeline->group_size, 0, sizeof(pipeline->group_size));
	/* Compilers of GLSL call every entry point "main". */
	if (strcmp(stage->pName, "main") != 0)
		pipeline->own_name = gt_vk_keep_name(stage->pName);
	else if (module)
		pipeline->own_name = module->given_name;
}

static VkResult create_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
				 const VkComputePipelineCreateInfo *infos,
				 const VkAllocationCallbacks *allocator, VkPipeline *made)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);
	int64_t start_ns = gt_real_now_ns();
	VkResult result =
		device->next.CreateComputePipelines(handle, cache, count, infos, allocator, made);

	gt_trace_call(GT_SPAN_CALL, "vkCreateComputePipelines", start_ns, 0);
	for (uint32_t i = 0; i < count; i++) {
		struct gt_vk_object *pipeline =
			made[i] ? remember(device, VK_OBJECT_TYPE_PIPELINE, (uint64_t)made[i])
				: NULL;

		if (pipeline)
			describe_pipeline(device, pipeline, &infos[i].stage);
	}
	return result;
}

static void destroy_pipeline(VkDevice handle, VkPipeline pipeline,
			     const VkAllocationCallbacks *allocator)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);

	forget(device, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline);
	device->next.DestroyPipeline(handle, pipeline, allocator);
}

static VkResult made_pass(const struct gt_vk_device *device, VkResult result,
			  const VkRenderPass *made, uint32_t subpass_count)
{
	struct gt_vk_object *pass =
		result ? NULL : remember(device, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)*made);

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

	forget(device, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)pass);
	device->next.DestroyRenderPass(handle, pass, allocator);
}

static void give_name(struct gt_vk_device *device, VkObjectType type, uint64_t handle,
		      const char *name)
{
	bool is_kept = type == VK_OBJECT_TYPE_PIPELINE || type == VK_OBJECT_TYPE_SHADER_MODULE ||
		       type == VK_OBJECT_TYPE_RENDER_PASS;
	struct gt_vk_object *object = is_kept ? gt_vk_find(type, device, handle) : NULL;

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

/* The size of an indirect dispatch is copied out of the program's buffer. */
static VkResult create_buffer(VkDevice handle, const VkBufferCreateInfo *asked,
			      const VkAllocationCallbacks *allocator, VkBuffer *made)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);
	VkBufferCreateInfo info = *asked;
	bool is_indirect = (info.usage & VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT) &&
			   !gt_vk_chained(info.pNext, USAGE_FLAGS_2);

	if (is_indirect)
		info.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;

	VkResult result = device->next.CreateBuffer(handle, &info, allocator, made);

	if (!result && is_indirect)
		remember(device, VK_OBJECT_TYPE_BUFFER, (uint64_t)*made);
	return result;
}

static void destroy_buffer(VkDevice handle, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);

	forget(device, VK_OBJECT_TYPE_BUFFER, (uint64_t)buffer);
	device->next.DestroyBuffer(handle, buffer, allocator);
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
	GT_HOOK(CreateShaderModule, create_module),
	GT_HOOK(DestroyShaderModule, destroy_module),
	GT_HOOK(CreateComputePipelines, create_pipelines),
	GT_HOOK(DestroyPipeline, destroy_pipeline),
	GT_HOOK(CreateRenderPass, create_pass),
	GT_HOOK(CreateRenderPass2, create_pass2),
	GT_HOOK(DestroyRenderPass, destroy_pass),
	GT_HOOK(SetDebugUtilsObjectNameEXT, set_name),
	GT_HOOK(DebugMarkerSetObjectNameEXT, set_marker_name),
	GT_HOOK(CreateBuffer, create_buffer),
	GT_HOOK(DestroyBuffer, destroy_buffer),
	GT_HOOK(CreateQueryPool, create_query_pool),
	{0},
};
