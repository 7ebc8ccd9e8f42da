/* The little that must be read of a shader. Nothing in the code is trusted. */
#ifndef GT_BACKENDS_VULKAN_SPIRV_H
#define GT_BACKENDS_VULKAN_SPIRV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct gt_spirv {
	const uint32_t *words;
	size_t count;
};

/* Gives the value that a pipeline has for a specialisation constant, or leaves it alone. */
typedef void gt_spirv_specialise(void *context, uint32_t constant, uint32_t *value);

/* How many words come before the first function. 0 when there is no compute entry point. */
size_t gt_spirv_declarations(struct gt_spirv code);
uint32_t gt_spirv_hash(struct gt_spirv code);
/* False when the size is not there, or is computed from other constants. */
bool gt_spirv_group_size(struct gt_spirv code, const char *entry, gt_spirv_specialise *specialise,
			 void *context, uint64_t size[3]);

#endif
