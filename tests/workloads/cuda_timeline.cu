// A CUDA program whose timeline is known: its calls, copies, ranges, and what it does in its gaps.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <nvtx3/nvToolsExt.h>
#include <thread>
#include <vector>

constexpr unsigned SIZE = 1 << 20, GROUP = 256;

__global__ void bump(float *v)
{
	v[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

static float *values;

static void launch(int count, cudaStream_t stream = nullptr)
{
	while (count--)
		bump<<<SIZE / GROUP, GROUP, 0, stream>>>(values);
}

extern "C" __attribute__((noinline)) void prepare_batch(void)
{
	auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);

	while (std::chrono::steady_clock::now() < until)
		for (volatile int i = 0; i < 100000; i = i + 1)
			;
}

static void launch_graph(int count)
{
	cudaStream_t stream;
	cudaGraph_t graph;
	cudaGraphExec_t runnable;

	cudaStreamCreate(&stream);
	cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
	launch(2, stream);
	cudaStreamEndCapture(stream, &graph);
	cudaGraphInstantiateWithFlags(&runnable, graph, 0);
	nvtxRangePushA("replay");
	while (count--)
		cudaGraphLaunch(runnable, stream);
	nvtxRangePop();
}

int main()
{
	std::vector<float> host(SIZE);

	nvtxRangePushA("all"); // before CUDA starts
	cudaMalloc(&values, SIZE * sizeof(float));
	cudaMemset(values, 0, SIZE * sizeof(float));
	cudaMemcpy(values, host.data(), SIZE * sizeof(float), cudaMemcpyHostToDevice);
	launch(1);
	for (int step = 0; step < 4; step++) {
		nvtxRangePushA("step");
		launch(3);
		nvtxRangePop();
	}
	cudaDeviceSynchronize();
	nvtxRangePushA("load");
	prepare_batch();
	nvtxRangePop();
	launch(1);
	std::thread([] { launch(5); }).join();
	launch_graph(3);
	cudaMemcpy(host.data(), values, SIZE * sizeof(float), cudaMemcpyDeviceToHost);
	nvtxRangePop();
	return host[0] == 25 ? 0 : 1;
}
