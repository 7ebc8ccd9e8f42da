/* What OpenCL on Vulkan looks like from outside: a launch of each, one inside the other in time. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "script.h"

#define CL(name) ((__typeof__(&name))dlsym(loader, #name))

static const char *source =
	"kernel void vadd(volatile global int *flags) { local volatile int tile[16]; tile[0] = 1;\n"
	"  if (!get_global_id(0)) { flags[0] = tile[0]; while (!flags[1]); } }\n";

void during_opencl_launch(void (*inside)(long), long number)
{
	static _Alignas(4096) volatile int flags[1024];
	void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
	size_t items = (size_t)settings.items, group = (size_t)settings.group;
	cl_platform_id platform;
	cl_device_id device;

	if (!loader || CL(clGetPlatformIDs)(1, &platform, NULL) ||
	    CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL))
		exit(3);

	cl_context context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue =
		CL(clCreateCommandQueueWithProperties)(context, device, NULL, NULL);
	cl_program program = CL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
	cl_mem memory = CL(clCreateBuffer)(context, CL_MEM_USE_HOST_PTR, sizeof(flags),
					   (void *)flags, NULL);

	CL(clBuildProgram)(program, 1, &device, NULL, NULL, NULL);

	cl_kernel kernel = CL(clCreateKernel)(program, "vadd", NULL);

	flags[0] = flags[1] = 0;
	CL(clSetKernelArg)(kernel, 0, sizeof(memory), &memory);
	if (CL(clEnqueueNDRangeKernel)(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL))
		exit(3);
	CL(clFlush)(queue);
	while (!flags[0])
		usleep(1000);
	if (number)
		inside(number);
	flags[1] = 1;
	CL(clFinish)(queue);
}
