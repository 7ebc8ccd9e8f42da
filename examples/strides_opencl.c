/* Adds two vectors twice: reading in order, and with a stride that wastes most of each cache line.
 */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static const char *source =
	"kernel void coalesced(global const float *a, global const float *b, global float *c)\n"
	"{ size_t i = get_global_id(0); c[i] = a[i] + b[i]; }\n"
	"kernel void strided(global const float *a, global const float *b, global float *c)\n"
	"{ size_t i = get_global_id(0); c[i] = a[i * 33 % get_global_size(0)] + b[i]; }\n";

static void check(cl_int error, const char *doing)
{
	if (error == CL_SUCCESS)
		return;
	fprintf(stderr, "strides_opencl: error %d while %s\n", error, doing);
	exit(1);
}

static cl_device_id best_device(void)
{
	cl_platform_id platforms[8];
	cl_device_id device;
	cl_uint count = 0;

	check(clGetPlatformIDs(8, platforms, &count), "looking for a platform");
	for (cl_uint i = 0; i < count && i < 8; i++)
		if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL) ==
		    CL_SUCCESS)
			return device;
	check(clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &device, NULL),
	      "looking for a device");
	return device;
}

/* Usage: strides_opencl [ROUNDS] */
int main(int count, char **arguments)
{
	const size_t size = 1 << 20, group = 256;
	long rounds = count > 1 ? strtol(arguments[1], NULL, 10) : 20;
	cl_device_id device = best_device();
	cl_int error;
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);

	check(error, "making a context");

	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &error);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);

	check(clBuildProgram(program, 1, &device, NULL, NULL, NULL), "building the kernels");

	cl_kernel kernels[] = {clCreateKernel(program, "coalesced", NULL),
			       clCreateKernel(program, "strided", NULL)};
	float *zeros = calloc(size, sizeof(float));

	for (cl_uint argument = 0; argument < 3; argument++) {
		cl_mem vector = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size * sizeof(float),
					       zeros, &error);

		check(error, "making a buffer");
		for (int i = 0; i < 2; i++)
			check(clSetKernelArg(kernels[i], argument, sizeof(vector), &vector),
			      "setting up");
	}
	free(zeros);
	for (long launch = 0; launch < 2 * rounds; launch++)
		check(clEnqueueNDRangeKernel(queue, kernels[launch % 2], 1, NULL, &size, &group, 0,
					     NULL, NULL),
		      "launching");
	check(clFinish(queue), "waiting");
	return 0;
}
