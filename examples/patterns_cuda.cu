// Runs each access pattern with cold caches. Usage: patterns_cuda [ROUNDS]
#include <cstdio>
#include <cstdlib>

#define KERNELS(...) __VA_ARGS__
#define KERNEL extern "C" __global__ void
#define GLOBAL
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)
#include "patterns.h"

constexpr size_t SCRUB_BYTES = 512u << 20;

// Fills the L2 with clean lines that no pattern uses.
__global__ void scrub(float4 *zeros)
{
	if (zeros[X].x)
		zeros[X].y = 1;
}

int main(int count, char **arguments)
{
	float *vectors[3];
	float4 *zeros;

	for (float *&vector : vectors)
		cudaMalloc(&vector, PATTERN_BUFFER_BYTES);
	cudaMalloc(&zeros, SCRUB_BYTES);
	cudaMemset(zeros, 0, SCRUB_BYTES);
	for (int round = count > 1 ? atoi(arguments[1]) : 4; round > 0; round--) {
#define LAUNCH(name, width, height, group_width, group_height)                                     \
	scrub<<<SCRUB_BYTES / sizeof(float4) / 256, 256>>>(zeros);                                 \
	name<<<dim3((width) / (group_width), (height) / (group_height)),                           \
	       dim3(group_width, group_height)>>>(vectors[0], vectors[1], vectors[2]);
		EACH_PATTERN(LAUNCH)
	}

	cudaError_t error = cudaDeviceSynchronize();

	if (error)
		fprintf(stderr, "patterns_cuda: %s\n", cudaGetErrorString(error));
	return error != cudaSuccess;
}
