// Adds two vectors twice: reading in order, and with a stride that wastes most of each cache line.
#include <cstdio>

constexpr unsigned SIZE = 1 << 24, GROUP = 256, STRIDE = 33, ROUNDS = 20;

__global__ void coalesced(const float *a, const float *b, float *c)
{
	unsigned i = blockIdx.x * blockDim.x + threadIdx.x;

	c[i] = a[i] + b[i];
}

__global__ void strided(const float *a, const float *b, float *c)
{
	unsigned i = blockIdx.x * blockDim.x + threadIdx.x;

	c[i] = a[i * STRIDE % SIZE] + b[i];
}

int main()
{
	float *vectors[3];

	for (float *&vector : vectors)
		cudaMalloc(&vector, SIZE * sizeof(float));
	for (unsigned round = 0; round < ROUNDS; round++) {
		coalesced<<<SIZE / GROUP, GROUP>>>(vectors[0], vectors[1], vectors[2]);
		strided<<<SIZE / GROUP, GROUP>>>(vectors[0], vectors[1], vectors[2]);
	}

	cudaError_t error = cudaDeviceSynchronize();

	if (error)
		fprintf(stderr, "strides_cuda: %s\n", cudaGetErrorString(error));
	return error != cudaSuccess;
}
