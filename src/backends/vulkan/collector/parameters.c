/* The program's buffers from which the device reads the size of a launch, or whether to run it. */
#include <string.h>

#include "backends/vulkan/collector/objects.h"

#define HOLDS_PARAMETERS                                                                           \
	(VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT)
#define MOST_LINKS 4

struct gt_vk_extent {
	VkBuffer buffer;
	VkDeviceSize size;
	VkDeviceAddress address; /* 0 until the program asks for it */
};

union link {
	VkBaseInStructure head;
	struct gt_vk_usage_flags flags;
	VkExternalMemoryBufferCreateInfo external;
	VkBufferOpaqueCaptureAddressCreateInfo capture;
};

/* Copies the chain up to its usage flags, and gives those. NULL past a link that we do not know. */
static uint64_t *copy_chain(VkBufferCreateInfo *info, union link links[MOST_LINKS])
{
	const VkBaseInStructure *next = info->pNext;

	for (union link *link = links; link < links + MOST_LINKS; link++) {
		if (next->sType == GT_VK_USAGE_FLAGS_2) {
			link->flags = *(const struct gt_vk_usage_flags *)next;
			info->pNext = links;
			return &link->flags.usage;
		}
		if (next->sType == VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO)
			link->external = *(const VkExternalMemoryBufferCreateInfo *)next;
		else if (next->sType == VK_STRUCTURE_TYPE_BUFFER_OPAQUE_CAPTURE_ADDRESS_CREATE_INFO)
			link->capture = *(const VkBufferOpaqueCaptureAddressCreateInfo *)next;
		else
			break;
		link->head.pNext = &link[1].head;
		next = next->pNext;
	}
	return NULL;
}

/* False for a buffer that we will not copy from. */
static bool allow_copies(VkBufferCreateInfo *info, union link links[MOST_LINKS])
{
	const struct gt_vk_usage_flags *flags = gt_vk_chained(info->pNext, GT_VK_USAGE_FLAGS_2);

	if (!((flags ? flags->usage : info->usage) & HOLDS_PARAMETERS))
		return false;
	if (!flags) {
		info->usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
		return true;
	}

	uint64_t *usage = copy_chain(info, links);

	if (usage)
		*usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
	return usage || (flags->usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
}

static struct gt_vk_extent *extent_of(const struct gt_vk_device *device, VkBuffer buffer)
{
	return gt_vk_find(VK_OBJECT_TYPE_BUFFER, device, (uint64_t)buffer);
}

static VkResult create_buffer(VkDevice handle, const VkBufferCreateInfo *asked,
			      const VkAllocationCallbacks *allocator, VkBuffer *made)
{
	const struct gt_vk_device *device = gt_vk_device_of(handle);
	VkBufferCreateInfo info = *asked;
	union link links[MOST_LINKS];
	bool is_copied = allow_copies(&info, links);
	VkResult result = device->next.CreateBuffer(handle, &info, allocator, made);
	struct gt_vk_extent *extent =
		!result && is_copied
			? gt_vk_add(VK_OBJECT_TYPE_BUFFER, device, (uint64_t)*made, sizeof(*extent))
			: NULL;

	if (extent)
		*extent = (struct gt_vk_extent){*made, info.size, 0};
	return result;
}

/* How many buffers start at or before the address. With the device's lock. */
static uint32_t count_up_to(const struct gt_vk_device *device, VkDeviceAddress address)
{
	uint32_t low = 0, high = device->extents.count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (device->extents.items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static VkDeviceAddress get_address(VkDevice handle, const VkBufferDeviceAddressInfo *info)
{
	struct gt_vk_device *device = gt_vk_device_of(handle);
	VkDeviceAddress address = device->next.GetBufferDeviceAddress(handle, info);
	struct gt_vk_extent *extent = extent_of(device, info->buffer);

	if (!extent || !address)
		return address;
	pthread_mutex_lock(&device->lock);
	if (!extent->address && GT_VK_RESERVE(device->extents)) {
		uint32_t place = count_up_to(device, address);
		struct gt_vk_extent *slot = &device->extents.items[place];

		memmove(slot + 1, slot, (device->extents.count++ - place) * sizeof(*slot));
		extent->address = address;
		*slot = *extent;
	}
	pthread_mutex_unlock(&device->lock);
	return address;
}

static void forget_address(struct gt_vk_device *device, const struct gt_vk_extent *extent)
{
	pthread_mutex_lock(&device->lock);
	for (uint32_t place = count_up_to(device, extent->address); place--;) {
		struct gt_vk_extent *slot = &device->extents.items[place];

		if (slot->buffer == extent->buffer) {
			memmove(slot, slot + 1, (--device->extents.count - place) * sizeof(*slot));
			break;
		}
	}
	pthread_mutex_unlock(&device->lock);
}

static void destroy_buffer(VkDevice handle, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
	struct gt_vk_device *device = gt_vk_device_of(handle);
	struct gt_vk_extent *extent = extent_of(device, buffer);

	if (extent) {
		forget_address(device, extent);
		gt_vk_remove(extent);
	}
	device->next.DestroyBuffer(handle, buffer, allocator);
}

struct gt_vk_place gt_vk_place_in(const struct gt_vk_device *device, VkBuffer buffer,
				  VkDeviceSize offset)
{
	return (struct gt_vk_place){extent_of(device, buffer) ? buffer : VK_NULL_HANDLE, offset};
}

struct gt_vk_place gt_vk_place_at(struct gt_vk_device *device, VkDeviceAddress address,
				  VkDeviceSize size)
{
	struct gt_vk_place found = {0};

	pthread_mutex_lock(&device->lock);

	uint32_t count = count_up_to(device, address);
	const struct gt_vk_extent *extent = count ? &device->extents.items[count - 1] : NULL;

	if (extent && address - extent->address + size <= extent->size)
		found = (struct gt_vk_place){extent->buffer, address - extent->address};
	pthread_mutex_unlock(&device->lock);
	return found;
}

const struct gt_vk_hook gt_vk_parameter_hooks[] = {
	GT_HOOK(CreateBuffer, create_buffer),
	GT_HOOK(DestroyBuffer, destroy_buffer),
	GT_HOOK(GetBufferDeviceAddress, get_address),
	{0},
};
