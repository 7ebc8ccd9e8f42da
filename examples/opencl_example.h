/* What the OpenCL examples share. Each ends the program on an error. */
#ifndef EXAMPLES_OPENCL_EXAMPLE_H
#define EXAMPLES_OPENCL_EXAMPLE_H

#include <CL/cl.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define VECTORS 3

/* A program whose kernels all take the same three vectors. */
struct example {
	cl_context context;
	cl_command_queue queue;
	cl_program program;
	cl_mem vectors[VECTORS];
};

static inline void check(cl_int error, const char *doing)
{
	if (error == CL_SUCCESS)
		return;
	fprintf(stderr, "%s: error %d while %s\n", program_invocation_short_name, error, doing);
	exit(1);
}

static inline cl_device_id best_device(void)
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

static inline struct example start(const char *source)
{
	cl_device_id device = best_device();
	cl_int error;
	struct example example = {.context = clCreateContext(NULL, 1, &device, NULL, NULL, &error)};

	check(error, "making a context");
	example.queue = clCreateCommandQueueWithProperties(example.context, device, NULL, &error);
	check(error, "making a queue");
	example.program = clCreateProgramWithSource(example.context, 1, &source, NULL, &error);
	check(clBuildProgram(example.program, 1, &device, NULL, NULL, NULL), "building kernels");
	return example;
}

/* Replaces the vectors with new ones of zeros, of which no cache holds a line. */
static inline void make_vectors(struct example *example, size_t bytes)
{
	void *zeros = calloc(bytes, 1);
	cl_int error;

	for (cl_mem *vector = example->vectors; vector < example->vectors + VECTORS; vector++) {
		if (*vector)
			clReleaseMemObject(*vector);
		*vector = clCreateBuffer(example->context, CL_MEM_COPY_HOST_PTR, bytes, zeros,
					 &error);
		check(error, "making a buffer");
	}
	free(zeros);
}

static inline void launch(const struct example *example, const char *name, cl_uint dimensions,
			  const size_t *size, const size_t *group)
{
	cl_int error;
	cl_kernel kernel = clCreateKernel(example->program, name, &error);

	check(error, "looking for the kernel");
	for (cl_uint i = 0; i < VECTORS; i++)
		check(clSetKernelArg(kernel, i, sizeof(cl_mem), &example->vectors[i]),
		      "setting arguments");
	check(clEnqueueNDRangeKernel(example->queue, kernel, dimensions, NULL, size, group, 0, NULL,
				     NULL),
	      "launching");
	check(clFinish(example->queue), "waiting");
	clReleaseKernel(kernel);
}

static inline int finish(const struct example *example)
{
	for (int i = 0; i < VECTORS; i++)
		if (example->vectors[i])
			clReleaseMemObject(example->vectors[i]);
	clReleaseProgram(example->program);
	clReleaseCommandQueue(example->queue);
	clReleaseContext(example->context);
	return 0;
}

/* The number on the command line at `position`, if there is one. */
static inline size_t number_or(size_t fallback, int position, int count, char **arguments)
{
	return position < count ? strtoul(arguments[position], NULL, 10) : fallback;
}

#endif
