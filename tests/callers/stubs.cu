// Launches through the stubs that nvcc writes. runtime.c stands for the CUDA runtime.

namespace space {
template <int N> __global__ void fill(float *) {}
}
__global__ void plain(float *) {}

static __attribute__((noinline)) void step()
{
	space::fill<2><<<1, 1>>>(nullptr); /* fills */
	plain<<<1, 1>>>(nullptr);          /* is plain */
	asm("");
}

int main()
{
	step();
}
