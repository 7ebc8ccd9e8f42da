// A slow kernel and its repair for each rule of `gputally report`'s advice, sized for an H100.
// A pair shows a change in how work is done, and need not compute the same thing.
// Usage: bottlenecks_cuda [ROUNDS]
#include <cstdio>
#include <cstdlib>

#define KERNEL extern "C" __global__ void
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

constexpr unsigned SIZE = 1 << 25, SIDE = 4096, GROUP = 256;

// A chain of dependent multiply-adds, eight at a time.
template <typename Real> __device__ Real churn(Real seed, unsigned steps)
{
	Real lanes[8], sum = 0;

	for (int i = 0; i < 8; i++)
		lanes[i] = seed + i;
#pragma unroll 16
	for (unsigned step = 0; step < steps; step++)
		for (Real &lane : lanes)
			lane = lane * seed + Real(0.5);
	for (Real lane : lanes)
		sum += lane;
	return sum;
}

KERNEL uncoalesced_slow(const float *in, float *out)
{
	out[INDEX] = 2 * in[INDEX % SIDE * SIDE + INDEX / SIDE];
}

KERNEL uncoalesced_repaired(const float *in, float *out)
{
	out[INDEX] = 2 * in[INDEX];
}

// Each thread sums a row of a tile. With 32 floats to a row, a column lies in one bank.
template <int PITCH> __device__ void sum_rows(const float *in, float *out)
{
	__shared__ volatile float tile[GROUP][PITCH];
	float value = in[INDEX], sum = 0;

	for (int column = 0; column < 32; column++)
		tile[threadIdx.x][column] = value + column;
	__syncthreads();
	for (int column = 0; column < 32; column++)
		sum += tile[GROUP - 1 - threadIdx.x][column];
	out[INDEX] = sum;
}

KERNEL bank_conflicts_slow(const float *in, float *out)
{
	sum_rows<32>(in, out);
}

KERNEL bank_conflicts_repaired(const float *in, float *out)
{
	sum_rows<33>(in, out);
}

// An array that is indexed at run time cannot stay in registers.
template <int UNROLL> __device__ void smooth(const float *in, float *out)
{
	float window[48], sum = 0;

#pragma unroll UNROLL
	for (int i = 0; i < 48; i++)
		window[i] = in[INDEX] + i;
#pragma unroll UNROLL
	for (int i = 0; i < 48; i++)
		sum += window[i] * window[i * 7 % 48];
	out[INDEX] = sum;
}

KERNEL spills_slow(const float *in, float *out)
{
	smooth<1>(in, out);
}

KERNEL spills_repaired(const float *in, float *out)
{
	smooth<48>(in, out);
}

// These pairs differ in how they are launched: the threads share `steps` between them.
#define CHURN(name)                                                                                \
	KERNEL name(float *out, unsigned steps)                                                    \
	{                                                                                          \
		out[INDEX] = churn(out[INDEX], steps);                                             \
	}
CHURN(partial_wave_slow)
CHURN(partial_wave_repaired)
CHURN(group_size_slow)
CHURN(group_size_repaired)
CHURN(small_launch_slow)
CHURN(small_launch_repaired)
CHURN(launch_overhead_slow)
CHURN(launch_overhead_repaired)

// The slow one is launched with shared memory that it does not need.
KERNEL occupancy_slow(const float *in, float *out)
{
	out[INDEX] = 2 * in[INDEX];
}

KERNEL occupancy_repaired(const float *in, float *out)
{
	out[INDEX] = 2 * in[INDEX];
}

// Each load waits for the last one, or eight are in flight together.
template <bool CHAINED> __device__ void walk(const float *zeros, float *out)
{
	unsigned threads = gridDim.x * blockDim.x, offset = 0;
	float sum = 0;

#pragma unroll 8
	for (unsigned step = 0; step < 64; step++) {
		float value = zeros[(step * threads + INDEX) / 4 + offset];

		sum += value;
		offset = CHAINED ? __float_as_uint(value) : 0;
	}
	out[INDEX] = sum;
}

KERNEL latency_slow(const float *zeros, float *out)
{
	walk<true>(zeros, out);
}

KERNEL latency_repaired(const float4 *zeros, float *out)
{
	unsigned threads = gridDim.x * blockDim.x;
	float sum = 0;

#pragma unroll
	for (unsigned step = 0; step < 4; step++) {
		float4 value = zeros[step * threads + INDEX];

		sum += value.x + value.y + value.z + value.w;
	}
	out[INDEX] = 4 * sum;
}

// A copy at the speed of memory, and the same with each element packed into a byte.
KERNEL dram_slow(const float4 *in, float4 *out)
{
	out[INDEX] = in[INDEX];
}

KERNEL dram_repaired(const char *in, char *out)
{
	out[INDEX] = in[INDEX];
}

