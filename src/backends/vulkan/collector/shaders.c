/* Shader modules, pipelines, shader objects and CUDA functions: their names, sizes and code. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/collector/objects.h"
#include "backends/vulkan/spirv.h"
#include "base/shared/clock.h"
#include "base/shared/hash_bytes.h"
#include "guest/trace.h"

/* One entry point, however it was given. Without the code, `hash` is of what stands for it. */
struct shader {
	struct gt_spirv code;
	uint32_t hash;
	const char *entry, *module_name;
	const VkSpecializationInfo *constants;
};

static struct gt_spirv spirv_of(const void *bytes, size_t size)
{
	return (struct gt_spirv){bytes, size / sizeof(uint32_t)};
}

static VkResult create_module(VkDevice handle, const VkShaderModuleCreateInfo *info,
			      const VkAllocationCallbacks *allocator, VkShaderModule *made)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);
	VkResult result = device->next.CreateShaderModule(handle, info, allocator, made);
	struct gt_spirv code = spirv_of(info->pCode, info->codeSize);
	struct gt_vk_object *module =
		result ? NULL
		       : gt_vk_remember(device, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)*made);

	if (!module)
		return result;

	size_t count = gt_spirv_declarations(code);

	module->hash = gt_spirv_hash(code);
	if (count && (module->declarations = malloc(count * sizeof(*code.words)))) {
		memcpy(module->declarations, code.words, count * sizeof(*code.words));
		module->declaration_count = count;
	}
	return result;
}

static void destroy_module(VkDevice handle, VkShaderModule module,
			   const VkAllocationCallbacks *allocator)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);

	gt_vk_forget(device, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)module);
	device->next.DestroyShaderModule(handle, module, allocator);
}

