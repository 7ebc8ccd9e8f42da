/*
 * Runs kernels of three vectors from the source on its command line.
 * Usage: opencl_source SOURCE STEP..., where a step is "new BYTES" or "NAME ITEMS GROUP".
 */
#include <string.h>

#include "../../examples/opencl_example.h"

int main(int count, char **arguments)
{
	struct example example = start(arguments[1]);

	for (int i = 2; i < count; i++) {
		char *name = arguments[i], *numbers = strchr(name, ' ');

		*numbers++ = '\0';

		size_t size = strtoul(numbers, &numbers, 10), group = strtoul(numbers, NULL, 10);

		if (strcmp(name, "new") == 0)
			make_vectors(&example, size);
		else
			launch(&example, name, 1, &size, group ? &group : NULL);
	}
	return finish(&example);
}
