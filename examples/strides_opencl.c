/*
 * Adds two vectors twice: reading in order, and with a stride that wastes most of each cache line.
 * Usage: strides_opencl [ROUNDS [FLOATS]]
 */
#include "opencl_example.h"

static const char source[] =
	"kernel void coalesced(global const float *a, global const float *b, global float *c)\n"
	"{ size_t i = get_global_id(0); c[i] = a[i] + b[i]; }\n"
	"kernel void strided(global const float *a, global const float *b, global float *c)\n"
	"{ size_t i = get_global_id(0); c[i] = a[i * 33 % get_global_size(0)] + b[i]; }\n";

int main(int count, char **arguments)
{
	size_t size = number_or(1 << 20, 2, count, arguments), group = 256;
	struct example example = start(source);

	for (size_t round = number_or(20, 1, count, arguments); round > 0; round--) {
		for (int strided = 0; strided < 2; strided++) {
			make_vectors(&example, size * sizeof(float));
			launch(&example, strided ? "strided" : "coalesced", 1, &size, &group);
		}
	}
	return finish(&example);
}
