/* Shared by the files of the Vulkan back end's host half. */
#ifndef GT_BACKENDS_VULKAN_HOST_HOST_H
#define GT_BACKENDS_VULKAN_HOST_HOST_H

#include "backends/vulkan/identity.h"
#include "base/shared/clock.h"
#include "metrics/plan/plan.h"

#define GT_VULKAN_MOST_DEVICES 64
#define GT_VULKAN_HELPER_LIMIT_NS (20 * GT_NS_PER_S)

/* For the helper alone, which ends without closing it. */
struct gt_vulkan_system {
	struct gt_vulkan_api api;
	VkPhysicalDevice devices[GT_VULKAN_MOST_DEVICES];
	uint32_t device_count; /* 0 with no loader or no driver */
};

/* Opens the system and finds the first device that is this chip. NULL, with the error set. */
VkPhysicalDevice gt_vulkan_open_chip(struct gt_vulkan_system *system, const char *chip,
				     struct gt_vulkan_identity *identity);
bool gt_vulkan_machine_has(const struct gt_machine *machine, const char *chip);

void gt_vulkan_probe(struct gt_machine *machine);
bool gt_vulkan_may_count(const struct gt_machine *machine);
int gt_vulkan_extend_catalog(struct gt_catalog *catalog, const struct gt_machine *machine);
int gt_vulkan_plan(struct gt_plan *plan, struct gt_catalog *catalog,
		   const struct gt_machine *machine, enum gt_passes how);

#endif
