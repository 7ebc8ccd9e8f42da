/*
 * Adds two vectors as float to float16, each with six group sizes. See `report --pivot group_size`.
 * Usage: sweep_opencl [SCALE [ROUNDS]], for vectors of SCALE times 4,096 floats.
 */
#include "opencl_example.h"

static const char source[] =
	"#define ADD(T) kernel void add_##T(global const T *a, global const T *b, global T *c) "
	"{ size_t i = get_global_id(0); c[i] = a[i] + b[i]; }\n"
	"ADD(float) ADD(float2) ADD(float4) ADD(float8) ADD(float16)\n";

int main(int count, char **arguments)
{
	static const char *const names[] = {"add_float", "add_float2", "add_float4", "add_float8",
					    "add_float16"};
	size_t floats = 4096 * number_or(1, 1, count, arguments);
	struct example example = start(source);

	make_vectors(&example, floats * sizeof(float));
	for (size_t round = number_or(1, 2, count, arguments); round > 0; round--)
		for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
			for (size_t group = 8, size = floats >> i; group <= 256; group *= 2)
				launch(&example, names[i], 1, &size, &group);
	return finish(&example);
}
