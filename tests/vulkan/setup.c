#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "main_1.h"
#include "main_2.h"
#include "script.h"
#include "vadd_1.h"
#include "vadd_2.h"

struct gpu gpu;
static VkPhysicalDevice physical;

void check(VkResult result)
{
	if (result == VK_SUCCESS)
		return;
	fprintf(stderr, "vulkan_script: error %d\n", result);
	exit(3);
}

/* As clvk does: one with no graphics, if there is one. */
static uint32_t choose_family(void)
{
	VkQueueFamilyProperties families[8];
	uint32_t count = 8;

	vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
	for (uint32_t i = 0; i < count; i++)
		if ((families[i].queueFlags & (VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT)) ==
		    VK_QUEUE_COMPUTE_BIT)
			return i;
	return 0;
}

/*
 * `extended` adds addresses and conditional rendering. `clvk=1` has clvk's name and its choice of a
 * queue, and `clvk=2` only the choice.
 * `old` asks for Vulkan 1.0 and no feature. `frozen` has the features in read-only memory.
 */
static void create_device(void)
{
	static const VkPhysicalDeviceFeatures2 frozen = INFO(PHYSICAL_DEVICE_FEATURES_2);
	VkPhysicalDeviceConditionalRenderingFeaturesEXT conditions =
		INFO(PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT, .conditionalRendering = 1);
	VkPhysicalDeviceVulkan13Features newest =
		INFO(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
		     .pNext = settings.extended ? &conditions : NULL, .synchronization2 = 1,
		     .dynamicRendering = 1);
	VkPhysicalDeviceVulkan12Features newer =
		INFO(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &newest, .timelineSemaphore = 1,
		     .bufferDeviceAddress = settings.extended != 0);
	VkPhysicalDeviceFeatures2 features =
		INFO(PHYSICAL_DEVICE_FEATURES_2, .pNext = &newer,
		     .features.pipelineStatisticsQuery = settings.statistics != 0);
	VkApplicationInfo application =
		INFO(APPLICATION_INFO, .pEngineName = settings.clvk == 1 ? "clvk" : NULL,
		     .apiVersion = settings.old ? 0 : VK_API_VERSION_1_3);
	VkInstanceCreateInfo instance = INFO(
		INSTANCE_CREATE_INFO, .pApplicationInfo = &application, .enabledExtensionCount = 1,
		.ppEnabledExtensionNames = (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME});
	VkDeviceQueueCreateInfo queue =
		INFO(DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1});
	VkDeviceCreateInfo device =
		INFO(DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
		     .enabledExtensionCount = settings.extended != 0,
		     .ppEnabledExtensionNames =
			     (const char *[]){VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME},
		     .pNext = settings.old      ? NULL
			      : settings.frozen ? &frozen
						: &features);
	VkCommandPoolCreateInfo pool = INFO(
		COMMAND_POOL_CREATE_INFO, .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT);
	VkPhysicalDevice all[16];
	uint32_t count = 16;

	check(vkCreateInstance(&instance, NULL, &gpu.instance));
	check(vkEnumeratePhysicalDevices(gpu.instance, &count, all));
	check(settings.device < count ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED);
	physical = all[settings.device];
	queue.queueFamilyIndex = pool.queueFamilyIndex = settings.clvk ? choose_family() : 0;
	check(vkCreateDevice(physical, &device, NULL, &gpu.device));
	check(features.features.pipelineStatisticsQuery == (settings.statistics != 0)
		      ? VK_SUCCESS
		      : VK_ERROR_UNKNOWN);
	vkGetDeviceQueue(gpu.device, queue.queueFamilyIndex, 0, &gpu.queue);
	check(vkCreateCommandPool(gpu.device, &pool, NULL, &gpu.pool));
}

