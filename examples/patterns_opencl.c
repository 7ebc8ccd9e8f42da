/* Runs each access pattern, or the one named, with cold caches. Usage: patterns_opencl [NAME] */
#include <string.h>

#include "opencl_example.h"

#define KERNELS(...)                                                                               \
	static const char source[] = "#define KERNEL kernel void\n"                                \
				     "#define GLOBAL global\n"                                     \
				     "#define X (uint)get_global_id(0)\n"                          \
				     "#define Y (uint)get_global_id(1)\n" #__VA_ARGS__;
#include "patterns.h"

#define ROW(name, width, height, group_width, group_height)                                        \
	{#name, {width, height}, {group_width, group_height}},

static const struct {
	const char *name;
	size_t size[2], group[2];
} patterns[] = {EACH_PATTERN(ROW)};

int main(int count, char **arguments)
{
	struct example example = start(source);

	for (size_t i = 0; i < sizeof(patterns) / sizeof(*patterns); i++) {
		if (count > 1 && strcmp(arguments[1], patterns[i].name) != 0)
			continue;
		make_vectors(&example, PATTERN_BUFFER_BYTES);
		launch(&example, patterns[i].name, 2, patterns[i].size, patterns[i].group);
	}
	return finish(&example);
}
