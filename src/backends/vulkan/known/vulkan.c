/* SPIR-V, which the build compiles from kernels.comp. */
#include <string.h>

#include "backends/known/known.h"
#include "backends/vulkan/identity.h"
#include "base/text.h"

#define MOST_FOUND 64
#define SPIRV_HEADER_WORDS 5
#define SPIRV_ENTRY_POINT 15
/* The entry point's name starts at this word of its instruction, and "main" takes two. */
#define NAME_AT 3
#define OLD_NAME_WORDS 2

#define PATTERNS(X) X(empty) X(read) X(stream) X(write) X(banks) X(chain) X(fma32) X(fma64)
#define EMBED(name) GT_KNOWN_EMBED(spirv_##name, GT_KNOWN_BUILT #name ".spv");
PATTERNS(EMBED)

static const struct {
	const char *pattern, *start, *end;
} modules[] = {
#define MODULE(name) {#name, spirv_##name, spirv_##name##_end},
	PATTERNS(MODULE)};

/* clang-format off */
#define FUNCTIONS(X) \
	X(GetInstanceProcAddr) X(CreateInstance) X(CreateDevice) X(GetDeviceQueue) X(CreateBuffer) \
	X(GetBufferMemoryRequirements) X(AllocateMemory) X(BindBufferMemory) X(CreateShaderModule) \
	X(CreateDescriptorSetLayout) X(CreatePipelineLayout) X(CreateComputePipelines) \
	X(CreateDescriptorPool) X(AllocateDescriptorSets) X(UpdateDescriptorSets) \
	X(CreateCommandPool) X(AllocateCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer) \
	X(CmdFillBuffer) X(CmdPipelineBarrier) X(CmdBindPipeline) X(CmdBindDescriptorSets) \
	X(CmdPushConstants) X(CmdDispatch) X(QueueSubmit) X(QueueWaitIdle)
/* clang-format on */

static struct {
	FUNCTIONS(GT_VULKAN_MEMBER)
	struct gt_vulkan_api api;
	struct gt_vulkan_identity identity;
	VkPhysicalDevice physical;
	VkPhysicalDeviceFeatures features;
	VkDevice device;
	VkQueue queue;
	VkBuffer buffer;
	VkDescriptorSet set;
	VkPipelineLayout layout;
	VkCommandBuffer commands;
} vk;

#define INFO(type, name, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__})

static int check(VkResult result, const char *doing)
{
	return result < 0 ? gt_fail("cannot %s: Vulkan error %d", doing, result) : 0;
}

static int open_device(const struct gt_known_job *job)
{
	static const char *const libraries[] = {"libvulkan.so.1", NULL};
	static const char *const extension = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
#define SYMBOL(name) {"vk" #name, &vk.name},
	static const struct gt_symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
	VkPhysicalDevice devices[MOST_FOUND];
	uint32_t count = MOST_FOUND;
	VkInstance instance;

	if (gt_known_link(libraries, symbols) ||
	    check(vk.CreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO,
					 .enabledExtensionCount = 1,
					 .ppEnabledExtensionNames = &extension),
				    NULL, &instance),
		  "start"))
		return -1;
	gt_vulkan_api_load(&vk.api, instance, vk.GetInstanceProcAddr);
	if (check(vk.api.EnumeratePhysicalDevices(instance, &count, devices), "list the devices"))
		return -1;
	for (uint32_t i = 0; i < count; i++) {
		vk.physical = devices[i];
		gt_vulkan_identify(&vk.identity, &vk.api, vk.physical);
		free(vk.identity.counters);
		if (!*job->device || gt_same(vk.identity.key, job->device))
			return 0;
	}
	return gt_fail("no driver has the device");
}

/* The family that has the counters, if it can compute, and else the first that can. */
static uint32_t choose_family(void)
{
	VkQueueFamilyProperties families[MOST_FOUND];
	uint32_t count = MOST_FOUND, chosen = 0;

	vk.api.GetPhysicalDeviceQueueFamilyProperties(vk.physical, &count, families);
	for (uint32_t i = count; i--;) {
		if (!(families[i].queueFlags & VK_QUEUE_COMPUTE_BIT))
			continue;
		chosen = i;
		if (vk.identity.counter_count && i == vk.identity.counting_family)
			break;
	}
	return chosen;
}