/* Its hash is 0 when nothing stands for the code, as in a pipeline that is made from a binary. */
static struct shader shader_of(const struct gt_vk_device *device,
			       const VkPipelineShaderStageCreateInfo *stage)
{
	const struct gt_vk_object *module =
		gt_vk_find(VK_OBJECT_TYPE_SHADER_MODULE, device, (uint64_t)stage->module);
	const VkShaderModuleCreateInfo *in_line =
		gt_vk_chained(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
	const struct gt_vk_module_identifier *identifier =
		gt_vk_chained(stage->pNext, GT_VK_MODULE_IDENTIFIER_INFO);
	const VkDebugUtilsObjectNameInfoEXT *name =
		gt_vk_chained(stage->pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
	struct shader shader = {.entry = stage->pName, .constants = stage->pSpecializationInfo};

	if (module) {
		shader.code = (struct gt_spirv){module->declarations, module->declaration_count};
		shader.hash = module->hash;
		shader.module_name = gt_vk_given_name(module);
	} else if (in_line) {
		shader.code = spirv_of(in_line->pCode, in_line->codeSize);
		shader.hash = gt_spirv_hash(shader.code);
	} else if (identifier && identifier->size) {
		shader.hash = (uint32_t)gt_hash_bytes(0, identifier->bytes, identifier->size);
	}
	if (name && name->pObjectName && *name->pObjectName)
		shader.module_name = gt_vk_keep_name(name->pObjectName);
	return shader;
}

struct sizing {
	const VkSpecializationInfo *constants;
	uint32_t used[3], used_count;
};

static void specialise(void *context, uint32_t constant, uint32_t *value)
{
	struct sizing *sizing = context;
	const VkSpecializationInfo *info = sizing->constants;

	if (sizing->used_count < 3)
		sizing->used[sizing->used_count++] = constant;
	for (uint32_t i = 0; info && i < info->mapEntryCount; i++) {
		const VkSpecializationMapEntry *entry = &info->pMapEntries[i];

		if (entry->constantID == constant && entry->size == sizeof(*value) &&
		    entry->offset + sizeof(*value) <= info->dataSize)
			memcpy(value, (const char *)info->pData + entry->offset, sizeof(*value));
	}
}

/* Constants that give the group size are left to the shape, so a sweep of sizes is one kernel. */
static uint64_t hash_code(const struct shader *shader, const struct sizing *sizing)
{
	const VkSpecializationInfo *info = shader->constants;
	uint64_t in_any_order = 0;

	for (uint32_t i = 0; info && i < info->mapEntryCount; i++) {
		const VkSpecializationMapEntry *entry = &info->pMapEntries[i];
		bool counts = entry->offset + entry->size <= info->dataSize;

		for (uint32_t axis = 0; axis < sizing->used_count; axis++)
			counts &= entry->constantID != sizing->used[axis];
		if (counts)
			in_any_order += gt_hash_bytes(gt_hash_number(0, entry->constantID),
						      (const char *)info->pData + entry->offset,
						      entry->size);
	}
	return gt_hash_number(gt_hash_text(shader->hash, shader->entry), in_any_order);
}

static void describe(struct gt_vk_object *object, const struct shader *shader, const char *stem)
{
	struct sizing sizing = {.constants = shader->constants};
	const char *entry = shader->entry ? shader->entry : "main";
	char name[32];

	if (!gt_spirv_group_size(shader->code, entry, specialise, &sizing, object->group_size)) {
		memset(object->group_size, 0, sizeof(object->group_size));
		sizing.used_count = 0;
	}
	/* Compilers of GLSL call every entry point "main". */
	object->own_name =
		strcmp(entry, "main") != 0 ? gt_vk_keep_name(entry) : shader->module_name;
	if (!shader->hash)
		return;
	object->code = hash_code(shader, &sizing);
	snprintf(name, sizeof(name), "%s_%08x", stem, shader->hash);
	object->last_name = gt_vk_keep_name(name);
}

static struct gt_vk_object *new_pipeline(const struct gt_vk_device *device, VkPipeline made)
{
	return made ? gt_vk_remember(device, VK_OBJECT_TYPE_PIPELINE, (uint64_t)made) : NULL;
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
		struct gt_vk_object *pipeline = new_pipeline(device, made[i]);
		struct shader shader = shader_of(device, &infos[i].stage);

		if (pipeline)
			describe(pipeline, &shader, "main");
	}
	return result;
}

/* It has the name of its first ray generation shader, and the code of all its shaders. */
static void describe_rays(const struct gt_vk_device *device, struct gt_vk_object *pipeline,
			  const VkRayTracingPipelineCreateInfoKHR *info)
{
	const VkPipelineLibraryCreateInfoKHR *libraries = info->pLibraryInfo;
	uint64_t code = 0;

	for (uint32_t i = 0; i < info->stageCount; i++) {
		struct shader shader = shader_of(device, &info->pStages[i]);

		if (info->pStages[i].stage == VK_SHADER_STAGE_RAYGEN_BIT_KHR &&
		    !pipeline->last_name)
			describe(pipeline, &shader, "raygen");
		code = gt_hash_number(code, hash_code(&shader, &(struct sizing){0}));
	}
	for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
		const struct gt_vk_object *library = gt_vk_find(VK_OBJECT_TYPE_PIPELINE, device,
								(uint64_t)libraries->pLibraries[i]);

		if (library && !pipeline->last_name) {
			pipeline->own_name = library->own_name;
			pipeline->last_name = library->last_name;
		}
		code = gt_hash_number(code, library ? library->code : 0);
	}
	pipeline->code = code;
}

static VkResult create_ray_pipelines(VkDevice handle, VkDeferredOperationKHR deferred,
				     VkPipelineCache cache, uint32_t count,
				     const VkRayTracingPipelineCreateInfoKHR *infos,
				     const VkAllocationCallbacks *allocator, VkPipeline *made)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);
	int64_t start_ns = gt_real_now_ns();
	VkResult result = device->next.CreateRayTracingPipelinesKHR(handle, deferred, cache, count,
								    infos, allocator, made);

	gt_trace_call(GT_SPAN_CALL, "vkCreateRayTracingPipelinesKHR", start_ns, 0);
	/* Deferred, they have no handles yet. */
	for (uint32_t i = 0; result != VK_OPERATION_DEFERRED_KHR && i < count; i++) {
		struct gt_vk_object *pipeline = new_pipeline(device, made[i]);

		if (pipeline)
			describe_rays(device, pipeline, &infos[i]);
	}
	return result;
}

static void destroy_pipeline(VkDevice handle, VkPipeline pipeline,
			     const VkAllocationCallbacks *allocator)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);

	gt_vk_forget(device, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline);
	device->next.DestroyPipeline(handle, pipeline, allocator);
}

