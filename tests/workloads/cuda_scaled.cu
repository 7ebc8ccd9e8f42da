// Three kernels whose work is PERCENT of a base, in launches of one shape: cuda_scaled [PERCENT [N]]
#include <cstdlib>

constexpr size_t ITEMS = 32 << 20;

__global__ void stream(const float *from, float *to, size_t count)
{
	for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
		to[i] = from[i];
}

__device__ void churn(float *to, int steps)
{
	float x = threadIdx.x;

	for (int i = 0; i < steps; i++)
		x = x * 0.999f + 1;
	to[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

__global__ void compute(float *to, int steps)
{
	churn(to, steps);
}

__global__ void tiny(float *to, int steps)
{
	churn(to, steps);
}

int main(int count, char **arguments)
{
	int percent = count > 1 ? atoi(arguments[1]) : 100;
	int launches = count > 2 ? atoi(arguments[2]) : 100;
	size_t items = ITEMS * percent / 100;
	float *from, *to;

	if (percent < 10 || cudaMalloc(&from, items * sizeof(float)) ||
	    cudaMalloc(&to, items * sizeof(float)))
		return 1;
	for (int i = 0; i < launches; i++) {
		stream<<<4096, 256>>>(from, to, items);
		compute<<<4096, 256>>>(to, 20 * percent);
		tiny<<<1, 32>>>(to, 2 * percent);
	}
	return cudaDeviceSynchronize() != cudaSuccess;
}