/* `flags2` gives the usage in the chain: first, or with 2 after another link. */
static VkDeviceMemory create_buffer(VkBuffer *buffer, VkDeviceSize size, VkBufferUsageFlags usage,
				    VkMemoryPropertyFlags wanted)
{
	const struct gt_vk_usage_flags flags = {{GT_VK_USAGE_FLAGS_2, NULL}, usage};
	const VkExternalMemoryBufferCreateInfo external =
		INFO(EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .pNext = &flags);
	const void *chains[] = {NULL, &flags, &external};
	VkBufferCreateInfo info = INFO(BUFFER_CREATE_INFO, .pNext = chains[settings.flags2],
				       .size = size, .usage = settings.flags2 ? 0 : usage);
	VkMemoryAllocateFlagsInfo addressed =
		INFO(MEMORY_ALLOCATE_FLAGS_INFO, .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT);
	VkPhysicalDeviceMemoryProperties types;
	VkMemoryRequirements needs;
	VkDeviceMemory memory;

	check(vkCreateBuffer(gpu.device, &info, NULL, buffer));
	vkGetBufferMemoryRequirements(gpu.device, *buffer, &needs);
	vkGetPhysicalDeviceMemoryProperties(physical, &types);

	VkMemoryAllocateInfo allocation =
		INFO(MEMORY_ALLOCATE_INFO, .pNext = settings.extended ? &addressed : NULL,
		     .allocationSize = needs.size);
	uint32_t *type = &allocation.memoryTypeIndex;

	while (!(needs.memoryTypeBits >> *type & 1) ||
	       (types.memoryTypes[*type].propertyFlags & wanted) != wanted)
		check(++*type < types.memoryTypeCount ? VK_SUCCESS : VK_ERROR_OUT_OF_DEVICE_MEMORY);
	check(vkAllocateMemory(gpu.device, &allocation, NULL, &memory));
	check(vkBindBufferMemory(gpu.device, *buffer, memory, 0));
	return memory;
}

/* `local` puts the data in the device's own memory, where the host cannot see it. */
static void create_data(void)
{
	const VkMemoryPropertyFlags mapped =
		VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
	const VkBufferUsageFlags extended = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
					    VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT;

	settings.room = settings.items > settings.room ? settings.items : settings.room;
	gpu.data_memory = create_buffer(
		&gpu.data, 3 * settings.room * sizeof(float), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
		settings.local ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT : mapped);
	gpu.sizes_memory = create_buffer(&gpu.sizes, 128,
					 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
						 VK_BUFFER_USAGE_TRANSFER_DST_BIT |
						 (settings.extended ? extended : 0),
					 0);
	if (!settings.local)
		check(vkMapMemory(gpu.device, gpu.data_memory, 0, VK_WHOLE_SIZE, 0,
				  (void **)&gpu.values));
	for (long i = 0; gpu.values && i < 3 * settings.room; i++)
		gpu.values[i] = i < settings.room ? 1 : 0;
}

static void create_set(void)
{
	const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
	VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
	VkDescriptorSetLayoutCreateInfo set_layout =
		INFO(DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding);
	VkDescriptorPoolSize size = {type, 1};
	VkDescriptorPoolCreateInfo pool = INFO(DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
					       .poolSizeCount = 1, .pPoolSizes = &size);
	VkPushConstantRange pushed = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
	VkPipelineLayoutCreateInfo layout = INFO(
		PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &gpu.set_layout,
		.pushConstantRangeCount = 1, .pPushConstantRanges = &pushed);

	check(vkCreateDescriptorSetLayout(gpu.device, &set_layout, NULL, &gpu.set_layout));
	check(vkCreateDescriptorPool(gpu.device, &pool, NULL, &gpu.set_pool));
	check(vkCreatePipelineLayout(gpu.device, &layout, NULL, &gpu.layout));

	VkDescriptorSetAllocateInfo set =
		INFO(DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = gpu.set_pool,
		     .descriptorSetCount = 1, .pSetLayouts = &gpu.set_layout);

	check(vkAllocateDescriptorSets(gpu.device, &set, &gpu.set));

	VkDescriptorBufferInfo whole = {gpu.data, 0, VK_WHOLE_SIZE};
	VkWriteDescriptorSet write =
		INFO(WRITE_DESCRIPTOR_SET, .dstSet = gpu.set, .descriptorCount = 1,
		     .descriptorType = type, .pBufferInfo = &whole);

	vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
}

