// A kernel whose traffic is known: each work item reads 8 bytes and writes 4. It takes those steps
// of tests/rocm/script.c that check.py uses, so that the checks can run on the stand-in too.
#include <hip/hip_runtime.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

extern "C" __global__ void often(const double *in, float *out)
{
	size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
	out[i] = (float)in[i];
}

extern "C" __global__ void once(const double *in, float *out)
{
	size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
	out[i] = (float)-in[i];
}

// state[0] is the number of these that have run, and state[1] is set by one that is out of turn.
// Each lasts long enough for the host to get a whole queue ahead.
extern "C" __global__ void ordered(unsigned *state, unsigned place, unsigned places)
{
	if (threadIdx.x)
		return;
	for (long long start = clock64(), turns = 0; turns < 100000 && clock64() - start < 200000; turns++)
		;
	if (atomicAdd(state, 1u) % places != place)
		state[1] = 1;
}

static void check(hipError_t error)
{
	if (error == hipSuccess)
		return;
	fprintf(stderr, "%s\n", hipGetErrorString(error));
	exit(1);
}

static long items;
static double *in;
static float *out;

static void launch(const std::vector<std::string> &names, hipStream_t stream, unsigned *state)
{
	for (unsigned place = 0; place < names.size(); place++)
		if (names[place] == "ordered")
			ordered<<<1, 256, 0, stream>>>(state, place, (unsigned)names.size());
		else
			(names[place] == "once" ? once : often)<<<items / 256, 256, 0, stream>>>(in, out);
	check(hipGetLastError());
}

static void run_graph(const std::vector<std::string> &names, long times)
{
	unsigned *state = nullptr, after[2] = {0, 0};
	hipStream_t stream;
	hipGraph_t graph;
	hipGraphExec_t ready;

	check(hipMalloc((void **)&state, sizeof(after)));
	check(hipMemcpy(state, after, sizeof(after), hipMemcpyHostToDevice));
	check(hipStreamCreate(&stream));
	check(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	launch(names, stream, state);
	check(hipStreamEndCapture(stream, &graph));
	check(hipGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
	for (long i = 0; i < times; i++)
		check(hipGraphLaunch(ready, stream));
	check(hipStreamSynchronize(stream));
	check(hipMemcpy(after, state, sizeof(after), hipMemcpyDeviceToHost));
	if (after[1]) {
		fprintf(stderr, "kernels ran out of order\n");
		exit(3);
	}
}

static void run(const std::string &list, long times)
{
	std::vector<std::string> names;
	std::istringstream rest(list);

	for (std::string name; std::getline(rest, name, ',');)
		names.push_back(name);
	if (names.size() > 1)
		run_graph(names, times);
	else
		for (long i = 0; i < times; i++)
			launch(names, nullptr, nullptr);
}

int main(int count, char **arguments)
{
	long times = 1;

	for (int i = 1; i < count; i++) {
		std::string step = arguments[i], word = step.substr(0, step.find('='));
		std::string text = step.substr(step.find('=') + 1);
		long number = atol(text.c_str());

		if (word == "gpu") {
			check(hipSetDevice((int)number));
		} else if (word == "items") {
			items = number;
			check(hipMalloc((void **)&in, items * sizeof(*in)));
			check(hipMalloc((void **)&out, items * sizeof(*out)));
		} else if (word == "copy") {
			check(hipMemcpy(in, std::string(number, 1).data(), number, hipMemcpyHostToDevice));
		} else if (word == "times") {
			times = number;
		} else if (word == "run") {
			run(text, times);
		} else if (word == "sync") {
			check(hipDeviceSynchronize());
		} else if (word == "touch") {
			fclose(fopen(text.c_str(), "w"));
		} else if (word == "sleep") {
			usleep(1000 * number);
		}
	}
}