// The groups read all over 8 MB, which fits the L2, or a tile that fits the L1.
template <unsigned SPAN> __device__ void reread(const float4 *in, float *out)
{
	float sum = 0;

#pragma unroll 8
	for (unsigned step = 0; step < 64; step++) {
		float4 value = in[(blockIdx.x * 7919 + step) * GROUP % SPAN + threadIdx.x];

		sum += value.x + value.y + value.z + value.w;
	}
	out[INDEX] = sum;
}

KERNEL l2_cache_slow(const float4 *in, float *out)
{
	reread<1 << 19>(in, out);
}

KERNEL l2_cache_repaired(const float4 *in, float *out)
{
	reread<1 << 10>(in, out);
}

// Each thread weighs a few values that stay in the L1, or that it has loaded once.
template <unsigned SPAN> __device__ void weigh(const float *in, float *out)
{
	float sum = 0;

#pragma unroll
	for (unsigned step = 0; step < 256; step++)
		sum += in[threadIdx.x + step % SPAN * 33] * (step + 1);
	out[INDEX] = sum;
}

KERNEL l1_cache_slow(const float *in, float *out)
{
	weigh<256>(in, out);
}

KERNEL l1_cache_repaired(const float *in, float *out)
{
	weigh<4>(in, out);
}

// A long iteration, and one that needs a single step.
KERNEL arithmetic_slow(const float *in, float *out)
{
	out[INDEX] = churn(in[INDEX], 256);
}

KERNEL arithmetic_repaired(const float *in, float *out)
{
	out[INDEX] = churn(in[INDEX], 1);
}

static void launch_shapes(float *out, unsigned cores)
{
	partial_wave_slow<<<2 * cores + 4, 1024>>>(out, 8192);
	partial_wave_repaired<<<2 * cores, 1024>>>(out, 8192 * (2 * cores + 4) / (2 * cores));
	group_size_slow<<<(1 << 20) / 8, 8>>>(out, 256);
	group_size_repaired<<<(1 << 20) / GROUP, GROUP>>>(out, 256);
	small_launch_slow<<<8, GROUP>>>(out, 1 << 15);
	small_launch_repaired<<<8 << 10, GROUP>>>(out, 1 << 5);
	for (int piece = 0; piece < 256; piece++)
		launch_overhead_slow<<<128, GROUP>>>(out + piece * 128 * GROUP, 1);
	launch_overhead_repaired<<<256 * 128, GROUP>>>(out, 1);
}

static void launch_accesses(const float *in, float *out)
{
	uncoalesced_slow<<<SIDE * SIDE / GROUP, GROUP>>>(in, out);
	uncoalesced_repaired<<<SIDE * SIDE / GROUP, GROUP>>>(in, out);
	bank_conflicts_slow<<<8192, GROUP>>>(in, out);
	bank_conflicts_repaired<<<8192, GROUP>>>(in, out);
	spills_slow<<<16384, GROUP>>>(in, out);
	spills_repaired<<<16384, GROUP>>>(in, out);
	occupancy_slow<<<SIZE / GROUP, GROUP, 40 << 11>>>(in, out);
	occupancy_repaired<<<SIZE / GROUP, GROUP>>>(in, out);
	latency_slow<<<8192, GROUP>>>(in, out);
	latency_repaired<<<8192, GROUP>>>((const float4 *)in, out);
	dram_slow<<<SIZE / 8 / GROUP, GROUP>>>((const float4 *)in, (float4 *)out);
	dram_repaired<<<SIZE / 8 / GROUP, GROUP>>>((const char *)in, (char *)out);
	l2_cache_slow<<<4096, GROUP>>>((const float4 *)in, out);
	l2_cache_repaired<<<4096, GROUP>>>((const float4 *)in, out);
	l1_cache_slow<<<16384, GROUP>>>(in, out);
	l1_cache_repaired<<<16384, GROUP>>>(in, out);
	arithmetic_slow<<<16384, GROUP>>>(in, out);
	arithmetic_repaired<<<16384, GROUP>>>(in, out);
}

int main(int count, char **arguments)
{
	float *in, *out;
	int cores = 0;

	cudaDeviceGetAttribute(&cores, cudaDevAttrMultiProcessorCount, 0);
	cudaMalloc(&in, SIZE * sizeof(float));
	cudaMalloc(&out, SIZE * sizeof(float));
	cudaMemset(in, 0, SIZE * sizeof(float));
	cudaFuncSetAttribute(occupancy_slow, cudaFuncAttributeMaxDynamicSharedMemorySize, 40 << 11);
	for (int round = count > 1 ? atoi(arguments[1]) : 20; round > 0; round--) {
		launch_accesses(in, out);
		launch_shapes(out, cores);
	}

	cudaError_t error = cudaDeviceSynchronize();

	if (error)
		fprintf(stderr, "bottlenecks_cuda: %s\n", cudaGetErrorString(error));
	return error != cudaSuccess;
}
