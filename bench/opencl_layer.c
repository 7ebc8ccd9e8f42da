/* opencl_layer LAUNCHES KERNELS: the layer's own cost for a launch, over a driver that does
 * nothing. Run it under `gputally stat`.
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LAUNCHES_FOR_A_WAIT 100

static int object;
static long kernel_number;

/* Serves every query with a value that will do as a name, a handle or a time. */
static cl_int answer(void *handle, cl_uint query, size_t room, void *value)
{
	memcpy(value, "kernel\0", room < 8 ? room : 8);
	return CL_SUCCESS;
}

static cl_int name(cl_kernel kernel, cl_kernel_info query, size_t room, void *value, size_t *size)
{
	if (query == CL_KERNEL_PROGRAM)
		*(void **)value = &object;
	else
		snprintf(value, room, "kernel_%ld", kernel_number);
	return CL_SUCCESS;
}

static cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
		      const size_t *offset, const size_t *global, const size_t *local,
		      cl_uint wait_count, const cl_event *waits, cl_event *event)
{
	*event = (cl_event)&object;
	return CL_SUCCESS;
}

static cl_int complete(cl_event event, cl_event_info query, size_t room, void *value, size_t *size)
{
	*(cl_int *)value = CL_COMPLETE;
	return CL_SUCCESS;
}

static cl_int accept(void *handle)
{
	return CL_SUCCESS;
}

static cl_int refuse(void)
{
	return CL_INVALID_OPERATION;
}

int main(int argument_count, char **arguments)
{
	long launches = strtol(arguments[1], NULL, 10), kernels = strtol(arguments[2], NULL, 10);
	struct _cl_icd_dispatch driver = {.clGetDeviceInfo = (void *)answer,
					  .clGetKernelInfo = name,
					  .clGetCommandQueueInfo = (void *)answer,
					  .clGetEventProfilingInfo = (void *)answer,
					  .clEnqueueNDRangeKernel = enqueue,
					  .clGetEventInfo = complete,
					  .clFinish = (void *)accept,
					  .clReleaseEvent = (void *)accept};
	const struct _cl_icd_dispatch *layer;
	const size_t size = 64;
	struct timespec start, end;
	cl_uint count;

	for (void **entry = (void **)&driver; entry < (void **)(&driver + 1); entry++)
		*entry = *entry ? *entry : (void *)refuse;
	((pfn_clInitLayer)dlsym(dlopen(getenv("OPENCL_LAYERS"), RTLD_NOW), "clInitLayer"))(
		sizeof(driver) / sizeof(void *), &driver, &count, &layer);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	for (long i = 0; i < launches; kernel_number = ++i % kernels) {
		layer->clEnqueueNDRangeKernel((cl_command_queue)&object, (cl_kernel)&object, 1,
					      NULL, &size, &size, 0, NULL, NULL);
		if ((i + 1) % LAUNCHES_FOR_A_WAIT == 0)
			layer->clFinish((cl_command_queue)&object);
	}
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
	printf("%.0f\n",
	       ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
		       (double)launches);
	return 0;
}
