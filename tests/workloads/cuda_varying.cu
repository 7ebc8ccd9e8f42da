// Kernels whose work changes while their shape stays. See main() for the words that it takes.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <unistd.h>

constexpr size_t MB = 1 << 20, MEMORY = 4096 * MB;
constexpr int ROUNDS = 200;

__device__ void read_all(const float4 *data, size_t count, float *sink)
{
	float sum = 0;

	for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
		sum += data[i].x + data[i].y + data[i].z + data[i].w;
	if (sum == 1)
		*sink = sum;
}

#define READER(name)                                                                               \
	__global__ void name(const float4 *data, size_t count, float *sink)                        \
	{                                                                                          \
		read_all(data, count, sink);                                                       \
	}
READER(warms_up)
READER(grows)
READER(alternates)
READER(rarely_large)

__global__ void vadd(const float *a, const float *b, float *c)
{
	size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;

	c[i] = a[i] + b[i];
}

static const struct {
	const char *name;
	void (*kernel)(const float4 *, size_t, float *);
	size_t (*megabytes)(int round);
} readers[] = {
	{"warms_up", warms_up, [](int round) -> size_t { return round < 10 ? 4 : 1024; }},
	{"grows", grows, [](int round) -> size_t { return 4 + 5 * round; }},
	{"alternates", alternates, [](int round) -> size_t { return round % 2 ? 600 : 40; }},
	{"rarely_large", rarely_large, [](int round) -> size_t { return round % 67 == 50 ? 3000 : 24; }},
};

static char *memory;
static std::map<std::string, size_t> truth;

static void check(cudaError_t error)
{
	if (error) {
		fprintf(stderr, "cuda_varying: %s\n", cudaGetErrorString(error));
		exit(3);
	}
}

// Each launch reads what none has read lately, so that it all comes from DRAM.
static void launch(int which, int round)
{
	static size_t next;
	size_t bytes = readers[which].megabytes(round) * MB;

	if (next + bytes > MEMORY)
		next = bytes > MEMORY / 2 && next < MEMORY / 2 ? MEMORY - bytes : 0;
	readers[which].kernel<<<1056, 256>>>((float4 *)(memory + next), bytes / 16, (float *)memory);
	next += bytes;
	truth[readers[which].name] += bytes;
}

static void add(unsigned blocks, int times)
{
	for (int i = 0; i < times; i++)
		vadd<<<blocks, 256>>>((float *)memory, (float *)(memory + 512 * MB), (float *)(memory + 1024 * MB));
}

static double by_events(const std::function<void()> &work)
{
	cudaEvent_t start, stop;
	float ms;

	check(cudaEventCreate(&start));
	check(cudaEventCreate(&stop));
	check(cudaEventRecord(start));
	work();
	check(cudaEventRecord(stop));
	check(cudaEventSynchronize(stop));
	check(cudaEventElapsedTime(&ms, start, stop));
	return ms * 1e3;
}

static double by_clock(const std::function<void()> &work)
{
	auto start = std::chrono::steady_clock::now();

	work();
	check(cudaDeviceSynchronize());
	return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

// As a tuner does: one launch to warm up, and then a few that are timed.
static void take_times(const char *how, double (*timer)(const std::function<void()> &))
{
	for (unsigned blocks : {4096, 32768, 200000}) {
		add(blocks, 1);
		check(cudaDeviceSynchronize());
		printf("%s-%u %.2f\n", how, blocks, timer([=] { add(blocks, 50); }) / 50);
	}
}

int main(int count, char **words)
{
	const std::map<std::string, std::function<void()>> actions = {
		{"in-turn", [] {
			 for (int i = 0; i < 4 * ROUNDS; i++)
				 launch(i % 4, i / 4);
		 }},
		{"one-by-one", [] {
			 for (int i = 0; i < 4 * ROUNDS; i++)
				 launch(i / ROUNDS, i % ROUNDS);
		 }},
		{"once", [] { add(4096, 1); }},
		{"apart", [] {
			 for (unsigned blocks = 1; blocks <= 262144; blocks *= 8) {
				 add(blocks, 1);
				 check(cudaDeviceSynchronize());
				 usleep(20000);
			 }
		 }},
		{"events", [] { take_times("events", by_events); }},
		{"clock", [] { take_times("clock", by_clock); }},
	};

	check(cudaMalloc(&memory, MEMORY));
	check(cudaMemset(memory, 0, MEMORY));
	check(cudaDeviceSynchronize());
	for (int i = 1; i < count; i++)
		actions.at(words[i])();
	check(cudaDeviceSynchronize());
	for (const auto &[name, bytes] : truth)
		printf("%s %zu\n", name.c_str(), bytes);
}