static VkResult create_shaders(VkDevice handle, uint32_t count,
			       const struct gt_vk_shader_info *infos,
			       const VkAllocationCallbacks *allocator, uint64_t *made)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);
	int64_t start_ns = gt_real_now_ns();
	VkResult result = device->next.CreateShadersEXT(handle, count, infos, allocator, made);

	gt_trace_call(GT_SPAN_CALL, "vkCreateShadersEXT", start_ns, 0);
	for (uint32_t i = 0; i < count; i++) {
		const struct gt_vk_shader_info *info = &infos[i];
		struct gt_vk_object *object =
			made[i] && info->stage == VK_SHADER_STAGE_COMPUTE_BIT
				? gt_vk_remember(device, GT_VK_OBJECT_SHADER, made[i])
				: NULL;
		struct shader shader = {0};

		if (!object)
			continue;
		/* Of a binary, the driver ignores the entry point and the constants. */
		if (info->code_type == GT_VK_SHADER_CODE_IS_SPIRV) {
			shader.code = spirv_of(info->code, info->code_size);
			shader.hash = gt_spirv_hash(shader.code);
			shader.entry = info->entry;
			shader.constants = info->constants;
		} else {
			shader.hash = (uint32_t)gt_hash_bytes(0, info->code, info->code_size);
		}
		describe(object, &shader, "main");
	}
	return result;
}

static void destroy_shader(VkDevice handle, uint64_t shader, const VkAllocationCallbacks *allocator)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);

	gt_vk_forget(device, GT_VK_OBJECT_SHADER, shader);
	device->next.DestroyShaderEXT(handle, shader, allocator);
}

/* The two extensions for CUDA kernels differ only in their names. */
#define DEFINE_CUDA(suffix, type)                                                                  \
	static VkResult create_##suffix(VkDevice handle, const VkCuFunctionCreateInfoNVX *info,    \
					const VkAllocationCallbacks *allocator,                    \
					VkCuFunctionNVX *made)                                     \
	{                                                                                          \
		const struct gt_vk_device *device = gt_vk_device_of(handle);                       \
		VkResult result = device->next.Create##suffix(handle, info, allocator, made);      \
		struct gt_vk_object *function =                                                    \
			result ? NULL : gt_vk_remember(device, type, (uint64_t)*made);             \
                                                                                                   \
		if (function)                                                                      \
			function->own_name = function->last_name = gt_vk_keep_name(info->pName);   \
		return result;                                                                     \
	}                                                                                          \
                                                                                                   \
	static void destroy_##suffix(VkDevice handle, VkCuFunctionNVX function,                    \
				     const VkAllocationCallbacks *allocator)                       \
	{                                                                                          \
		const struct gt_vk_device *device = gt_vk_device_of(handle);                       \
                                                                                                   \
		gt_vk_forget(device, type, (uint64_t)function);                                    \
		device->next.Destroy##suffix(handle, function, allocator);                         \
	}

DEFINE_CUDA(CuFunctionNVX, VK_OBJECT_TYPE_CU_FUNCTION_NVX)
DEFINE_CUDA(CudaFunctionNV, GT_VK_OBJECT_CUDA_FUNCTION)

const struct gt_vk_hook gt_vk_shader_hooks[] = {
	GT_HOOK(CreateShaderModule, create_module),
	GT_HOOK(DestroyShaderModule, destroy_module),
	GT_HOOK(CreateComputePipelines, create_pipelines),
	GT_HOOK(CreateRayTracingPipelinesKHR, create_ray_pipelines),
	GT_HOOK(DestroyPipeline, destroy_pipeline),
	GT_NEWER_HOOK(CreateShadersEXT, create_shaders),
	GT_NEWER_HOOK(DestroyShaderEXT, destroy_shader),
	GT_HOOK(CreateCuFunctionNVX, create_CuFunctionNVX),
	GT_HOOK(DestroyCuFunctionNVX, destroy_CuFunctionNVX),
	GT_NEWER_HOOK(CreateCudaFunctionNV, create_CudaFunctionNV),
	GT_NEWER_HOOK(DestroyCudaFunctionNV, destroy_CudaFunctionNV),
	{0},
};
