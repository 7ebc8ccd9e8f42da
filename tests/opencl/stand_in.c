/*
 * A layer that makes any driver pass for NVIDIA's. Every command takes 10 us, and a kernel of more
 * than 2^16 items 1 ms. At the end it prints how many launches were asked for an event.
 */
#include <CL/cl_layer.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define MANY_ITEMS (1 << 16)

static struct _cl_icd_dispatch table;
static const struct _cl_icd_dispatch *below;
static long stamps;
static cl_event long_launch;

static cl_int platform_info(cl_platform_id platform, cl_platform_info query, size_t room,
			    void *value, size_t *size)
{
	if (query != CL_PLATFORM_NAME || !value)
		return below->clGetPlatformInfo(platform, query, room, value, size);
	snprintf(value, room, "NVIDIA CUDA");
	return CL_SUCCESS;
}

static cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
		      const size_t *offset, const size_t *global, const size_t *local,
		      cl_uint wait_count, const cl_event *waits, cl_event *event)
{
	cl_int error = below->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
						     local, wait_count, waits, event);

	__atomic_add_fetch(&stamps, event != NULL, __ATOMIC_RELAXED);
	if (!error && event && *global > MANY_ITEMS) {
		below->clRetainEvent(*event);
		__atomic_store_n(&long_launch, *event, __ATOMIC_RELAXED);
	}
	return error;
}

static cl_int profiling_info(cl_event event, cl_profiling_info query, size_t room, void *value,
			     size_t *size)
{
	bool end = query == CL_PROFILING_COMMAND_END;
	cl_int error = below->clGetEventProfilingInfo(
		event, end ? CL_PROFILING_COMMAND_START : query, room, value, size);

	if (!error && end)
		*(cl_ulong *)value +=
			event == __atomic_load_n(&long_launch, __ATOMIC_RELAXED) ? 1000000 : 10000;
	return error;
}

/* A queue for the device is one for the host, on which nothing is enqueued. */
static cl_command_queue create_queue(cl_context context, cl_device_id device,
				     const cl_queue_properties *asked, cl_int *error)
{
	bool on_device =
		asked && asked[0] == CL_QUEUE_PROPERTIES && (asked[1] & CL_QUEUE_ON_DEVICE);

	return below->clCreateCommandQueueWithProperties(context, device, on_device ? NULL : asked,
							 error);
}

__attribute__((destructor)) static void report(void)
{
	printf("stamps %ld\n", stamps);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
		      size_t *param_value_size_ret)
{
	(void)param_value_size_ret;
	if (param_name != CL_LAYER_API_VERSION || param_value_size < sizeof(cl_layer_api_version))
		return CL_INVALID_VALUE;
	*(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
	return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const struct _cl_icd_dispatch *target_dispatch,
		   cl_uint *num_entries_ret, const struct _cl_icd_dispatch **layer_dispatch_ret)
{
	const cl_uint known = sizeof(table) / sizeof(table.clFinish);

	below = target_dispatch;
	*num_entries_ret = num_entries < known ? num_entries : known;
	memcpy(&table, below, *num_entries_ret * sizeof(table.clFinish));
	table.clGetPlatformInfo = platform_info;
	table.clCreateCommandQueueWithProperties = create_queue;
	table.clEnqueueNDRangeKernel = enqueue;
	table.clGetEventProfilingInfo = profiling_info;
	*layer_dispatch_ret = &table;
	return CL_SUCCESS;
}
