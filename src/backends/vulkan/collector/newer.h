/*
 * The parts of Vulkan that some headers we build with lack, under names of our own. A structure
 * that we do not read is a `const void *`, and one that we do ends with the last member we need.
 */
#ifndef GT_BACKENDS_VULKAN_COLLECTOR_NEWER_H
#define GT_BACKENDS_VULKAN_COLLECTOR_NEWER_H

#include <vulkan/vulkan_core.h>

#define GT_VK_MODULE_IDENTIFIER_INFO ((VkStructureType)1000462002)
#define GT_VK_USAGE_FLAGS_2 ((VkStructureType)1000470006)
#define GT_VK_OBJECT_CUDA_FUNCTION ((VkObjectType)1000307001)
#define GT_VK_OBJECT_SHADER ((VkObjectType)1000482000)
#define GT_VK_BIND_POINT_EXECUTION_GRAPH ((VkPipelineBindPoint)1000134000)
#define GT_VK_SHADER_CODE_IS_SPIRV 1
/* Where VkTraceRaysIndirectCommand2KHR has the width, the height and the depth. */
#define GT_VK_RAY_SIZES_OFFSET 88

/* VkPipelineShaderStageModuleIdentifierCreateInfoEXT */
struct gt_vk_module_identifier {
	VkBaseInStructure head;
	uint32_t size;
	const uint8_t *bytes;
};

/* VkBufferUsageFlags2CreateInfo, which overrides a buffer's usage. */
struct gt_vk_usage_flags {
	VkBaseInStructure head;
	uint64_t usage;
};

/* VkShaderCreateInfoEXT */
struct gt_vk_shader_info {
	VkBaseInStructure head;
	VkFlags flags, stage, next_stage, code_type;
	size_t code_size;
	const void *code;
	const char *entry;
	uint32_t layout_count;
	const void *layouts;
	uint32_t range_count;
	const void *ranges;
	const VkSpecializationInfo *constants;
};

/* VkDispatchIndirect2InfoKHR and VkConditionalRenderingBeginInfo2EXT. Only the latter has `flags`.
 */
struct gt_vk_address_info {
	VkBaseInStructure head;
	VkDeviceAddress address;
	VkDeviceSize size;
	VkFlags address_flags, flags;
};

/* VkPushConstantsInfo */
struct gt_vk_push_info {
	VkBaseInStructure head;
	VkPipelineLayout layout;
	VkShaderStageFlags stages;
	uint32_t offset, size;
	const void *values;
};

/* VkGeneratedCommandsInfoEXT */
struct gt_vk_generated_info {
	VkBaseInStructure head;
	VkShaderStageFlags stages;
	uint64_t execution_set; /* with one, the device chooses the shaders too */
};

/* clang-format off */
/* The result, the name without "vk", and the parameters. */
#define GT_VULKAN_NEWER_FUNCTIONS(EACH) \
	EACH(void, CmdBeginConditionalRendering2EXT, VkCommandBuffer, const struct gt_vk_address_info *) \
	EACH(void, CmdBindShadersEXT, VkCommandBuffer, uint32_t, const VkShaderStageFlagBits *, \
	     const uint64_t *) \
	EACH(void, CmdCudaLaunchKernelNV, VkCommandBuffer, const VkCuLaunchInfoNVX *) \
	EACH(void, CmdDispatchGraphAMDX, VkCommandBuffer, uint64_t, uint64_t, const void *) \
	EACH(void, CmdDispatchGraphIndirectAMDX, VkCommandBuffer, uint64_t, uint64_t, const void *) \
	EACH(void, CmdDispatchGraphIndirectCountAMDX, VkCommandBuffer, uint64_t, uint64_t, uint64_t) \
	EACH(void, CmdDispatchIndirect2, VkCommandBuffer, const struct gt_vk_address_info *) \
	EACH(void, CmdEndRendering2, VkCommandBuffer, const void *) \
	EACH(void, CmdExecuteGeneratedCommandsEXT, VkCommandBuffer, VkBool32, \
	     const struct gt_vk_generated_info *) \
	EACH(void, CmdPushConstants2, VkCommandBuffer, const struct gt_vk_push_info *) \
	EACH(void, CmdTraceRaysIndirect2KHR, VkCommandBuffer, VkDeviceAddress) \
	EACH(VkResult, CreateCudaFunctionNV, VkDevice, const VkCuFunctionCreateInfoNVX *, \
	     const VkAllocationCallbacks *, VkCuFunctionNVX *) \
	EACH(VkResult, CreateShadersEXT, VkDevice, uint32_t, const struct gt_vk_shader_info *, \
	     const VkAllocationCallbacks *, uint64_t *) \
	EACH(void, DestroyCudaFunctionNV, VkDevice, VkCuFunctionNVX, const VkAllocationCallbacks *) \
	EACH(void, DestroyShaderEXT, VkDevice, uint64_t, const VkAllocationCallbacks *)