/* `entry=0` has the entry point "main", and `other` has other code under the same name. */
VkShaderModuleCreateInfo chosen_code(void)
{
#define CODE(words) INFO(SHADER_MODULE_CREATE_INFO, .pCode = (words), .codeSize = sizeof(words))
	const VkShaderModuleCreateInfo all[2][2] = {{CODE(main_1), CODE(main_2)},
						    {CODE(vadd_1), CODE(vadd_2)}};

	return all[settings.entry][settings.other];
}

const VkSpecializationInfo *chosen_constants(void)
{
	static const VkSpecializationMapEntry entries[] = {{7, 0, 4}, {8, 4, 4}};
	static uint32_t values[2];
	static const VkSpecializationInfo constants = {2, entries, sizeof(values), values};

	values[0] = (uint32_t)settings.group;
	values[1] = (uint32_t)settings.scale;
	return &constants;
}

void give_name(VkObjectType type, uint64_t handle, const char *name)
{
	VkDebugUtilsObjectNameInfoEXT info =
		INFO(DEBUG_UTILS_OBJECT_NAME_INFO_EXT, .objectType = type, .objectHandle = handle,
		     .pObjectName = name);

	check(EXTENSION(vkSetDebugUtilsObjectNameEXT)(gpu.device, &info));
}

/* `named` gives the pipeline a name. `identifier` makes it with no module, for the stand-in. */
static void create_pipeline(void)
{
	VkShaderModuleCreateInfo code = chosen_code();
	VkShaderModule module;
	const struct gt_vk_module_identifier identifier = {
		{GT_VK_MODULE_IDENTIFIER_INFO, NULL}, sizeof(uint64_t), (const uint8_t *)&module};

	check(vkCreateShaderModule(gpu.device, &code, NULL, &module));

	VkComputePipelineCreateInfo pipeline =
		INFO(COMPUTE_PIPELINE_CREATE_INFO, .layout = gpu.layout,
		     .stage = INFO(PIPELINE_SHADER_STAGE_CREATE_INFO,
				   .pNext = settings.identifier ? &identifier : NULL,
				   .stage = VK_SHADER_STAGE_COMPUTE_BIT,
				   .module = settings.identifier ? NULL : module,
				   .pName = settings.entry ? "vadd" : "main",
				   .pSpecializationInfo = chosen_constants()));

	vkDestroyPipeline(gpu.device, gpu.pipeline, NULL);
	check(vkCreateComputePipelines(gpu.device, NULL, 1, &pipeline, NULL, &gpu.pipeline));
	if (!settings.identifier)
		vkDestroyShaderModule(gpu.device, module, NULL);
	if (settings.named)
		give_name(VK_OBJECT_TYPE_PIPELINE, (uint64_t)gpu.pipeline, "my pipeline");
}

void start(void)
{
	static struct settings built_for;

	if (!gpu.device) {
		create_device();
		create_data();
		create_set();
	}
	if (!gpu.pipeline || built_for.group != settings.group ||
	    built_for.entry != settings.entry || built_for.named != settings.named ||
	    built_for.other != settings.other || built_for.scale != settings.scale)
		create_pipeline();
	built_for = settings;
}

void destroy(long unused)
{
	(void)unused;
	check(vkDeviceWaitIdle(gpu.device));
	vkDestroySemaphore(gpu.device, gpu.semaphore, NULL);
	vkDestroyPipeline(gpu.device, gpu.pipeline, NULL);
	vkDestroyPipelineLayout(gpu.device, gpu.layout, NULL);
	vkDestroyDescriptorPool(gpu.device, gpu.set_pool, NULL);
	vkDestroyDescriptorSetLayout(gpu.device, gpu.set_layout, NULL);
	vkDestroyBuffer(gpu.device, gpu.data, NULL);
	vkDestroyBuffer(gpu.device, gpu.sizes, NULL);
	vkFreeMemory(gpu.device, gpu.data_memory, NULL);
	vkFreeMemory(gpu.device, gpu.sizes_memory, NULL);
	vkDestroyCommandPool(gpu.device, gpu.pool, NULL);
	vkDestroyDevice(gpu.device, NULL);
	vkDestroyInstance(gpu.instance, NULL);
	gpu = (struct gpu){0};
}