static int make_device(void)
{
	uint32_t family = choose_family();
	VkCommandPool pool;

	vk.api.GetPhysicalDeviceFeatures(vk.physical, &vk.features);
	vk.features = (VkPhysicalDeviceFeatures){.shaderFloat64 = vk.features.shaderFloat64};
	if (check(vk.CreateDevice(
			  vk.physical,
			  INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
			       .pQueueCreateInfos =
				       INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO,
					    .queueFamilyIndex = family, .queueCount = 1,
					    .pQueuePriorities = &(float){1}),
			       .pEnabledFeatures = &vk.features),
			  NULL, &vk.device),
		  "open the device"))
		return -1;
	vk.GetDeviceQueue(vk.device, family, 0, &vk.queue);
	return check(vk.CreateCommandPool(
			     vk.device,
			     INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO,
				  .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
				  .queueFamilyIndex = family),
			     NULL, &pool),
		     "make a command pool") ||
	       check(vk.AllocateCommandBuffers(vk.device,
					       INFO(VkCommandBufferAllocateInfo,
						    COMMAND_BUFFER_ALLOCATE_INFO,
						    .commandPool = pool, .commandBufferCount = 1),
					       &vk.commands),
		     "make a command buffer");
}

static int make_buffer(size_t bytes)
{
	VkPhysicalDeviceMemoryProperties kinds;
	VkMemoryRequirements needs;
	VkDeviceMemory memory;
	uint32_t kind = 0;

	if (bytes > vk.identity.properties.limits.maxStorageBufferRange)
		return gt_fail("the device has no buffers of %zu bytes", bytes);
	if (check(vk.CreateBuffer(vk.device,
				  INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = bytes,
				       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
						VK_BUFFER_USAGE_TRANSFER_DST_BIT),
				  NULL, &vk.buffer),
		  "make the buffer"))
		return -1;
	vk.GetBufferMemoryRequirements(vk.device, vk.buffer, &needs);
	vk.api.GetPhysicalDeviceMemoryProperties(vk.physical, &kinds);
	for (uint32_t i = kinds.memoryTypeCount; i--;)
		if (needs.memoryTypeBits >> i & 1 &&
		    kinds.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)
			kind = i;
	return check(vk.AllocateMemory(vk.device,
				       INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO,
					    .allocationSize = needs.size, .memoryTypeIndex = kind),
				       NULL, &memory),
		     "allocate the buffer") ||
	       check(vk.BindBufferMemory(vk.device, vk.buffer, memory, 0), "bind the buffer");
}

static int make_layout(void)
{
	const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
	const VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT,
						      NULL};
	const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
					   sizeof(struct gt_known_arguments)};
	VkDescriptorSetLayout layout;
	VkDescriptorPool pool;

	if (vk.CreateDescriptorSetLayout(vk.device,
					 INFO(VkDescriptorSetLayoutCreateInfo,
					      DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
					      .pBindings = &binding),
					 NULL, &layout) ||
	    vk.CreatePipelineLayout(vk.device,
				    INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
					 .setLayoutCount = 1, .pSetLayouts = &layout,
					 .pushConstantRangeCount = 1,
					 .pPushConstantRanges = &range),
				    NULL, &vk.layout) ||
	    vk.CreateDescriptorPool(vk.device,
				    INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
					 .maxSets = 1, .poolSizeCount = 1,
					 .pPoolSizes = &(VkDescriptorPoolSize){type, 1}),
				    NULL, &pool) ||
	    vk.AllocateDescriptorSets(vk.device,
				      INFO(VkDescriptorSetAllocateInfo,
					   DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool,
					   .descriptorSetCount = 1, .pSetLayouts = &layout),
				      &vk.set))
		return gt_fail("cannot describe the buffer to the kernels");
	vk.UpdateDescriptorSets(
		vk.device, 1,
		INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = vk.set,
		     .descriptorCount = 1, .descriptorType = type,
		     .pBufferInfo = &(VkDescriptorBufferInfo){vk.buffer, 0, VK_WHOLE_SIZE}),
		0, NULL);
	return 0;
}

