/* The reader of shaders, which sees whatever a program hands to Vulkan. */
#include "backends/vulkan/spirv.h"
#include <string.h>

#include "fuzz.h"

static void specialise(void *context, uint32_t constant, uint32_t *value)
{
	(void)context;
	*value += constant;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint32_t *words = malloc(size + 1);
	const struct gt_spirv code = {memcpy(words, data, size), size / sizeof(*words)};
	uint64_t group[3];

	if (gt_spirv_declarations(code) > code.count)
		abort();
	gt_spirv_group_size(code, "main", specialise, NULL, group);
	free(words);
	return 0;
}
