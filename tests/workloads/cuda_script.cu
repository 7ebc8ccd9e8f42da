// A CUDA program that does what its arguments say, in order: WORD or WORD=NUMBER. See main().
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <dlfcn.h>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

constexpr unsigned SIZE = 1 << 20, GROUP = 256;

__global__ void vadd(const float *a, const float *b, float *c)
{
	unsigned i = blockIdx.x * blockDim.x + threadIdx.x;

	c[i] = a[i] + b[i];
}

// One fused multiply-add a thread, in place, so that a launch that ran twice would show.
__global__ void bump(float *v, float one)
{
	unsigned i = blockIdx.x * blockDim.x + threadIdx.x;

	v[i] = v[i] * one + one;
}

__global__ void spin(long long ns)
{
	long long start, now;

	asm volatile("mov.u64 %0, %globaltimer;" : "=l"(start));
	do
		asm volatile("mov.u64 %0, %globaltimer;" : "=l"(now));
	while (now - start < ns);
}

// Ends only once `release` has run, so serialising the two would hang.
__global__ void ncclWait(volatile int *flag)
{
	while (!*flag)
		;
}

__global__ void release(int *flag)
{
	*flag = 1;
}

static const char driver_ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
				 ".visible .entry from_driver() { ret; }";
static float *a, *b, *c;

#define DRIVER(name) ((decltype(&name))dlsym(dlopen("libcuda.so.1", RTLD_NOW), QUOTED(name)))
#define QUOTED(name) #name

static void check(int error)
{
	if (error) {
		fprintf(stderr, "cuda_script: error %d\n", error);
		exit(3);
	}
}

static void allocate()
{
	for (float **vector : {&a, &b, &c}) {
		check(cudaMalloc(vector, SIZE * sizeof(float)));
		check(cudaMemset(*vector, 0, SIZE * sizeof(float)));
	}
	check(cudaDeviceSynchronize());
}

static cudaStream_t new_stream()
{
	cudaStream_t stream;

	check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
	return stream;
}

static void add(long count, cudaStream_t stream = 0, unsigned size = SIZE)
{
	for (long i = 0; i < count; i++)
		vadd<<<size / GROUP, GROUP, 0, stream>>>(a, b, c);
	check(cudaStreamSynchronize(stream));
}

static void print_seconds(const std::function<void()> &work)
{
	auto start = std::chrono::steady_clock::now();

	work();
	check(cudaDeviceSynchronize());
	printf("seconds %.9f\n",
	       std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

static void bump_and_print(long count)
{
	float first;

	for (long i = 0; i < count; i++)
		bump<<<SIZE / GROUP, GROUP>>>(a, 1);
	check(cudaMemcpy(&first, a, sizeof(first), cudaMemcpyDeviceToHost));
	printf("bumped %g\n", first);
}

static void threads(long count)
{
	std::vector<std::thread> each;

	for (unsigned i = 0; i < 4; i++)
		each.emplace_back([=] { add(count, new_stream(), SIZE >> i); });
	for (std::thread &thread : each)
		thread.join();
}

static void graph(long count)
{
	cudaStream_t stream = new_stream();
	cudaGraph_t captured;
	cudaGraphExec_t ready;

	check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
	vadd<<<SIZE / GROUP, GROUP, 0, stream>>>(a, b, c);
	vadd<<<SIZE / GROUP, GROUP, 0, stream>>>(a, b, c);
	bump<<<SIZE / GROUP / 2, GROUP, 0, stream>>>(c, 1);
	check(cudaStreamEndCapture(stream, &captured));
	check(cudaGraphInstantiateWithFlags(&ready, captured, 0));
	for (long i = 0; i < count; i++)
		check(cudaGraphLaunch(ready, stream));
	check(cudaStreamSynchronize(stream));
}

static void overlap(long count)
{
	cudaStream_t streams[] = {new_stream(), new_stream()};

	for (long i = 0; i < count; i++) {
		for (cudaStream_t stream : streams)
			spin<<<1, 32, 0, stream>>>(2000000);
		check(cudaDeviceSynchronize());
	}
}

static void wait_for_peer(long count)
{
	cudaStream_t streams[] = {new_stream(), new_stream()};
	cudaFuncAttributes loaded;

	// Loading a kernel lazily would itself wait for the one that spins.
	check(cudaFuncGetAttributes(&loaded, release));
	for (long i = 0; i < count; i++) {
		check(cudaMemset(b, 0, sizeof(int)));
		check(cudaDeviceSynchronize());
		ncclWait<<<1, 1, 0, streams[0]>>>((int *)b);
		release<<<1, 1, 0, streams[1]>>>((int *)b);
		check(cudaDeviceSynchronize());
	}
}

static void launch_through_driver(long count)
{
	CUmodule module;
	CUfunction function;

	check(DRIVER(cuModuleLoadData)(&module, driver_ptx));
	check(DRIVER(cuModuleGetFunction)(&function, module, "from_driver"));
	for (long i = 0; i < count; i++)
		check(DRIVER(cuLaunchKernel)(function, 4, 2, 1, 32, 2, 1, 0, 0, nullptr, nullptr));
	check(DRIVER(cuCtxSynchronize)());
}

static void in_second_context(long count)
{
	CUcontext context;
	auto create = (CUresult(*)(CUcontext *, unsigned, CUdevice))dlsym(
		dlopen("libcuda.so.1", RTLD_NOW), "cuCtxCreate_v2");

	check(create(&context, 0, 0));
	launch_through_driver(count);
	check(DRIVER(cuCtxDestroy)(context));
	check(cudaSetDevice(0));
}

static void launch_in_other_ways(long)
{
	long long ns = 1000;
	void *arguments[] = {&ns};
	cudaLaunchConfig_t config = {dim3(3), dim3(64)};

	check(cudaLaunchKernelEx(&config, spin, ns));
	check(cudaLaunchCooperativeKernel((void *)spin, dim3(5), dim3(64), arguments));
	// Refused for its size.
	spin<<<1, 32, 1 << 20>>>(ns);
	check(!cudaGetLastError());
	check(cudaDeviceSynchronize());
}

int main(int count, char **arguments)
{
	const std::map<std::string, std::function<void(long)>> actions = {
		{"vadd", [](long n) { add(n); }},
		{"timed", [](long n) { print_seconds([=] { add(n); }); }},
		{"bump", bump_and_print},
		{"threads", threads},
		{"graph", graph},
		{"overlap", overlap},
		{"peer", wait_for_peer},
		{"driver", launch_through_driver},
		{"context", in_second_context},
		{"other", launch_in_other_ways},
		{"reset", [](long) { check(cudaDeviceReset()), allocate(); }},
		{"spin", [](long ms) { spin<<<1, 32>>>(ms * 1000000), check(cudaDeviceSynchronize()); }},
		{"fault", [](long) { bump<<<1, 32>>>(nullptr, 1), check(cudaDeviceSynchronize()); }},
		{"sleep", [](long ms) { puts("sleeping"), fflush(stdout), usleep(ms * 1000); }},
		{"signal", [](long number) { raise(number); }},
	};

	allocate();
	for (int i = 1; i < count; i++) {
		std::string word = arguments[i];
		size_t sign = word.find('=');

		actions.at(word.substr(0, sign))(sign == word.npos ? 1 : atol(&word[sign + 1]));
	}
	return 0;
}