/* The module with its entry point renamed, since that is the name that the collector finds. */
static struct gt_text named_module(const struct gt_known_kernel *kernel)
{
	struct gt_text code = {0};
	uint32_t name[16] = {0},
		 name_words = (uint32_t)strnlen(kernel->name, sizeof(name) - 1) / 4 + 1;

	memcpy(name, kernel->name, strnlen(kernel->name, sizeof(name) - 1));
	for (size_t i = 0; i < GT_COUNT(modules); i++) {
		const uint32_t *word =
			(const uint32_t *)(const void *)modules[i].start + SPIRV_HEADER_WORDS;

		if (!gt_same(modules[i].pattern, kernel->pattern))
			continue;
		while ((*word & 0xffff) != SPIRV_ENTRY_POINT)
			word += *word >> 16;

		uint32_t head = *word + ((name_words - OLD_NAME_WORDS) << 16);
		const char *rest = (const char *)(word + NAME_AT + OLD_NAME_WORDS);

		gt_text_append(&code, modules[i].start,
			       (size_t)((const char *)word - modules[i].start));
		gt_text_append(&code, (const char *)&head, sizeof(head));
		gt_text_append(&code, (const char *)(word + 1), (NAME_AT - 1) * sizeof(*word));
		gt_text_append(&code, (const char *)name, name_words * sizeof(*word));
		gt_text_append(&code, rest, (size_t)(modules[i].end - rest));
	}
	return code;
}

static int make_pipeline(struct gt_known_kernel *kernel)
{
	GT_AUTO_TEXT struct gt_text code = named_module(kernel);
	VkPipeline *pipeline = kernel->handle = gt_alloc(1, sizeof(VkPipeline));
	VkComputePipelineCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
		.stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
			  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
			  .pName = kernel->name},
		.layout = vk.layout};

	return check(vk.CreateShaderModule(vk.device,
					   INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO,
						.codeSize = code.length,
						.pCode = (const uint32_t *)(void *)code.data),
					   NULL, &info.stage.module),
		     "load a kernel") ||
	       check(vk.CreateComputePipelines(vk.device, VK_NULL_HANDLE, 1, &info, NULL, pipeline),
		     "compile a kernel");
}

static int begin(void)
{
	return check(
		vk.BeginCommandBuffer(vk.commands,
				      INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
					   .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)),
		"record commands");
}

static int submit(void)
{
	vk.CmdPipelineBarrier(
		vk.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
		0, 1,
		INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
		     .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT),
		0, NULL, 0, NULL);
	return check(vk.EndCommandBuffer(vk.commands), "record commands") ||
	       check(vk.QueueSubmit(vk.queue, 1,
				    INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1,
					 .pCommandBuffers = &vk.commands),
				    VK_NULL_HANDLE),
		     "submit commands") ||
	       check(vk.QueueWaitIdle(vk.queue), "run commands");
}

static int load(struct gt_known_job *job)
{
	if (make_device() || make_buffer(job->bytes) || make_layout())
		return -1;
	GT_EACH(kernel, job->kernels)
		if ((vk.features.shaderFloat64 || !gt_same(kernel->pattern, "fma64")) &&
		    make_pipeline(kernel))
			return -1;
	if (begin())
		return -1;
	vk.CmdFillBuffer(vk.commands, vk.buffer, 0, VK_WHOLE_SIZE, 0);
	return submit();
}

static int launch(const struct gt_known_kernel *kernel)
{
	if (begin())
		return -1;
	vk.CmdBindPipeline(vk.commands, VK_PIPELINE_BIND_POINT_COMPUTE,
			   *(VkPipeline *)kernel->handle);
	vk.CmdBindDescriptorSets(vk.commands, VK_PIPELINE_BIND_POINT_COMPUTE, vk.layout, 0, 1,
				 &vk.set, 0, NULL);
	vk.CmdPushConstants(vk.commands, vk.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
			    sizeof(kernel->arguments), &kernel->arguments);
	vk.CmdDispatch(vk.commands, kernel->items / GT_KNOWN_GROUP, 1, 1);
	return submit();
}

const struct gt_known_api gt_known_vulkan = {
	.name = "Vulkan",
	.backends = (const char *const[]){"vulkan", NULL},
	.open = open_device,
	.load = load,
	.launch = launch,
};
