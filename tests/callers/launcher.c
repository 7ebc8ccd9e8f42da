/* launch() runs one OpenCL kernel. Preloaded into PyTorch, so does each of its matrix products. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

void launch(void);
void sgemm_(void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i,
	    void *j, void *k, void *l, void *m);

static cl_command_queue queue;
static cl_kernel kernel;

static void start(void)
{
	const char *source = "kernel void product(void) {}";
	cl_platform_id platforms[8];
	cl_device_id device = NULL;
	cl_uint count = 0;

	clGetPlatformIDs(8, platforms, &count);
	for (cl_uint i = 0; i < count && !device; i++)
		clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);

	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);

	if (clBuildProgram(program, 1, &device, "", NULL, NULL))
		exit(3);
	queue = clCreateCommandQueue(context, device, 0, NULL);
	kernel = clCreateKernel(program, "product", NULL);
}

static inline __attribute__((always_inline)) void enqueue(size_t items)
{
	clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL); /* launches */
}

void launch(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start);
	enqueue(1); /* inlines */
	clFinish(queue);
}

void sgemm_(void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i,
	    void *j, void *k, void *l, void *m)
{
	__typeof__(sgemm_) *real = dlsym(dlopen("libblas.so.3", RTLD_LAZY), "sgemm_");

	launch();
	real(a, b, c, d, e, f, g, h, i, j, k, l, m);
}
