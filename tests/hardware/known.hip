// A kernel whose traffic is known: each work item reads 8 bytes and writes 4. It takes those steps
// of tests/rocm/script.c that check.py uses, so that the checks can run on the stand-in too.
#include <hip/hip_runtime.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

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

static void check(hipError_t error)
{
	if (error == hipSuccess)
		return;
	fprintf(stderr, "%s\n", hipGetErrorString(error));
	exit(1);
}

int main(int count, char **arguments)
{
	long items = 0, times = 1;
	double *in = nullptr;
	float *out = nullptr;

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
			for (long launch = 0; launch < times; launch++)
				(text == "once" ? once : often)<<<items / 256, 256>>>(in, out);
			check(hipGetLastError());
		} else if (word == "sync") {
			check(hipDeviceSynchronize());
		} else if (word == "touch") {
			fclose(fopen(text.c_str(), "w"));
		} else if (word == "sleep") {
			usleep(1000 * number);
		}
	}
}