/*
 * Work of which we know only the kind: the function, the name of its row, its parameters after the
 * command buffer, and their names. With no row it cannot be timed, since a video queue can neither
 * copy a query's result nor reset one while it codes.
 */
#define GT_VULKAN_OTHER_WORK(EACH) \
	EACH(CmdBuildAccelerationStructureNV, "build acceleration structure", \
	     (const void *a, uint64_t b, uint64_t c, VkBool32 d, uint64_t e, uint64_t f, uint64_t g, \
	      uint64_t h), a, b, c, d, e, f, g, h) \
	EACH(CmdBuildClusterAccelerationStructureIndirectNV, "build cluster acceleration structures", \
	     (const void *a), a) \
	EACH(CmdBuildPartitionedAccelerationStructuresNV, "build partitioned acceleration structure", \
	     (const void *a), a) \
	EACH(CmdBuildMicromapsEXT, "build micromaps", (uint32_t a, const void *b), a, b) \
	EACH(CmdConvertCooperativeVectorMatrixNV, "convert matrices", (uint32_t a, const void *b), a, b) \
	EACH(CmdCopyAccelerationStructureKHR, "copy acceleration structure", (const void *a), a) \
	EACH(CmdCopyAccelerationStructureNV, "copy acceleration structure", \
	     (uint64_t a, uint64_t b, uint32_t c), a, b, c) \
	EACH(CmdCopyAccelerationStructureToMemoryKHR, "serialise acceleration structure", \
	     (const void *a), a) \
	EACH(CmdCopyMemoryToAccelerationStructureKHR, "deserialise acceleration structure", \
	     (const void *a), a) \
	EACH(CmdCopyMemoryToMicromapEXT, "deserialise micromap", (const void *a), a) \
	EACH(CmdCopyMicromapEXT, "copy micromap", (const void *a), a) \
	EACH(CmdCopyMicromapToMemoryEXT, "serialise micromap", (const void *a), a) \
	EACH(CmdDecompressMemoryEXT, "decompress memory", (const void *a), a) \
	EACH(CmdDecompressMemoryIndirectCountEXT, "decompress memory", \
	     (uint64_t a, uint64_t b, uint64_t c, uint32_t d, uint32_t e), a, b, c, d, e) \
	EACH(CmdDecompressMemoryIndirectCountNV, "decompress memory", \
	     (uint64_t a, uint64_t b, uint32_t c), a, b, c) \
	EACH(CmdDecompressMemoryNV, "decompress memory", (uint32_t a, const void *b), a, b) \
	EACH(CmdDispatchDataGraphARM, "data graph", (uint64_t a, const void *b), a, b) \
	EACH(CmdOpticalFlowExecuteNV, "optical flow", (uint64_t a, const void *b), a, b) \
	EACH(CmdPreprocessGeneratedCommandsEXT, "preprocess generated commands", \
	     (const void *a, VkCommandBuffer b), a, b) \
	EACH(CmdPreprocessGeneratedCommandsNV, "preprocess generated commands", (const void *a), a) \
	EACH(CmdDecodeVideoKHR, NULL, (const void *a), a) \
	EACH(CmdEncodeVideoKHR, NULL, (const void *a), a)
/* clang-format on */

#define GT_VK_UNWRAP(...) __VA_ARGS__
#define GT_VULKAN_NEWER_MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
#define GT_VULKAN_OTHER_MEMBER(name, row, parameters, ...)                                         \
	void (*name)(VkCommandBuffer, GT_VK_UNWRAP parameters);

#endif
