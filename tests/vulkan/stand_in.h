/* Shared by the files of the stand-in layer. */
#ifndef GT_TESTS_VULKAN_STAND_IN_H
#define GT_TESTS_VULKAN_STAND_IN_H

#include <vulkan/vk_layer.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define BELOW(name) ((PFN_##name)find_below(#name))
#define OWN(name, function)                                                                        \
	{                                                                                          \
#name, (PFN_vkVoidFunction)(function)                                              \
	}

struct function {
	const char *name;
	PFN_vkVoidFunction address;
};

/* A function of the device. */
PFN_vkVoidFunction find_below(const char *name);
/* A NULL name ends them. */
extern const struct function newer_functions[];

#endif
