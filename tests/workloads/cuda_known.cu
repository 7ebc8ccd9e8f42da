// Kernels whose traffic is known, over data that the L2 cannot keep. Usage: cuda_known ROUNDS [graph|overlap]
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr size_t POOL = size_t(1) << 30, GROUP = 256;

// Reads 16 bytes a thread and writes nothing. The parameter only gives each size its own name.
template <int Megabytes> __global__ void read_mb(const float4 *data, float *never)
{
	float4 v = data[blockIdx.x * blockDim.x + threadIdx.x];

	if (v.x + v.y + v.z + v.w == 1)
		*never = 1;
}

// Reads nothing.
__global__ void compute(float *never, int turns)
{
	float v = threadIdx.x;

	for (int i = 0; i < turns; i++)
		v = v * 0.5f + 3;
	if (v == 1)
		*never = 1;
}

static char *pool;
static size_t used;

static void check(cudaError_t error)
{
	if (error) {
		fprintf(stderr, "cuda_known: %s\n", cudaGetErrorString(error));
		exit(3);
	}
}

template <int Megabytes> static void read(cudaStream_t stream)
{
	constexpr size_t bytes = size_t(Megabytes) << 20;

	if (used + bytes > POOL)
		used = 0;
	read_mb<Megabytes><<<bytes / 16 / GROUP, GROUP, 0, stream>>>((float4 *)(pool + used), (float *)pool);
	used += bytes;
}

static void round_of_kernels(cudaStream_t readers, cudaStream_t computers)
{
	read<256>(readers);
	read<2>(readers);
	compute<<<528, GROUP, 0, computers>>>((float *)pool, 8000);
	read<16>(readers);
	read<96>(readers);
	compute<<<264, GROUP, 0, computers>>>((float *)pool, 2000);
	read<40>(readers);
}

int main(int count, char **arguments)
{
	long rounds = count > 1 ? atol(arguments[1]) : 1000;
	const char *how = count > 2 ? arguments[2] : "";
	cudaStream_t streams[2];
	cudaGraphExec_t graph = nullptr;

	check(cudaMalloc(&pool, POOL));
	check(cudaMemset(pool, 0, POOL));
	for (cudaStream_t &stream : streams)
		check(cudaStreamCreate(&stream));
	check(cudaDeviceSynchronize());
	if (!strcmp(how, "graph")) {
		cudaGraph_t captured;

		check(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
		round_of_kernels(streams[0], streams[0]);
		check(cudaStreamEndCapture(streams[0], &captured));
		check(cudaGraphInstantiateWithFlags(&graph, captured, 0));
	}

	/* For a test that runs this beside another program. */
	fputs("launching\n", stderr);

	auto start = std::chrono::steady_clock::now();

	for (long i = 0; i < rounds; i++)
		if (graph)
			check(cudaGraphLaunch(graph, streams[0]));
		else
			round_of_kernels(streams[0], streams[!strcmp(how, "overlap")]);
	check(cudaDeviceSynchronize());
	printf("seconds %.6f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
	return 0;
}
